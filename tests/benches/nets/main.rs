//! Times the search for faults in nets beside SPIN: in all mutants of the contest's small nets,
//! which lie in the folder that `MUTRIG_CORPUS` names, and in nets that are too large to list. It
//! fails on a verdict or a length that is wrong.
//!
//! ```text
//! cargo bench -p mutrig-tests --bench nets [-- [--large] [PART_OF_A_NAME]]
//! ```
//!
//! `--large` adds the nets whose mutants take longest.

#[path = "../cost/mod.rs"]
mod cost;
mod families;
#[path = "../spin/mod.rs"]
mod spin;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use cost::measure;
use mutrig_pn::{OPERATORS, edit};
use mutrig_sdk::Operator;
use mutrig_sdk::views::net::Net;
use serde_json::Value;
use spin::Verifier;

/// Each net with a fault that it avoids.
const USUAL: [(&str, &str); 16] = [
    ("Angiogenesis-PT-01", "Pip3 >= 2"),
    ("TokenRing-PT-005", "State_1_0 + State_1_1 + State_1_2 >= 2"),
    ("Philosophers-PT-000005", "Eat_1 >= 1 and Eat_2 >= 1"),
    ("TwoPhaseLocking-PT-nC00010vD", "haveAandB + haveA2andB > 5"),
    ("DrinkVendingMachine-PT-02", "deadlock"),
    ("HouseConstruction-PT-00002", "p25 > 2"),
    ("SharedMemory-PT-000005", "Ext_Mem_Acc_2_1 >= 1 and Ext_Mem_Acc_3_4 >= 1"),
    ("SharedMemory-PT-000005", "deadlock"),
    ("Eratosthenes-PT-020", "p2 = 0"),
    ("BridgeAndVehicles-PT-V04P05N02", "SUR_PONT_A >= 1 and SUR_PONT_B >= 1"),
    ("FMS-PT-00002", "deadlock"),
    ("Dekker-PT-010", "p3_0 >= 1 and p3_1 >= 1"),
    ("GPPP-PT-C0001N0000000001", "ATP > 11"),
    ("Philosophers-PT-000010", "Eat_1 = 1 and Eat_2 = 1"),
    ("SatelliteMemory-PT-X00100Y0003", "deadlock"),
    ("SwimmingPool-PT-01", "deadlock"),
];
const LARGE: [(&str, &str); 6] = [
    ("TokenRing-PT-005", "deadlock"),
    ("IBM319-PT-none", "merge_s00001160_activated >= 2"),
    ("GPPP-PT-C0001N0000000001", "deadlock"),
    ("Peterson-PT-2", "CS_0 + CS_1 + CS_2 >= 2"),
    ("Peterson-PT-2", "deadlock"),
    ("SatelliteMemory-PT-X00100Y0003", "p4 > 100"),
];
/// SPIN gets so many mutants that mutrig leads to the fault, and as many that it does not.
const SAMPLE: usize = 3;
/// Breadth first, since many mutants are endless. Giving up early counts in SPIN's favour.
const PAN_FLAGS: &str = "-O0 -DSAFETY -DNOREDUCE -DBFS -DMEMLIM=64";
/// No count can overflow within that memory, unless one loop does little but raise it.
const BITS: u32 = 16;

fn main() {
    let (options, filters): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it.starts_with("--"));
    let is_wanted = |name: &str| filters.iter().all(|filter| name.contains(filter));
    let large = LARGE.iter().filter(|_| options.iter().any(|it| it == "--large"));

    println!(
        "| Net | Fault | Mutants | Unknown | mutrig | A mutant | SPIN, a mutant | Verdicts compared | Ratio |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|--:|");
    for (name, fault) in USUAL.iter().chain(large).filter(|it| is_wanted(it.0)) {
        mutants(name, fault);
    }
    println!("\n| Net | Fault | Shortest way | mutrig | SPIN, breadth first in 64 MB |");
    println!("|---|---|--:|--:|---|");
    families::questions().iter().filter(|it| is_wanted(&it.net)).for_each(shortest);
}

