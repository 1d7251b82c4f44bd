//! What the fuzz targets do with an input. A panic, a hang or a large allocation is a finding.
//!
//! An input's first line names its reader. Most readers take the rest as parts with form feeds
//! between them, such as a model, a fault and a formula.

mod campaign;
mod model;
mod wire;

use std::path::{Path, PathBuf};

use mutrig_input::Snippet;

/// Each reader of a target, with its name. That of a model's reader is the ending of its files.
pub type Target = &'static [(&'static str, fn(&Input<'_>))];

pub const NETS: Target = &[
    (".pnml", model::net),
    (".net", model::net),
    (".lola", model::net),
    (".epn.toml", model::net),
];
pub const DIAGRAMS: Target = &[
    (".puml", model::diagram),
    (".mmd", model::diagram),
    (".dot", model::diagram),
    (".json", model::diagram),
    (".graphml", model::diagram),
    (".scxml", model::diagram),
];
pub const PROCESSES: Target = &[(".pml", model::promela), (".ccs", model::ccs)];
pub const QUERIES: Target = &[(".cypher", model::cypher), ("bolt", wire::bolt)];
pub const RIGS: Target = &[
    ("campaign", campaign::campaign),
    ("suite", campaign::suite),
    ("expression", campaign::expression),
    ("gdb", wire::gdb),
    ("serial", wire::serial),
];

/// Gives the input to the reader that it names, and says whether the target has that reader.
pub fn feed(target: Target, bytes: &[u8]) -> bool {
    let read = |&(reader, read): &(&'static str, fn(&Input<'_>))| {
        let body = bytes.strip_prefix(reader.as_bytes())?.strip_prefix(b"\n")?;
        read(&Input { reader, body });
        Some(())
    };
    target.iter().find_map(read).is_some()
}

pub struct Input<'a> {
    reader: &'static str,
    body: &'a [u8],
}

impl Input<'_> {
    /// Empty if the input has fewer parts.
    fn part(&self, index: usize) -> &[u8] {
        self.body.split(|&byte| byte == b'\x0c').nth(index).unwrap_or_default()
    }

    fn text(&self, index: usize) -> Option<Snippet> {
        let text = String::from_utf8_lossy(self.part(index));
        (!text.is_empty()).then(|| Snippet::new("part", text))
    }

    /// One of several things to try, since trying all would slow each run.
    fn pick<'a, T>(&self, choices: &'a [T]) -> Option<&'a T> {
        choices.get(self.body.len().checked_rem(choices.len())?)
    }
}

/// Inputs count as files in the lift's folder, so that they can name the examples' files.
fn beside_lift(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("examples/lift").join(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_seed_or_past_finding_fails() {
        for folder in ["seeds", "findings"] {
            for file in Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap() {
                let path = file.unwrap().path();
                println!("{}", path.display());
                let bytes = std::fs::read(path).unwrap();
                let targets = [NETS, DIAGRAMS, PROCESSES, QUERIES, RIGS];
                assert!(targets.iter().any(|target| feed(target, &bytes)), "no such reader");
            }
        }
    }
}
