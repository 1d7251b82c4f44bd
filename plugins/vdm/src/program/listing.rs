//! All the code of one model, as text.

use std::ops::Range;

use mutrig_input::Snippet;

use crate::Type;

/// What a plugin gathers from a model's file.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub declarations: Vec<Declarations>,
    /// Names that code can read and the plugin gives values to, such as places or states. A
    /// declaration hides one, and of two that are equal the first counts.
    pub supplied: Vec<(String, Type)>,
    pub rules: Vec<RuleText>,
}

/// Types, constants, functions, variables and invariants.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    /// With a name, the text is the rest of one variable's declaration, such as `nat := 0`.
    pub variable: Option<String>,
    pub text: Snippet,
}

/// The code of a transition, or of a state's entry or exit. Each part may be blank.
#[derive(Clone, Debug, Default)]
pub struct RuleText {
    /// What a mutant's description calls it. It is unique, and gives no position.
    pub name: String,
    /// Such as `coin: nat, forced: bool`.
    pub parameters: Snippet,
    pub guard: Snippet,
    /// Statements. A call, such as `beep` or `sent(len: n + 1)`, is an output.
    pub action: Snippet,
}

/// One text of a [`Listing`], by its index there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Declarations(usize),
    Guard(usize),
    Action(usize),
}

/// New text for some bytes of a piece.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rewrite {
    pub piece: Piece,
    pub range: Range<usize>,
    pub text: String,
}

impl Listing {
    pub fn piece(&self, piece: Piece) -> &Snippet {
        match piece {
            Piece::Declarations(index) => &self.declarations[index].text,
            Piece::Guard(rule) => &self.rules[rule].guard,
            Piece::Action(rule) => &self.rules[rule].action,
        }
    }

    pub fn piece_mut(&mut self, piece: Piece) -> &mut Snippet {
        match piece {
            Piece::Declarations(index) => &mut self.declarations[index].text,
            Piece::Guard(rule) => &mut self.rules[rule].guard,
            Piece::Action(rule) => &mut self.rules[rule].action,
        }
    }

    /// The whole text of the piece, once it is rewritten.
    pub fn rewritten(&self, rewrite: &Rewrite) -> String {
        let mut text = self.piece(rewrite.piece).text.clone();
        text.replace_range(rewrite.range.clone(), &rewrite.text);
        text
    }
}

impl RuleText {
    /// Whether the code is the same, wherever it stands.
    pub(crate) fn reads_like(&self, other: &Self) -> bool {
        self.parameters.text == other.parameters.text
            && self.guard.text == other.guard.text
            && self.action.text == other.action.text
    }
}