fn mutrig(verb: &str, net: &Path, arguments: &[&str]) -> (f64, Value) {
    let mut command = Command::new(mutrig_tests::binary());
    let (cost, output) =
        measure(command.args([verb, "--json", "--threads", "1"]).arg(net).args(arguments));
    (cost.time.as_secs_f64(), serde_json::from_str(&output).expect("mutrig prints a report"))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().expect("the report has this list")
}

fn mutants(name: &str, fault: &str) {
    let corpus = std::env::var_os("MUTRIG_CORPUS").expect("MUTRIG_CORPUS names the corpus");
    let path = Path::new(&corpus).join(format!("nets/{name}.pnml"));
    let (time, report) = mutrig("generate", &path, &["--fault", fault]);
    let negative = list(&report["tests"]).iter().filter(|test| !test["fault"].is_null());
    let led: HashSet<&Value> = negative.flat_map(|test| list(&test["mutants"])).collect();
    let all = Vec::from_iter(
        list(&report["mutants"]).iter().filter(|it| it["operator"] != "combination"),
    );
    let mut known = Vec::from_iter(all.iter().filter(|it| it["status"] != "unknown"));
    fastrand::Rng::with_seed(1).shuffle(&mut known);

    let net = spin::read(&path);
    let mutations = OPERATORS.iter().flat_map(|operator| operator.mutate(&net).unwrap());
    let edits: HashMap<_, _> = mutations.map(|it| (it.description, it.edits)).collect();
    let (mut seconds, mut compared) = (0.0, 0);
    for reaches in [true, false] {
        let kind = Vec::from_iter(known.iter().filter(|it| led.contains(&it["id"]) == reaches));
        for mutant in kind.iter().take(SAMPLE) {
            let edits = &edits[mutant["description"].as_str().unwrap()];
            let (start, verdict) =
                (Instant::now(), verdict(&edit::apply(&net, edits).unwrap(), fault));
            // Each stands for its share of its kind.
            seconds +=
                start.elapsed().as_secs_f64() * kind.len() as f64 / kind.len().min(SAMPLE) as f64;
            assert_ne!(verdict, Some(!reaches), "{name}: {mutant}");
            compared += usize::from(verdict.is_some());
        }
    }
    let (count, theirs) = (all.len(), seconds / known.len() as f64);
    let unknown = 100.0 * (count - known.len()) as f64 / count as f64;
    let ours = time / count as f64;
    let (ratio, millis) = (theirs / ours, 1e3 * ours);
    println!(
        "| {name} | `{fault}` | {count} | {unknown:.2}% | {time:.2} s | {millis:.3} ms | {theirs:.2} s | {compared} | {ratio:.0} |"
    );
}

fn shortest(question: &families::Question) {
    let families::Question { net, text, about, fault, shortest } = question;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large.net");
    std::fs::write(&path, text).unwrap();
    let (time, report) = mutrig("check", &path, &["--fault", fault]);
    let way = list(&report["violations"]).first();
    let is_right = report["complete"] == true
        && way.map(|way| list(&way["steps"]).len()) == *shortest
        && way.is_none_or(|way| way["shortest"] == true);
    assert!(is_right, "{net}, {about}: {report}");

    let theirs = verdict(&spin::read(&path), fault);
    assert_ne!(theirs, Some(shortest.is_none()), "{net}, {about}");
    let theirs = if theirs.is_some() { "Agrees" } else { "No verdict" };
    let length = shortest.map_or("none".into(), |length| length.to_string());
    println!("| {net} | {about} | {length} | {time:.2} s | {theirs} |");
}

/// Whether SPIN reaches the fault. `None` if its search was cut short.
fn verdict(net: &Net, fault: &str) -> Option<bool> {
    let flags = format!("{PAN_FLAGS} -DVECTORSZ={}", 4 * net.places.len() + 64);
    let output =
        Verifier::build(net, BITS, fault, &flags).command("./pan -n -w18").output().unwrap();
    let output = String::from_utf8_lossy(&output.stdout);
    let fails = ["assertion violated", "invalid end state ("].iter().any(|it| output.contains(it));
    let is_whole = !output.contains("not completed") && !output.contains("too small");
    (fails || is_whole && output.contains("errors: 0")).then_some(fails)
}
