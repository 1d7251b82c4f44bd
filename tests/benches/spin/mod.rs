//! A net for SPIN, in its fastest form: one loop, a `d_step` for each transition, and places as
//! bit-fields.

use std::path::Path;
use std::process::Command;

use mutrig_sdk::File;
use mutrig_sdk::views::net::{ArcKind, Net, Transition};
use tempfile::TempDir;

pub fn read(path: &Path) -> Net {
    let file = File { name: path.display().to_string(), bytes: std::fs::read(path).unwrap() };
    mutrig_pn::read(&file).unwrap()
}

pub struct Verifier(TempDir);

impl Verifier {
    /// The fault is `deadlock`, or has spaces between all its words and signs.
    pub fn build(net: &Net, bits: u32, fault: &str, flags: &str) -> Self {
        let verifier = Self(tempfile::tempdir().unwrap());
        std::fs::write(verifier.0.path().join("net.pml"), promela(net, bits, fault)).unwrap();
        for line in ["spin -a net.pml".into(), format!("gcc -w {flags} -o pan pan.c")] {
            assert!(verifier.command(&line).output().unwrap().status.success(), "`{line}` failed");
        }
        verifier
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("exec {line}")]).current_dir(&self.0);
        command
    }
}

fn promela(net: &Net, bits: u32, fault: &str) -> String {
    let places = net.places.iter().enumerate().map(|(index, place)| match bits {
        1 => format!("bit p{index} = {};\n", place.tokens),
        _ => format!("unsigned p{index} : {bits} = {};\n", place.tokens),
    });
    let (places, steps): (String, String) =
        (places.collect(), net.transitions.iter().map(d_step).collect());
    let (label, alarm) = match fault {
        "deadlock" => ("", String::new()),
        _ => ("end:", format!(":: {} -> assert(false)\n", condition(net, fault))),
    };
    format!("{places}active proctype net() {{\n{label} do\n{alarm}{steps}od\n}}\n")
}

fn condition(net: &Net, fault: &str) -> String {
    let words = fault.split(' ').map(|word| match word {
        "and" => "&&".into(),
        "=" => "==".into(),
        _ => net
            .places
            .iter()
            .position(|it| it.name == word)
            .map_or(word.into(), |it| format!("p{it}")),
    });
    Vec::from_iter(words).join(" ")
}

fn d_step(transition: &Transition) -> String {
    let (mut needs, mut changes) = (vec!["true".to_owned()], Vec::new());
    for arc in &transition.arcs {
        let [taken, given] =
            [ArcKind::Input, ArcKind::Output].map(|kind| transition.weight(arc.place, kind));
        let place = format!("p{}", arc.place);
        match arc.kind {
            ArcKind::Input | ArcKind::Read => needs.push(format!("{place} >= {}", arc.weight)),
            ArcKind::Inhibitor => needs.push(format!("{place} < {}", arc.weight)),
            ArcKind::Output => {}
            ArcKind::Reset => unreachable!("no net here has a reset arc"),
        }
        match arc.kind {
            ArcKind::Input if taken > given => {
                changes.push(format!("{place} = {place} - {}", taken - given))
            }
            ArcKind::Output if given > taken => {
                changes.push(format!("{place} = {place} + {}", given - taken))
            }
            _ => {}
        }
    }
    format!(":: d_step {{ {}; {} }}\n", needs.join(" && "), changes.join("; "))
}
