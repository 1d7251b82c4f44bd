//! The changes that a repair is made of.

use std::ops::Range;
use std::slice::from_ref;

use super::outline::{Access, Outline, Place, is_assertion};
use crate::syntax::{Span, Statement, StatementKind, descendants, extent};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Edit {
    Atomic(Block),
    /// A statement changes places with the next.
    Swap(u32),
    /// One process waits before a statement until another is past its own.
    Rendezvous {
        before: u32,
        after: u32,
    },
}

/// Statements that follow each other. One in an inline stands for that of every call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block {
    pub span: Span,
    first: u32,
    length: usize,
}

impl Block {
    /// The least block around these statements that can be written in the model's own file.
    pub fn around(outline: &Outline, ids: &[u32]) -> Option<Self> {
        outline.outwards(*ids.first()?).find_map(|place| {
            let index = |&id: &u32| {
                let mut outwards = outline.outwards(id);
                outwards
                    .find(|other| other.siblings[0].id == place.siblings[0].id)
                    .map(|it| it.index)
            };
            let indices: Vec<_> = ids.iter().map(index).collect::<Option<_>>()?;
            let range = widened(place.siblings, *indices.iter().min()?..indices.iter().max()? + 1);
            let span = extent(&place.siblings[range.clone()]);
            let first = outline.first_like(&place.siblings[range.start]);
            let is_side =
                matches!(place.parent, Some(Statement { kind: StatementKind::Unless { .. }, .. }));
            (span.is_exact() && span.file == 0 && !is_side).then_some(Self {
                span,
                first,
                length: range.len(),
            })
        })
    }

    pub fn place<'a>(&self, outline: &Outline<'a>) -> Place<'a> {
        outline.place(self.first)
    }

    pub fn statements<'a>(&self, outline: &Outline<'a>) -> &'a [Statement] {
        let place = self.place(outline);
        &place.siblings[place.index..][..self.length]
    }

    fn contains(&self, other: &Self) -> bool {
        self.span.start <= other.span.start && other.span.end <= self.span.end
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.span.start < other.span.end && other.span.start < self.span.end
    }

    fn union(self, other: Self, outline: &Outline) -> Self {
        let [early, late] = [self.min(other), self.max(other)];
        match (early.contains(&late), late.contains(&early)) {
            (true, _) => early,
            (_, true) => late,
            _ => {
                let end = late.place(outline).index + late.length;
                Self {
                    span: early.span.to(late.span),
                    length: end - early.place(outline).index,
                    ..early
                }
            }
        }
    }
}

/// Takes in the whole of each macro's call, and all that uses a variable which the range declares.
fn widened(siblings: &[Statement], Range { mut start, mut end }: Range<usize>) -> Range<usize> {
    let joined = |at: usize| siblings[at - 1].span.end > siblings[at].span.start;
    while start > 0 && joined(start) {
        start -= 1;
    }
    let mut declared = Vec::new();
    for (index, statement) in siblings.iter().enumerate().skip(start) {
        let uses = |name: &&str| Access::of(&siblings[index..]).uses(name);
        if index == end && !joined(index) && !declared.iter().any(uses) {
            break;
        }
        end = end.max(index + 1);
        if let StatementKind::Declare(variables) = &statement.kind {
            declared.extend(variables.iter().map(|variable| variable.name.text.as_str()));
        }
    }
    start..end
}

impl Edit {
    /// How large a change it is. Two blocks are less than one with the same statements.
    fn size(&self, outline: &Outline) -> usize {
        let statements = match self {
            Self::Atomic(block) => block.statements(outline),
            Self::Swap(_) => return 4,
            Self::Rendezvous { .. } => return 12,
        };
        let all =
            || descendants(statements).filter(|it| !matches!(it.kind, StatementKind::Block(..)));
        // A block that hides a value or a check from the others may only hide the symptom.
        let simple = all().filter(|it| it.bodies().is_empty());
        let writes: usize = simple.map(|it| outline.shared(from_ref(it)).writes.len()).sum();
        let hides = writes > outline.shared(statements).writes.len() || all().any(is_assertion);
        2 * all().count() - 1 + 4 * usize::from(hides)
    }

    /// Whether the model gains runs by it, where other edits only take runs away.
    pub fn adds_runs(&self, outline: &Outline) -> bool {
        match self {
            Self::Atomic(block) => {
                matches!(block.statements(outline)[0].kind, StatementKind::Declare(_))
            }
            Self::Swap(_) => true,
            Self::Rendezvous { .. } => false,
        }
    }
}

/// Edits that may be a repair. The smallest sorts first.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Candidate {
    pub size: usize,
    /// Sorted, and no two blocks overlap.
    pub edits: Vec<Edit>,
}

impl Candidate {
    pub fn has(&self, edit: &Edit) -> bool {
        self.edits.iter().any(|own| match (own, edit) {
            (Edit::Atomic(own), Edit::Atomic(block)) => own.contains(block),
            _ => own == edit,
        })
    }

    pub fn with(&self, mut edit: Edit, outline: &Outline) -> Self {
        let mut edits = self.edits.clone();
        edits.retain(|own| match (own, &mut edit) {
            (Edit::Atomic(own), Edit::Atomic(block)) if own.overlaps(block) => {
                *block = block.union(*own, outline);
                false
            }
            _ => true,
        });
        edits.push(edit);
        edits.sort();
        Self { size: edits.iter().map(|edit| edit.size(outline)).sum(), edits }
    }
}
