//! Finds where an atom ends, knowing no more of its language than brackets, quotes and words.

use super::Connective::{self, *};

/// An operator between two formulas.
#[derive(Clone, Copy)]
pub struct Infix {
    pub spelling: &'static str,
    pub connective: Connective,
    /// The higher, the tighter it binds.
    pub level: u8,
}

/// SPIN's levels. `=>` and `<=>` are VDM's, which would otherwise bind tighter than `and`.
const INFIXES: [(Connective, u8, &[&str]); 8] = [
    (Equivalent, 0, &["<=>"]),
    (Equivalent, 1, &["<->", "equivalent"]),
    (Implies, 1, &["->", "=>", "implies"]),
    (Or, 2, &["||", "\\/", "or"]),
    (And, 3, &["&&", "/\\", "and"]),
    (Until, 4, &["U", "until", "stronguntil"]),
    (WeakUntil, 4, &["W", "weakuntil"]),
    (Release, 4, &["V", "release"]),
];

/// These reach to the closing bracket in VDM, and so does an atom that holds one.
const BINDERS: [&str; 7] = ["forall", "exists", "exists1", "iota", "let", "if", "cases"];

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The whole word, or else the one character, that the text begins with.
pub fn token(text: &str) -> &str {
    match text.find(|character| !is_word(character)) {
        Some(0) => &text[..text.ceil_char_boundary(1)],
        Some(end) => &text[..end],
        None => text,
    }
}

pub fn begins(text: &str, spelling: &str) -> bool {
    if spelling.starts_with(is_word) { token(text) == spelling } else { text.starts_with(spelling) }
}

pub fn infix(text: &str) -> Option<Infix> {
    INFIXES.iter().find_map(|&(connective, level, spellings)| {
        let spelling = spellings.iter().find(|spelling| begins(text, spelling))?;
        Some(Infix { spelling, connective, level })
    })
}

/// The length of the token, string or bracketed group that the text begins with. `None` if it is
/// never closed.
pub fn group(text: &str) -> Option<usize> {
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        let token = token(&text[at..]);
        at += token.len();
        match token {
            "" => return None,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            "\"" | "'" | "`" => at += quoted(&text[at..], token)?,
            _ if token.starts_with(is_word) => {
                at += text[at..].bytes().take_while(|&byte| byte == b'\'').count()
            }
            _ => {}
        }
        if depth == 0 {
            return Some(at);
        }
    }
}

/// The length up to and with the closing quote.
fn quoted(text: &str, quote: &str) -> Option<usize> {
    let mut escaped = false;
    let closing = text.bytes().position(|byte| {
        let closes = !escaped && [byte] == quote.as_bytes();
        escaped = !escaped && byte == b'\\';
        closes
    });
    closing.map(|at| at + 1)
}

pub struct Atom {
    pub length: usize,
    /// Whether it has an operator outside its brackets.
    pub compound: bool,
}

/// The atom that the text begins with, or else the offset of something that is never closed.
pub fn atom(text: &str) -> Result<Atom, usize> {
    let mut atom = Atom { length: 0, compound: false };
    let (mut after_operand, mut bound) = (false, false);
    loop {
        let rest = text[atom.length..].trim_start();
        let (at, token) = (text.len() - rest.len(), token(rest));
        // Where an operand is due, `U` is a name.
        let ends =
            !bound && (after_operand || !token.starts_with(is_word)) && infix(rest).is_some();
        if ends || matches!(token, "" | ")" | "]" | "}") {
            return Ok(atom);
        }
        atom.length = at + group(rest).ok_or(at)?;
        let next = text[atom.length..].trim_start();
        bound |= BINDERS.contains(&token) && begins_formula(next);
        atom.compound |= "=<>+-*/%&|^".contains(token);
        // The `>` that closes a VDM quote such as `<Idle>` follows its word at once.
        let quote = token == ">" && text[..at].trim_end_matches(is_word).ends_with('<');
        after_operand = quote || token.starts_with(is_word) || "([{\"'`".contains(token);
    }
}

/// Whether a word before this text can be an operator on it, and so is not a name.
pub fn begins_formula(text: &str) -> bool {
    let opens = ["(", "[]", "<>", "!", "\"", "`"].iter().any(|opening| text.starts_with(opening));
    (opens && !text.starts_with("!=")) || (text.starts_with(is_word) && infix(text).is_none())
}
