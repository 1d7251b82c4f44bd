//! Times `mutrig check` beside SPIN: in full, to a verdict, and on the smallest models.
//!
//! ```text
//! cargo bench -p mutrig-tests --bench promela [-- PART_OF_A_NAME]
//! ```

mod cost;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use cost::{Cost, measure};
use serde_json::Value;
use tempfile::TempDir;

const EXAMPLES: &str = "/usr/share/doc/spin/examples/Examples";

/// One of SPIN's examples, with new values for some of its macros.
#[derive(Clone, Copy)]
struct Model(&'static str, &'static [(&'static str, u32)]);

const LARGE: [Model; 5] = [
    Model("cambridge.pml", &[]),
    Model("eratosthenes.pml", &[("MAX", 43)]),
    Model("sort.pml", &[("N", 8)]),
    Model("LTL/leader.pml", &[]),
    Model("LTL/petersonN.pml", &[("N", 4)]),
];

/// Each with the claim to check, or none for assertions and end states.
const QUESTIONS: [(Model, Option<&str>); 19] = [
    (Model("Book_1991/p108.pml", &[]), None),
    (Model("Book_1991/p337.pftp.ses.pml", &[]), None),
    (Model("dtp.pml", &[]), None),
    (Model("eratosthenes.pml", &[("MAX", 60)]), None),
    (Model("hajek.pml", &[]), None),
    (Model("leader0.pml", &[("N", 10), ("L", 20)]), None),
    (Model("life.pml", &[]), None),
    (Model("snoopy.pml", &[]), None),
    (Model("sort.pml", &[("N", 30)]), None),
    (Model("Exercises/ex_6.pml", &[]), Some("p1")),
    (Model("LTL/bakery.pml", &[]), Some("invariant")),
    (Model("LTL/leader.pml", &[]), Some("p0")),
    (Model("LTL/leader.pml", &[]), Some("p1")),
    (Model("LTL/leader.pml", &[]), Some("p2")),
    (Model("LTL/mobile1.pml", &[]), Some("ltl_0")),
    (Model("LTL/petersonN.pml", &[]), Some("bounded_bypass")),
    (Model("LTL/train.pml", &[]), Some("c1")),
    (Model("LTL/train.pml", &[]), Some("c5")),
    (Model("LTL/zune.pml", &[]), Some("p1")),
];

/// A small net, which SPIN gets as mutrig exports it.
const LOCK: &str = "pl idle (4)
pl key (1)
tr ask idle -> waiting
tr enter waiting key -> inside
tr leave inside -> idle key
";

/// A command is repeated while it has taken less than this in all, and its best time counts.
const PATIENCE: Duration = Duration::from_millis(600);

fn main() {
    let filters = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with("--")));
    let is_wanted = |name: &str| filters.iter().all(|part| name.contains(part));

    println!(
        "| Model | States | mutrig | Memory | 2 threads | Memory | pan -O2 | Memory | Speed | On 2 | Size |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    LARGE.into_iter().filter(|model| is_wanted(model.0)).for_each(in_full);

    println!("\n| Model | Claim | Verdict | mutrig | SPIN | Speed |\n|---|---|---|--:|--:|--:|");
    for (model, claim) in QUESTIONS.into_iter().filter(|(model, _)| is_wanted(model.0)) {
        to_a_verdict(&model.name(), model.folder().path(), "m.pml", claim);
    }

    println!(
        "\n| Small model | Claim | Verdict | mutrig | SPIN | Speed |\n|---|---|---|--:|--:|--:|"
    );
    for name in ["abp.pml", "peterson.pml"].into_iter().filter(|name| is_wanted(name)) {
        to_a_verdict(name, Model(name, &[]).folder().path(), "m.pml", None);
    }
    if is_wanted("lock.net") {
        let folder = TempDir::new().unwrap();
        let folder = folder.path();
        std::fs::write(folder.join("m.net"), LOCK).unwrap();
        let (_, text) = measure(&mut mutrig(folder, &["export", "m.net", "--to", "promela"]));
        std::fs::write(folder.join("m.pml"), text).unwrap();
        to_a_verdict("lock.net", folder, "m.net", None);
    }
}

/// mutrig's time includes reading the model. pan's leaves out making and compiling it, and its
/// table and stack are made to fit.
fn in_full(model: Model) {
    let folder = model.folder();
    let folder = folder.path();
    let [(one, report), (two, _)] =
        ["1", "2"].map(|threads| check(folder, &["m.pml", "--full", "--threads", threads]));
    assert_eq!(report["complete"], true);
    let states = report["states"].as_u64().unwrap();

    shell(folder, "spin -o1 -o2 -o3 -a m.pml");
    shell(folder, "gcc -O2 -w -DSAFETY -DNOREDUCE -DNOCLAIM -o pan pan.c");
    let search =
        |depth: u64| shell(folder, &format!("./pan -n -c0 -w{} -m{depth}", states.ilog2() + 1));
    let (_, output) = search(states);
    let stored = output.lines().find_map(|line| line.trim().strip_suffix(" states, stored"));
    assert_eq!(stored.and_then(|it| it.parse().ok()), Some(states), "{output}");
    let (pan, _) = best(|| search(depth(&output) + 10));

    let [speed, on_two] = [one, two].map(|cost| pan.time.div_duration_f64(cost.time));
    let (name, size) = (model.name(), one.peak_bytes as f64 / pan.peak_bytes as f64);
    println!(
        "| {name} | {states} | {one} | {two} | {pan} | {speed:.1} | {on_two:.1} | {size:.2} |"
    );
}

/// Both reduce as they do by default, on one thread. SPIN's time is that of `spin -a`, `gcc` and
/// `pan` on `m.pml`, with the better of -O0 and -O2, and a table and a stack that fit.
fn to_a_verdict(name: &str, folder: &Path, file: &str, claim: Option<&str>) {
    let ltl = claim.into_iter().flat_map(|claim| ["--ltl", claim]);
    let (own, report) = check(folder, &Vec::from_iter(ltl.chain([file, "--threads", "1"])));
    let is_violated = report["violations"][0].is_object();
    assert!(is_violated || report["complete"] == true, "{name}");

    let (defines, flags) = match claim {
        Some(claim) => ("", format!("-a -N {claim}")),
        None => ("-DSAFETY -DNOCLAIM", String::new()),
    };
    let made = shell(folder, "spin -a m.pml").0.time;
    let compile = |level: u32| {
        shell(folder, &format!("gcc -O{level} -w -DVECTORSZ=4096 {defines} -o pan pan.c")).0.time
    };
    let search = |sizes: &str| shell(folder, &format!("./pan -n {flags} {sizes}"));
    let compiled = compile(0);
    let (_, output) = search("-w22 -m2000000");
    assert_eq!(!output.contains("errors: 0"), is_violated, "{name}: {output}");
    assert!(is_violated || !output.contains("too small"), "{name}: {output}");
    let stored =
        output.split(" states, stored").next().and_then(|it| it.rsplit([' ', '\n']).next());
    let stored: u64 = stored.and_then(|it| it.parse().ok()).expect("pan counts its states");
    let sizes = format!("-w{} -m{}", stored.ilog2().max(11) + 1, depth(&output) + 10);
    let searched = search(&sizes).0.time;
    let mut spin = made + compiled + searched;
    // Optimising takes several times as long as compiling.
    if searched > 4 * compiled {
        spin = spin.min(made + compile(2) + search(&sizes).0.time);
    }

    let (claim, verdict) = (claim.unwrap_or(""), if is_violated { "violated" } else { "holds" });
    let (own, speed) = (own.time, spin.div_duration_f64(own.time));
    println!("| {name} | {claim} | {verdict} | {own:.1?} | {spin:.1?} | {speed:.1} |");
}

impl Model {
    fn name(self) -> String {
        self.1.iter().fold(self.0.into(), |name, (key, value)| format!("{name}, {key}={value}"))
    }

    /// A folder that holds it as `m.pml`, with the files that it may include.
    fn folder(self) -> TempDir {
        let (path, folder) = (Path::new(EXAMPLES).join(self.0), TempDir::new().unwrap());
        for file in path.parent().unwrap().read_dir().unwrap().map(Result::unwrap) {
            if file.path().extension().is_some_and(|ending| ending == "h") {
                std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
            }
        }
        let redefine = |line: &str| {
            let defines = |key| line.split_whitespace().take(2).eq(["#define", key]);
            match self.1.iter().find(|(key, _)| defines(*key)) {
                Some((key, value)) => format!("#define {key} {value}\n"),
                None => format!("{line}\n"),
            }
        };
        let text: String = std::fs::read_to_string(path).unwrap().lines().map(redefine).collect();
        std::fs::write(folder.path().join("m.pml"), text).unwrap();
        folder
    }
}

fn mutrig(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(mutrig_tests::binary());
    command.args(arguments).current_dir(folder);
    command
}

fn check(folder: &Path, arguments: &[&str]) -> (Cost, Value) {
    let (cost, output) = best(|| measure(mutrig(folder, &["check", "--json"]).args(arguments)));
    (cost, serde_json::from_str(&output).expect("mutrig prints a report"))
}

fn shell(folder: &Path, line: &str) -> (Cost, String) {
    measure(Command::new("sh").args(["-c", &format!("exec {line}")]).current_dir(folder))
}

fn best(run: impl Fn() -> (Cost, String)) -> (Cost, String) {
    let (start, first) = (Instant::now(), run());
    let more = (0..20).take_while(|_| start.elapsed() < PATIENCE);
    more.map(|_| run()).fold(first, Ord::min)
}

fn depth(output: &str) -> u64 {
    let depth = output.split("depth reached ").nth(1).and_then(|rest| rest.split(',').next());
    depth.and_then(|it| it.parse().ok()).expect("pan gives its depth")
}
