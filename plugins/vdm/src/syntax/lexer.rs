use std::ops::Range;

use mutrig_input::{Diagnostic, Result, Snippet};

/// Longer symbols come before those that they begin with.
const SYMBOLS: &[&str] = &[
    "<=>", "...", "|->", "<-:", ":->", "=>", "<=", ">=", "<>", "==", "->", "+>", ":=", "::", "<:",
    ":>", "..", "++", "**", "<", ">", "=", "+", "-", "*", "(", ")", "{", "}", "[", "]", ",", ";",
    ":", ".", "&", "|", "^", "\\",
];

/// Those of C that mean one thing only. A `--` is mostly a comment.
const C_SYMBOLS: &[&str] = &["!=", "&&", "||", "+=", "-=", "*=", "%=", "--", "!", "%"];

/// VDM-SL's other words, such as `len` and `end`, are keywords only where no name would fit.
const KEYWORDS: &[&str] = &[
    "abs", "and", "div", "else", "elseif", "false", "if", "in", "mod", "not", "or", "rem", "set",
    "then", "true",
];

/// What else people bring from other languages, and what to write for it.
const FOREIGN: &[(&str, &str)] = &[
    ("/=", "`<>` to compare, or `x := x div 2` to divide"),
    ("=<", "`<=`"),
    ("->", "`=>` for an implication, or `.` before a field"),
    ("..", "`,...,`"),
    ("<<", "`x * 2 ** n`"),
    (">>", "`x div 2 ** n`"),
    ("++", "`x++` as a statement of its own"),
    ("--", "`x--` as a statement of its own"),
    ("&", "`and`, or `x div 4 mod 2 = 1` to test the bit 4"),
    ("|", "`or`, or a `bool` for each bit"),
    ("?", "`if c then a else b`"),
    ("/", "`div`"),
    ("≥", "`>=`"),
    ("≤", "`<=`"),
    ("≠", "`<>`"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Number(i128),
    Name(String),
    Quote(String),
    /// A keyword or a symbol.
    Fixed(&'static str),
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

/// The name as an expression must write it.
pub fn quote(name: &str) -> String {
    let bare = name.starts_with(starts_name) && word_length(name) == name.len();
    if bare && !KEYWORDS.contains(&name) {
        return name.into();
    }
    format!("\"{}\"", name.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
}

/// The last token is always [`Kind::End`].
pub fn tokens(snippet: &Snippet) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut end = 0;
    loop {
        let rest = &snippet.text[end..];
        let operand = |it: &Token| matches!(it.kind, Kind::Name(_) | Kind::Fixed(")"));
        let decrement = decrement(rest).filter(|_| tokens.last().is_some_and(operand));
        let start = snippet.text.len() - decrement.unwrap_or_else(|| skip_blanks(rest)).len();
        if start == snippet.text.len() {
            tokens.push(Token { kind: Kind::End, span: end..end });
            return Ok(tokens);
        }
        let (kind, length) = token(snippet, start)?;
        end = start + length;
        tokens.push(Token { kind, span: start..end });
    }
}

/// The text from its `--` on, if that ends a statement and so begins no comment.
fn decrement(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(' ');
    let after = text.strip_prefix("--")?.trim_start_matches(' ');
    after.chars().next().is_none_or(|it| ";)}\r\n".contains(it)).then_some(text)
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        if !text.starts_with("--") {
            return text;
        }
        text = text.split_once('\n').map_or("", |(_, rest)| rest);
    }
}

fn token(snippet: &Snippet, start: usize) -> Result<(Kind, usize)> {
    let rest = &snippet.text[start..];
    if rest.starts_with(['"', '`']) {
        return quoted_name(snippet, start).map(|(name, length)| (Kind::Name(name), length));
    }
    let word = &rest[..word_length(rest)];
    if word.starts_with(starts_name) {
        let keyword = KEYWORDS.iter().find(|keyword| **keyword == word);
        return Ok((keyword.map_or(Kind::Name(word.into()), |it| Kind::Fixed(it)), word.len()));
    }
    if word.starts_with(|first: char| first.is_ascii_digit()) {
        let number = match word.strip_prefix("0x").or(word.strip_prefix("0X")) {
            Some(digits) => u64::from_str_radix(digits, 16),
            None => word.parse(),
        };
        return number.map(|number| (Kind::Number(number.into()), word.len())).map_err(|_| {
            snippet
                .error_at(start, format!("`{word}` is not a whole number of at most 64 bits"))
                .help(format!("if it is a name, write {}", quote(word)))
        });
    }

    if let Some(quote) = quote_literal(snippet, start) {
        return Ok(quote);
    }
    if rest.starts_with('=') && quote_literal(snippet, start + 1).is_some() {
        return Ok((Kind::Fixed("="), 1));
    }

    let symbol = C_SYMBOLS.iter().chain(SYMBOLS).find(|symbol| rest.starts_with(**symbol));
    let foreign = FOREIGN.iter().find(|(foreign, _)| rest.starts_with(foreign));
    match (symbol, foreign) {
        (_, Some(foreign)) if symbol.is_none_or(|it| it.len() < foreign.0.len()) => {
            Err(refuse(snippet, start, foreign))
        }
        (Some(symbol), _) => Ok((Kind::Fixed(symbol), symbol.len())),
        _ => {
            let character = &rest[..rest.ceil_char_boundary(1)];
            let error = snippet.error_at(start, format!("unexpected character `{character}`"));
            Err(error.help("put a name that contains it in double quotes"))
        }
    }
}

/// The error for a symbol that is out of place, if it looks like another language's operator.
pub fn foreign(snippet: &Snippet, symbol: &Range<usize>) -> Option<Diagnostic> {
    let found = FOREIGN.iter().find(|(foreign, _)| *foreign == &snippet.text[symbol.clone()]);
    found.map(|found| refuse(snippet, symbol.start, found))
}

fn refuse(snippet: &Snippet, start: usize, (foreign, native): &(&str, &str)) -> Diagnostic {
    let error = snippet.error_at(start, format!("`{foreign}` is not an operator here"));
    error.help(format!("write {native}"))
}

/// `<Idle>` or `<"door open">`
fn quote_literal(snippet: &Snippet, start: usize) -> Option<(Kind, usize)> {
    let rest = snippet.text[start..].strip_prefix('<')?;
    let (name, length) = match rest.starts_with(starts_name) {
        true => (rest[..word_length(rest)].into(), word_length(rest)),
        false if rest.starts_with(['"', '`']) => quoted_name(snippet, start + 1).ok()?,
        false => return None,
    };
    rest[length..].starts_with('>').then_some((Kind::Quote(name), length + 2))
}

fn starts_name(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

fn continues_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\'' | '\u{300}'..='\u{36f}')
}

/// A dot belongs to a word if more of the word follows, as in `idle.0`.
fn word_length(text: &str) -> usize {
    let ends_word = |&(at, character): &(usize, char)| match character {
        '.' => !text[at + 1..].starts_with(continues_name),
        _ => !continues_name(character),
    };
    text.char_indices().find(ends_word).map_or(text.len(), |(at, _)| at)
}

/// Double quotes know escapes, and backquotes take everything as it stands.
fn quoted_name(snippet: &Snippet, start: usize) -> Result<(String, usize)> {
    let mut characters = snippet.text[start..].char_indices();
    let closer = characters.next().map(|(_, opener)| opener);
    let mut name = String::new();
    while let Some((at, character)) = characters.next() {
        match character {
            _ if Some(character) == closer => return Ok((name, at + 1)),
            '\\' if closer == Some('"') => name.push(match characters.next() {
                Some((_, 'n')) => '\n',
                Some((_, 'r')) => '\r',
                Some((_, 't')) => '\t',
                Some((_, plain @ ('\\' | '"'))) => plain,
                _ => {
                    let error = snippet.error_at(start + at, "unknown escape in a quoted name");
                    return Err(error.help(r"write `\\` for a backslash"));
                }
            }),
            _ => name.push(character),
        }
    }
    Err(snippet.error_at(start, "this quote is never closed"))
}
