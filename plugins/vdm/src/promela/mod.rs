//! Writes a program as Promela, to which a plugin adds its places or states and its transitions.
//!
//! There is one process, and each step of the model is one atomic sequence of it. So SPIN stores
//! just the model's own states, and a deadlock is an invalid end state.

mod arguments;
mod code;

use std::collections::{BTreeSet, HashMap};

use mutrig_input::{Position, Result};
use mutrig_sdk::File;

use crate::{Program, Type};

/// Code is repeated for each transition that runs it, and for each of its arguments.
const MAX_BYTES: usize = 64 << 20;

/// All the strings that it takes and gives are Promela, unless they are called names.
pub struct Process<'a> {
    program: &'a Program,
    position: &'a Position,
    /// An expression for each of [`crate::Listing::supplied`].
    pub supplied: Vec<String>,
    variables: Vec<String>,
    /// What stands for each name on the stack of the code that is being written.
    locals: Vec<String>,
    identifiers: BTreeSet<String>,
    quotes: HashMap<String, String>,
    declarations: Vec<String>,
    written: usize,
    depth: usize,
}

/// A guard, and the statements after it.
pub type Branch = (String, Vec<String>);

impl<'a> Process<'a> {
    pub fn new(program: &'a Program, position: &'a Position) -> Result<Self> {
        let (supplied, variables, locals, identifiers, quotes, declarations) = Default::default();
        let mut this = Self {
            program,
            position,
            supplied,
            variables,
            locals,
            identifiers,
            quotes,
            declarations,
            written: 0,
            depth: 0,
        };
        for variable in program.variables() {
            let initial = this.literal(&variable.initial, variable.span())?;
            let ty = if *variable.ty.shape() == Type::Bool { "bool" } else { "int" };
            let identifier = this.declare(ty, "var", &variable.name, &initial);
            this.variables.push(identifier);
        }
        Ok(this)
    }

    /// The prefix keeps a name apart from the words of Promela, and from those of its verifier's C.
    fn identifier(&mut self, prefix: &str, name: &str) -> String {
        let stem = format!("{prefix}_{}", plain(name));
        let mut all = std::iter::once(stem.clone())
            .chain((self.identifiers.len()..).map(|it| format!("{stem}_{it}")));
        all.find(|it| self.identifiers.insert(it.clone())).unwrap_or_default()
    }

    /// Gives the identifier of a new global.
    pub fn declare(&mut self, ty: &str, prefix: &str, name: &str, initial: &str) -> String {
        let identifier = self.identifier(prefix, name);
        self.declarations.push(format!("{ty} {identifier} = {initial};"));
        identifier
    }

    /// A constant that differs from all others. An mtype would do for only 255 of them.
    pub fn constant(&mut self, name: &str) -> String {
        let identifier = self.identifier("is", name);
        self.declarations.push(format!("#define {identifier} {}", self.identifiers.len()));
        identifier
    }

    /// The constant that code means by `<name>`.
    pub fn quote(&mut self, name: &str) -> String {
        self.quotes.get(name).cloned().unwrap_or_else(|| {
            let constant = self.constant(name);
            self.quotes.insert(name.into(), constant.clone());
            constant
        })
    }

    /// Counts text that is written, and refuses to go on when there is too much.
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.written += bytes;
        if self.written > MAX_BYTES {
            return Err(self
                .position
                .error(format!("the Promela would be larger than {} MiB", MAX_BYTES >> 20)));
        }
        Ok(())
    }

    /// `start` runs once. Each round then takes one of the `steps`, and runs `after`.
    pub fn finish(self, start: Vec<String>, mut steps: Vec<Branch>, after: Vec<String>) -> File {
        let atomic = |statements: Vec<String>| {
            format!("atomic {{\n{}\n}}", indented(&statements.join(";\n")))
        };
        let mut body =
            Vec::from_iter((!start.is_empty()).then(|| atomic([start, after.clone()].concat())));
        steps.extend(steps.is_empty().then(|| ("false".into(), Vec::new())));
        let round = atomic([vec![choice(steps)], after].concat());
        body.push(format!("do\n:: {}\nod", indented(&round).trim_start()));
        let process = format!("active proctype model()\n{{\n{}\n}}\n", indented(&body.join(";\n")));
        File {
            name: ".pml".into(),
            bytes: format!("{}\n\n{process}", self.declarations.join("\n")).into(),
        }
    }
}

/// A name that is harmless in an identifier and in a string.
fn plain(name: &str) -> String {
    name.chars().take(60).map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect()
}

fn indented(text: &str) -> String {
    format!("\t{}", text.replace('\n', "\n\t"))
}

fn options(branches: Vec<Branch>) -> String {
    let option = |(guard, statements): Branch| match &statements[..] {
        [] => format!(":: {guard}\n"),
        [only] if !only.contains('\n') => format!(":: {guard} -> {only}\n"),
        _ => format!(":: {guard} ->\n{}\n", indented(&statements.join(";\n"))),
    };
    branches.into_iter().map(option).collect()
}

/// Takes any branch whose guard holds.
pub fn choice(branches: Vec<Branch>) -> String {
    format!("if\n{}fi", options(branches))
}

/// Likewise, and runs `otherwise` if there is none.
pub fn choice_or(mut branches: Vec<Branch>, otherwise: Vec<String>) -> String {
    branches.push(("else".into(), otherwise));
    choice(branches)
}

/// Takes branches until no guard holds.
pub fn repetition(mut branches: Vec<Branch>) -> String {
    branches.push(("else".into(), vec!["break".into()]));
    format!("do\n{}od", options(branches))
}

pub fn all(conditions: impl IntoIterator<Item = String>) -> String {
    let conditions = Vec::from_iter(conditions.into_iter().filter(|it| it != "true"));
    if conditions.is_empty() { "true".into() } else { conditions.join(" && ") }
}

pub fn any(conditions: impl IntoIterator<Item = String>) -> String {
    let conditions = Vec::from_iter(conditions);
    if conditions.is_empty() { "false".into() } else { format!("({})", conditions.join(" || ")) }
}

/// Shows a transition or an output when SPIN replays a trail.
pub fn announcement(mark: &str, name: &str, arguments: &[String]) -> String {
    let values: String = arguments.iter().map(|it| format!(", {it}")).collect();
    format!("printf(\"{mark}{}{}\\n\"{values})", plain(name), " %d".repeat(arguments.len()))
}
