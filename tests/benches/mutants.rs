//! Times `mutrig generate` beside SPIN at its cheapest, on the mutants of small Promela models.
//! It fails if the two disagree on a mutant.
//!
//! ```text
//! cargo bench -p mutrig-tests --bench mutants [-- PART_OF_A_NAME]
//! ```

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use mutrig_tests::{Project, binary};

const EXAMPLES: &str = "/usr/share/doc/spin/examples/Examples";
const MODELS: [&str; 3] = ["peterson.pml", "manna_pnueli.pml", "abp.pml"];
/// mutrig's time is the best of this many.
const RUNS: usize = 3;

fn main() {
    let filters = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with("--")));
    binary();
    println!("| Model | Mutants | Caught | SPIN gives no verdict | mutrig | SPIN | Speed |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for name in MODELS.into_iter().filter(|name| filters.iter().all(|part| name.contains(part))) {
        let project = Project::empty();
        project.write("m.pml", std::fs::read(Path::new(EXAMPLES).join(name)).unwrap());
        let generate = |_| {
            let start = Instant::now();
            let output = project.mutrig(&["generate", "m.pml", "--threads", "1", "--json"]);
            (start.elapsed(), output)
        };
        let (own, output) = (0..RUNS).map(generate).min_by_key(|run| run.0).unwrap();
        let judged = output.exits(0).json();
        let written =
            project.mutrig(&["mutate", "m.pml", "--out", "mutants", "--json"]).exits(0).json();
        let [judged, written] = [&judged, &written].map(|it| it["mutants"].as_array().unwrap());

        let (start, mut caught, mut open) = (Instant::now(), 0, 0);
        for (mutant, file) in judged.iter().zip(written) {
            assert_eq!(mutant["id"], file["id"]);
            match spin(project.path(), file["file"].as_str().unwrap()) {
                Some(fails) => assert_eq!(
                    mutant["status"],
                    if fails { "killed" } else { "harmless" },
                    "{mutant}"
                ),
                None => open += 1,
            }
            caught += usize::from(mutant["status"] == "killed");
        }
        let (spin, count) = (start.elapsed(), judged.len());
        let speed = spin.div_duration_f64(own);
        println!("| {name} | {count} | {caught} | {open} | {own:.1?} | {spin:.1?} | {speed:.0} |");
    }
}

/// Whether the model has an error. `None` if the search was refused or cut short.
fn spin(folder: &Path, file: &str) -> Option<bool> {
    let run = |program: &str, arguments: &[&str]| {
        Command::new(program)
            .args(arguments)
            .current_dir(folder)
            .output()
            .expect("run tests/install")
    };
    assert!(run("spin", &["-a", file]).status.success(), "SPIN refuses {file}");
    // A global that nothing reads any more becomes one of the C, where its name may be taken.
    run("gcc", &["-O0", "-w", "-DSAFETY", "-o", "pan", "pan.c"]).status.success().then_some(())?;
    let output = String::from_utf8_lossy(&run("./pan", &["-w16", "-n"]).stdout).into_owned();
    let fails = output.contains("errors: 1");
    (fails || output.contains("errors: 0") && !output.contains("too small")).then_some(fails)
}
