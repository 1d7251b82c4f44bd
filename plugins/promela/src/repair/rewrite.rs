//! Writes edits into the model's text, and leaves the rest of it as it is.

use std::ops::Range;

use hashbrown::HashMap;

use super::edit::Edit;
use super::outline::Outline;
use crate::syntax::{Process, Program, Statement, descendants};

/// A text, and where its stretches came from.
#[derive(Default)]
pub struct Rewritten {
    pub text: String,
    /// Each range of `text` that was copied, with its start in the original.
    copies: Vec<(Range<usize>, usize)>,
}

/// What takes the place of a range. At one place they are written in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Closing(String),
    Insertion(String),
    Opening(String),
    Moved(usize, usize),
}

impl Rewritten {
    /// `None` if two edits are in each other's way.
    pub fn new(outline: &Outline, edits: &[Edit]) -> Option<Self> {
        let original = outline.program.files.source(0).text();
        let mut writer =
            Writer { outline, text: original, changes: Vec::new(), channels: Vec::new() };
        edits.iter().for_each(|edit| writer.write(edit));
        writer.changes.sort();
        let (mut new, mut done) = (Self::default(), 0);
        for (start, change, end) in writer.changes {
            new.copy(original, done..start)?;
            match change {
                Change::Moved(start, end) => new.copy(original, start..end)?,
                Change::Closing(text) | Change::Insertion(text) | Change::Opening(text) => {
                    new.text += &text
                }
            }
            done = end;
        }
        new.copy(original, done..original.len())?;
        Some(new)
    }

    fn copy(&mut self, original: &str, range: Range<usize>) -> Option<()> {
        let start = self.text.len();
        self.text += original.get(range.clone())?;
        self.copies.push((start..self.text.len(), range.start));
        Some(())
    }

    /// For the id of each statement of the new program that is not new itself, its former id.
    pub fn origins(&self, original: &Program, new: &Program) -> HashMap<u32, u32> {
        let mut at_place: HashMap<_, Vec<u32>> = HashMap::new();
        for Statement { id, span, .. } in statements(original).rev() {
            at_place.entry((span.file, span.start as usize)).or_default().push(*id);
        }
        let origin = |Statement { id, span, .. }: &Statement| {
            let mut start = span.start as usize;
            if span.file == 0 {
                let (copy, from) = self.copies.iter().find(|(copy, _)| copy.contains(&start))?;
                start = start - copy.start + from;
            }
            Some((*id, at_place.get_mut(&(span.file, start))?.pop()?))
        };
        statements(new).filter_map(origin).collect()
    }
}

fn statements(program: &Program) -> impl DoubleEndedIterator<Item = &Statement> {
    Vec::from_iter(program.processes().flat_map(|process| descendants(&process.body))).into_iter()
}

struct Writer<'a> {
    outline: &'a Outline<'a>,
    text: &'a str,
    /// Each between the start and the end of what it replaces.
    changes: Vec<(usize, Change, usize)>,
    channels: Vec<String>,
}

impl Writer<'_> {
    fn write(&mut self, edit: &Edit) {
        match *edit {
            Edit::Atomic(block) => {
                let Range { start, end } = block.span.range();
                self.put(start, Change::Opening("atomic { ".into()));
                self.put(end, Change::Closing(" }".into()));
            }
            Edit::Swap(id) => {
                let place = self.outline.place(id);
                let [first, second] =
                    [0, 1].map(|next| place.siblings[place.index + next].span.range());
                for (slot, moved) in [(&first, &second), (&second, &first)] {
                    self.changes.push((
                        slot.start,
                        Change::Moved(moved.start, moved.end),
                        slot.end,
                    ));
                }
            }
            Edit::Rendezvous { before, after } => {
                let [waiter, signaller] = [before, after].map(|id| self.outline.place(id));
                let channel = self.declare(signaller.process, waiter.process);
                // Each side meets every instance of the other.
                let repeated =
                    |text: String, other| vec![text; self.outline.instances(other)].join("; ");
                let wait = repeated(format!("{channel}?_"), signaller.process);
                let signal = repeated(format!("{channel}!1"), waiter.process);
                self.put_before(waiter.statement(), &wait);
                self.put_after(signaller.statement(), &signal);
            }
        }
    }

    fn put(&mut self, at: usize, change: Change) {
        self.changes.push((at, change, at));
    }

    /// Declares a channel above the earlier of two processes, and above the comment on that.
    fn declare(&mut self, from: &Process, to: &Process) -> String {
        let stem = format!("{}_to_{}", from.name, to.name);
        let mut names =
            std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}{number}")));
        let whole = self.outline.program.joined.as_deref().unwrap_or(self.text);
        let name = names
            .find(|name| !whole.contains(name) && !self.channels.contains(name))
            .unwrap_or_default();
        let mut at = from.span.start.min(to.span.start) as usize;
        while let Some(above) = self.comment_above(at) {
            at = above;
        }
        let newline = self.newline();
        self.put(
            at,
            Change::Insertion(format!("chan {name} = [0] of {{ bit }};{newline}{newline}")),
        );
        self.channels.push(name.clone());
        name
    }

    /// The start of a comment that fills the lines just above the one that starts here.
    fn comment_above(&self, at: usize) -> Option<usize> {
        let above = self.text[..at].strip_suffix('\n')?.trim_end_matches([' ', '\t', '\r']);
        let start =
            self.line_start(if above.ends_with("*/") { above.rfind("/*")? } else { above.len() });
        ["//", "/*"]
            .iter()
            .any(|mark| above[start..].trim_start().starts_with(mark))
            .then_some(start)
    }

    fn put_before(&mut self, statement: &Statement, text: &str) {
        let at = statement.labels.first().map_or(statement.span, |label| label.span).start as usize;
        let lead = &self.text[self.line_start(at)..at];
        let gap =
            if lead.trim().is_empty() { format!("{}{lead}", self.newline()) } else { " ".into() };
        self.put(at, Change::Insertion(format!("{text};{gap}")));
    }

    /// On a line of its own if the statement has whole lines, so that their comment stays with it.
    fn put_after(&mut self, statement: &Statement, text: &str) {
        let Range { start, end } = statement.span.range();
        let lead = &self.text[self.line_start(start)..start];
        let rest = self.text[end..].lines().next().unwrap_or_default();
        let comment = rest.trim_start_matches([' ', '\t', ';', '-', '>']).trim_end();
        let is_comment = comment.is_empty()
            || comment.starts_with("//")
            || comment.starts_with("/*") && comment.find("*/") == Some(comment.len() - 2);
        if !lead.trim().is_empty() || !is_comment || rest.ends_with('\\') {
            return self.put(end, Change::Insertion(format!("; {text}")));
        }
        let separated = rest.trim_start().starts_with([';', '-']);
        if !separated {
            self.put(end, Change::Closing(";".into()));
        }
        let line = format!("{}{lead}{text}{}", self.newline(), if separated { ";" } else { "" });
        self.put(end + rest.len(), Change::Insertion(line));
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }
}
