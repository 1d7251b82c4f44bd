//! The C preprocessor, which SPIN runs on every model.

mod condition;
mod macros;

use std::path::Path;

use hashbrown::HashMap;
use mutrig_input::Result;
use typed_arena::Arena;

use self::macros::Macro;
use super::token::{Gap, Kind, Token, tokens};
use super::{Files, MAX_NESTING, Span, TokenBudget};

pub struct Preprocessor<'a> {
    pub files: Files,
    pub budget: TokenBudget,
    /// The text so far, with each `#include` replaced by its file.
    pub joined: String,
    texts: &'a Arena<String>,
    macros: HashMap<&'a str, Macro<'a>>,
    /// The files and arguments that are being expanded.
    depth: usize,
}

/// An `#if` whose `#endif` is yet to come.
struct Conditional {
    at: Span,
    reading: bool,
    /// No later branch is read: one has been, or the whole `#if` is skipped.
    decided: bool,
    after_else: bool,
}

impl<'a> Preprocessor<'a> {
    pub fn new(files: Files, texts: &'a Arena<String>) -> Self {
        let (budget, joined, macros) = Default::default();
        Self { files, budget, joined, texts, macros, depth: 0 }
    }

    /// The tokens of a file, with the macros that earlier files have defined.
    pub fn run(&mut self, file: u16) -> Result<Vec<Token<'a>>> {
        let text: &str = self.texts.alloc(self.files.source(file).text().to_owned());
        let written = tokens(text, file);
        self.budget.spend(written.len() + text.len() / 32, &self.files, written[0].span)?;
        if let Some(comment) = written.iter().find(|token| token.kind == Kind::OpenComment) {
            return Err(self.files.error(comment.span, "the comment has no `*/`"));
        }
        let (mut output, mut pending) = (Vec::with_capacity(written.len()), Vec::new());
        let mut conditionals: Vec<Conditional> = Vec::new();
        let mut joined = 0;
        let (lines, end) = written.split_at(written.len() - 1);
        for line in lines.chunk_by(|_, next| next.gap != Gap::Break) {
            let reading = conditionals.last().is_none_or(|conditional| conditional.reading);
            let [hash @ Token { text: "#", .. }, directive @ ..] = line else {
                pending.extend(line.iter().filter(|_| reading));
                continue;
            };
            let [name, rest @ ..] = directive else { continue };
            let at = hash.span.to(line[line.len() - 1].span);
            // These may stand among the arguments of a macro, so they leave its call pending.
            if let "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" = name.text {
                self.conditional(at, name, rest, &mut conditionals)?;
                continue;
            } else if !reading {
                continue;
            }
            output.extend(self.expand(std::mem::take(&mut pending))?);
            match name.text {
                "define" => self.define(name, rest)?,
                "undef" => drop(self.macros.remove(self.macro_name(name, rest)?)),
                "include" => {
                    self.joined += &text[joined..at.start as usize];
                    output.extend(self.include(at, rest)?);
                    self.joined.push('\n');
                    joined = at.end as usize;
                }
                "error" => return Err(self.files.error(at, self.files.text(at))),
                "line" | "pragma" | "warning" => {}
                _ if name.kind == Kind::Number => {}
                _ => {
                    return Err(self
                        .files
                        .error(at, format!("unknown directive {}", name.describe())));
                }
            }
        }
        if let Some(conditional) = conditionals.last() {
            return Err(self.files.error(conditional.at, "this `#if` has no `#endif`"));
        }
        output.extend(self.expand(pending)?);
        output.extend(end);
        self.joined += &text[joined..];
        Ok(output)
    }

    fn conditional(
        &mut self,
        at: Span,
        name: &Token,
        rest: &[Token<'a>],
        conditionals: &mut Vec<Conditional>,
    ) -> Result<()> {
        let reading = conditionals.last().is_none_or(|conditional| conditional.reading);
        match name.text {
            "if" | "ifdef" | "ifndef" => {
                let holds = reading && self.holds(name, rest)?;
                let decided = holds || !reading;
                conditionals.push(Conditional { at, reading: holds, decided, after_else: false });
            }
            "elif" | "else" => {
                let Some(open) = conditionals.last_mut().filter(|open| !open.after_else) else {
                    return Err(self
                        .files
                        .error(at, format!("this `#{}` has no `#if`", name.text)));
                };
                open.after_else = name.text == "else";
                open.reading = !open.decided && (open.after_else || self.holds(name, rest)?);
                open.decided |= open.reading;
            }
            _ => {
                let open = conditionals.pop();
                open.ok_or_else(|| self.files.error(at, "this `#endif` has no `#if`"))?;
            }
        }
        Ok(())
    }

    fn macro_name(&self, directive: &Token, rest: &[Token<'a>]) -> Result<&'a str> {
        let name = rest.first().filter(|name| name.kind == Kind::Word).map(|name| name.text);
        name.ok_or_else(|| self.files.error(directive.span, "expected the name of a macro"))
    }

    fn include(&mut self, at: Span, rest: &[Token<'a>]) -> Result<Vec<Token<'a>>> {
        let [Token { kind: Kind::String, text, .. }] = self.expand(rest.to_vec())?[..] else {
            return Err(self.files.error(at, "expected `#include \"file\"`"));
        };
        let includer = Path::new(self.files.source(at.file).name());
        let path = includer.with_file_name(text.trim_matches('"'));
        let file = self.files.include(at, &path)?;
        let mut tokens = self.nested(at, |this| this.run(file))?;
        tokens.pop();
        Ok(tokens)
    }

    fn nested<T>(&mut self, at: Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            let message = format!("files or macros are nested more than {MAX_NESTING} deep");
            return Err(self.files.error(at, message));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }
}
