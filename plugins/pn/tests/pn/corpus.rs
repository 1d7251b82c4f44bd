//! Files with known answers, from the folder that MUTRIG_CORPUS names.

use std::collections::HashMap;

use mutrig_sdk::File;

use crate::{load, reference};

pub type Row = HashMap<String, String>;

/// Each file of a folder with its row of `EXPECTED.tsv`.
pub fn files(folder: &str) -> Vec<(File, Row)> {
    let Some(folder) = mutrig_kit::corpus(folder) else { return Vec::new() };
    let table = std::fs::read_to_string(folder.join("EXPECTED.tsv")).unwrap();
    let mut lines = table.lines().map(|line| line.split('\t').map(String::from));
    let header = lines.next().unwrap();
    let rows = lines.map(|cells| header.clone().zip(cells).collect::<Row>());
    let read = |name: &String| File {
        name: name.clone(),
        bytes: std::fs::read(folder.join(name)).unwrap(),
    };
    rows.map(|row| (read(&row["file"]), row)).collect()
}

#[test]
fn every_dialect_is_read_or_refused_with_its_cause() {
    let refusals = HashMap::from([
        ("pipe5-coloured.xml", "coloured tokens"),
        ("prom-data-net.pnml", "data guards"),
        ("tapaal-timed.tapn", "timed-arc nets"),
        ("tina-demo.net", "time intervals"),
    ]);
    for (file, row) in files("net-dialects") {
        if let Some(cause) = refusals.get(file.name.as_str()) {
            let error = mutrig_pn::read(&file).unwrap_err();
            assert!(error.message.starts_with(cause) && error.at.line > 0, "{error}");
            continue;
        }
        let (_, net) = load(&file);
        let found = reference::markings(&net, 30_000);
        let states = row["states"].parse::<usize>().ok().filter(|&states| states <= 30_000);
        if file.name == "woped-subprocesses.pnml" {
            // Two branches, of two and of five markings, between a split and a join.
            assert_eq!(
                (net.places.len(), net.transitions.len(), found.distances.len()),
                (9, 8, 12)
            );
        } else if states.is_some() {
            let degrees = found.distances.keys().map(|it| reference::successors(&net, it).len());
            let deadlock = degrees.clone().any(|degree| degree == 0).to_string().to_uppercase();
            let counts =
                [found.distances.len().to_string(), degrees.sum::<usize>().to_string(), deadlock];
            assert_eq!(
                counts,
                ["states", "edges", "deadlock"].map(|it| row[it].clone()),
                "{}",
                file.name
            );
        } else {
            assert!(!found.complete, "{}", file.name);
        }
    }
}
