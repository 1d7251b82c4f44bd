//! How operators are spelled and how tightly they bind.

use std::sync::LazyLock;

use hashbrown::HashSet;

use super::{Binary, Probe, Unary};

/// Those of code, then those of formulas.
const BINARY: [(&str, Binary); 31] = [
    ("+", Binary::Add),
    ("-", Binary::Subtract),
    ("*", Binary::Multiply),
    ("/", Binary::Divide),
    ("%", Binary::Remainder),
    ("<<", Binary::ShiftLeft),
    (">>", Binary::ShiftRight),
    ("&", Binary::BitAnd),
    ("^", Binary::BitXor),
    ("|", Binary::BitOr),
    ("<", Binary::Less),
    ("<=", Binary::AtMost),
    (">", Binary::Greater),
    (">=", Binary::AtLeast),
    ("==", Binary::Equal),
    ("!=", Binary::Unequal),
    ("&&", Binary::And),
    ("||", Binary::Or),
    ("/\\", Binary::And),
    ("\\/", Binary::Or),
    ("->", Binary::Implies),
    ("implies", Binary::Implies),
    ("<->", Binary::Equivalent),
    ("equivalent", Binary::Equivalent),
    ("U", Binary::Until),
    ("until", Binary::Until),
    ("stronguntil", Binary::Until),
    ("W", Binary::WeakUntil),
    ("weakuntil", Binary::WeakUntil),
    ("V", Binary::Release),
    ("release", Binary::Release),
];
const BINARY_IN_CODE: usize = 18;

const UNARY: [(&str, Unary); 9] = [
    ("!", Unary::Not),
    ("-", Unary::Negate),
    ("~", Unary::Complement),
    ("[]", Unary::Always),
    ("always", Unary::Always),
    ("<>", Unary::Eventually),
    ("eventually", Unary::Eventually),
    ("X", Unary::Next),
    ("next", Unary::Next),
];

const PROBES: [(&str, Probe); 5] = [
    ("len", Probe::Len),
    ("empty", Probe::Empty),
    ("nempty", Probe::NotEmpty),
    ("full", Probe::Full),
    ("nfull", Probe::NotFull),
];

fn meaning<T: Copy>(table: &[(&str, T)], text: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == text).map(|entry| entry.1)
}

fn spelling<T: PartialEq>(table: &[(&'static str, T)], meaning: T) -> &'static str {
    table.iter().find(|entry| entry.1 == meaning).map_or("", |entry| entry.0)
}

impl Binary {
    pub(super) fn of_code(text: &str) -> Option<Self> {
        meaning(&BINARY[..BINARY_IN_CODE], text)
    }

    pub(super) fn of_formula(text: &str) -> Option<Self> {
        meaning(&BINARY, text)
    }

    pub fn text(self) -> &'static str {
        spelling(&BINARY, self)
    }

    /// The higher, the tighter. All group to the left, as in SPIN.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Implies | Self::Equivalent => 1,
            Self::Or => 2,
            Self::And => 3,
            Self::Until | Self::WeakUntil | Self::Release => 4,
            Self::BitOr => 5,
            Self::BitXor => 6,
            Self::BitAnd => 7,
            Self::Equal | Self::Unequal => 8,
            Self::Less | Self::AtMost | Self::Greater | Self::AtLeast => 9,
            Self::ShiftLeft | Self::ShiftRight => 10,
            Self::Add | Self::Subtract => 11,
            Self::Multiply | Self::Divide | Self::Remainder => 12,
        }
    }
}

impl Unary {
    pub(super) fn of(text: &str) -> Option<Self> {
        meaning(&UNARY, text)
    }

    pub fn text(self) -> &'static str {
        spelling(&UNARY, self)
    }

    pub fn is_temporal(self) -> bool {
        matches!(self, Self::Always | Self::Eventually | Self::Next)
    }
}

impl Probe {
    pub(super) fn of(text: &str) -> Option<Self> {
        meaning(&PROBES, text)
    }

    pub fn text(self) -> &'static str {
        spelling(&PROBES, self)
    }
}

/// The words that cannot be names.
const KEYWORDS: &str = "D_proctype active assert atomic bit bool break byte c_code c_decl c_expr \
    c_state c_track chan d_step do else empty enabled eval false fi for full \
    get_priority goto hidden if init inline int len local ltl mtype nempty \
    never nfull notrace np_ od of pc_value pid printf printm priority proctype \
    provided return run select set_priority short show skip timeout trace true \
    typedef unless unsigned xr xs";

pub fn is_keyword(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| KEYWORDS.split(' ').collect());
    WORDS.contains(word)
}
