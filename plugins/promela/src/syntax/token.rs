//! Text to tokens, as both the C preprocessor and SPIN see them.

use super::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Character,
    String,
    /// An operator, or any other character.
    Mark,
    /// The start of a comment that never ends.
    OpenComment,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Where it takes effect.
    pub span: Span,
    /// Where its characters are, which differs from `span` once it has been substituted.
    pub spelled: Span,
    pub gap: Gap,
    /// The name of a macro that was met inside its own expansion, which never expands.
    pub spent: bool,
}

/// What parts a token from the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    Space,
    /// A line break after a backslash or in a comment: it can end a statement, but not a directive.
    SoftBreak,
    Break,
}

impl<'a> Token<'a> {
    /// Makes `tokens` stand for the text at `span`, where they replace what came after `gap`.
    pub fn substitute(tokens: &mut [Token<'a>], span: Span, gap: Gap) {
        // A semicolon at the end of a macro is no part of its last statement.
        let last = tokens.iter().rposition(|token| token.text != ";").unwrap_or(0);
        for (index, token) in tokens.iter_mut().enumerate() {
            let (opens, closes) = (span.opens && index == 0, span.closes && index >= last);
            token.span = Span { opens, closes, ..span };
            token.gap = if index == 0 { gap } else { token.gap.min(Gap::Space) };
        }
    }

    /// The value of a character constant.
    pub fn character(&self) -> i32 {
        let mut characters = self.text.chars().skip(1);
        let value = match (characters.next(), characters.next()) {
            (Some('\\'), Some('n')) => '\n',
            (Some('\\'), Some('r')) => '\r',
            (Some('\\'), Some('t')) => '\t',
            (Some('\\'), Some('f')) => '\x0c',
            (Some('\\'), other) | (other, _) => other.unwrap_or_default(),
        };
        value as i32
    }

    pub fn describe(&self) -> String {
        match self.kind {
            Kind::End => "the end of the text".into(),
            _ => format!("`{}`", self.text.escape_debug()),
        }
    }
}

const LONG_MARKS: [&str; 22] = [
    "...", "<->", "::", "->", "--", "++", "<<", ">>", "<=", ">=", "==", "!=", "!!", "??", "&&",
    "||", "..", "##", "[]", "<>", "/\\", "\\/",
];

/// All the tokens of a text, the last of which is its end.
pub fn tokens(text: &str, file: u16) -> Vec<Token<'_>> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let (mut at, mut gap) = (0, Gap::Break);
    loop {
        let rest = &text[at..];
        if let Some((length, blank)) = blank(rest) {
            (at, gap) = (at + length, gap.max(blank));
            continue;
        }
        let (kind, length) = token(rest);
        let (start, end) = (at as u32, (at + length) as u32);
        let span = Span { file, start, end, opens: true, closes: true };
        tokens.push(Token { kind, text: &rest[..length], span, spelled: span, gap, spent: false });
        if kind == Kind::End {
            return tokens;
        }
        (at, gap) = (at + length, Gap::None);
    }
}

/// The length of the white space or the comment that a text starts with.
fn blank(text: &str) -> Option<(usize, Gap)> {
    match text.as_bytes() {
        [b'\n' | b'\r', ..] => Some((1, Gap::Break)),
        [b' ' | b'\t' | b'\x0b' | b'\x0c', ..] => Some((1, Gap::Space)),
        [b'\\', ..] => Some((continuation(text)?, Gap::SoftBreak)),
        [b'/', b'*', ..] => {
            let length = text[2..].find("*/")? + 4;
            Some((length, if text[..length].contains('\n') { Gap::SoftBreak } else { Gap::Space }))
        }
        [b'/', b'/', ..] => Some((until(text, &[]).unwrap_or_else(|end| end), Gap::Space)),
        _ => None,
    }
}

/// The length of the backslash and line break that a text starts with.
fn continuation(text: &str) -> Option<usize> {
    let rest = text.strip_prefix('\\')?.trim_start_matches([' ', '\t']);
    let rest = ["\r\n", "\n", "\r"].iter().find_map(|end| rest.strip_prefix(end))?;
    Some(text.len() - rest.len())
}

/// The length of a text up to and with its closing quote, or else up to the end of its line.
fn until(text: &str, quotes: &[u8]) -> Result<usize, usize> {
    let mut at = 1;
    loop {
        at += match text.as_bytes().get(at) {
            None | Some(b'\n' | b'\r') => return Err(at.min(text.len())),
            Some(byte) if quotes.contains(byte) => return Ok(at + 1),
            Some(b'\\') => continuation(&text[at..]).unwrap_or(2),
            Some(_) => 1,
        };
    }
}

fn token(text: &str) -> (Kind, usize) {
    let word = || text.bytes().take_while(|&b| b.is_ascii_alphanumeric() || b == b'_').count();
    match text.as_bytes() {
        [] => (Kind::End, 0),
        [b'0'..=b'9', ..] => (Kind::Number, word()),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Kind::Word, word()),
        [b'\'', b'\\', 0..=127, b'\'', ..] => (Kind::Character, 4),
        [b'\'', 0..=127, b'\'', ..] => (Kind::Character, 3),
        [b'"', ..] => until(text, b"\"").map_or((Kind::Mark, 1), |length| (Kind::String, length)),
        [b'/', b'*', ..] => (Kind::OpenComment, text.len()),
        [b'/', b'\\', ..] if continuation(&text[1..]).is_some() => (Kind::Mark, 1),
        _ => match LONG_MARKS.iter().find(|&mark| text.starts_with(mark)) {
            Some(mark) => (Kind::Mark, mark.len()),
            None => (Kind::Mark, text.ceil_char_boundary(1)),
        },
    }
}
