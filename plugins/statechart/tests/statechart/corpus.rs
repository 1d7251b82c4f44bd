//! Files with known answers, from the folder that MUTRIG_CORPUS names.

use mutrig_sdk::{Criterion, File};

use crate::diagram::Diagram;
use crate::mutants::assert_files_behave_like_mutants;

/// Each file with its numbers of states and transitions.
fn machines() -> Vec<(File, [u64; 2])> {
    let Some(folder) = mutrig_kit::corpus("machines") else { return Vec::new() };
    let machine = |row: &str| {
        let cells = Vec::from_iter(row.split('\t'));
        let file =
            File { name: cells[0].into(), bytes: std::fs::read(folder.join(cells[0])).unwrap() };
        (file, [5, 6].map(|cell| cells[cell].parse().unwrap()))
    };
    std::fs::read_to_string(folder.join("MANIFEST.tsv"))
        .unwrap()
        .lines()
        .skip(1)
        .map(machine)
        .collect()
}

#[test]
fn every_machine_is_covered_as_its_manifest_counts() {
    for (file, mut counts) in machines() {
        // One vertex and one edge are blocked, and two more edges touch that vertex.
        if file.name.contains("Blocked") {
            counts = [counts[0] - 1, counts[1] - 3];
        }
        let machine = Diagram::load(&file).unwrap();
        let (report, _) = machine.generate(&[Criterion::States, Criterion::Transitions]);
        let covered = Vec::from_iter(report.coverage.iter().map(|it| (it.covered, it.total)));
        assert_eq!(covered, counts.map(|it| (it, it)), "{}: {:?}", file.name, report.coverage);
        if file.name.ends_with(".dot") {
            let report = machine.check(true);
            assert_eq!([report.states, report.edges], counts, "{}", file.name);
        }
    }
}

#[test]
fn their_mutants_load_again() {
    for (file, [states, transitions]) in machines().into_iter().filter(|it| it.1[0] < 20) {
        let every = (states * transitions / 10).max(1) as usize;
        assert_files_behave_like_mutants(&Diagram::load(&file).unwrap(), every);
    }
}
