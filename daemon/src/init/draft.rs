//! The text of a campaign, and the gaps in it.

use serde::Serialize;
use toml_writer::{ToTomlKey, ToTomlValue};

use super::likeness::Choice;
use crate::campaign::TODO;

const MAX_CANDIDATES: usize = 6;

pub struct Draft {
    pub text: String,
    pub gaps: Vec<Gap>,
    /// The command that takes the campaign next.
    pub command: &'static str,
    lines: usize,
}

#[derive(Serialize)]
pub struct Gap {
    pub line: usize,
    pub key: String,
    pub question: String,
    /// Values in TOML, with the likeliest first.
    pub candidates: Vec<String>,
}

impl Default for Draft {
    fn default() -> Self {
        Self { text: String::new(), gaps: Vec::new(), command: "run", lines: 0 }
    }
}

impl Draft {
    pub(super) fn line(&mut self, text: impl AsRef<str>) {
        self.text.extend([text.as_ref(), "\n"]);
        self.lines += 1 + text.as_ref().matches('\n').count();
    }

    pub(super) fn comment(&mut self, text: &str) {
        let printable = |line: &str| line.replace(char::is_control, " ");
        text.lines().for_each(|line| self.line(format!("# {}", printable(line))));
    }

    pub(super) fn section(&mut self, header: &str) {
        self.line(format!("\n{header}"));
    }

    pub(super) fn set(&mut self, key: &str, value: impl AsRef<str>) {
        self.line(entry(key, value.as_ref()));
    }

    /// Each candidate of a gap is a line to uncomment.
    pub(super) fn choose(&mut self, key: &str, choice: Choice<String>, question: &str) {
        let mut candidates = match choice {
            Choice::Settled(value) => return self.set(key, value),
            Choice::Open(candidates) => candidates,
        };
        candidates.truncate(MAX_CANDIDATES);
        let line = self.lines + 1;
        self.set(key, quoted(&format!("{TODO} {question}")));
        candidates.iter().for_each(|candidate| self.comment(&entry(key, candidate)));
        self.gaps.push(Gap { line, key: key.into(), question: question.into(), candidates });
    }

    /// A gap with no candidate gets an example of the form.
    pub(super) fn choose_like(
        &mut self,
        key: &str,
        choice: Choice<String>,
        question: &str,
        example: &str,
    ) {
        let is_blank = choice == Choice::Open(Vec::new());
        self.choose(key, choice, question);
        if is_blank {
            self.comment(&format!("e.g. {}", entry(key, example)));
        }
    }

    pub(super) fn ask(&mut self, key: &str, question: &str, example: &str) {
        self.choose_like(key, Choice::Open(Vec::new()), question, example);
    }

    /// For a choice that many lines depend on. They are written for the first of `names`.
    pub(super) fn confirm(&mut self, key: &str, what: &str, names: &[String]) {
        if let [first, others @ ..] = names
            && !others.is_empty()
        {
            let others = others[..others.len().min(MAX_CANDIDATES)].join("` or `");
            let question =
                format!("{what} `{first}`, as below, and not `{others}`? Then delete this line");
            self.choose(key, Choice::Open(Vec::new()), &question);
        }
    }
}

fn entry(key: &str, value: &str) -> String {
    format!("{} = {value}", key.to_toml_key())
}

pub fn quoted(text: &str) -> String {
    text.to_toml_value()
}

pub fn list(values: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(values).join(", "))
}

pub fn table(entries: impl IntoIterator<Item = (impl AsRef<str>, String)>) -> String {
    let entries = Vec::from_iter(entries.into_iter().map(|(key, it)| entry(key.as_ref(), &it)));
    if entries.is_empty() { "{}".into() } else { format!("{{ {} }}", entries.join(", ")) }
}
