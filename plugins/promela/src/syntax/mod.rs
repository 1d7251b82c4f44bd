//! From the text of a model to its syntax tree: tokens, the C preprocessor, then the parser.

mod ast;
mod display;
mod files;
mod parse;
mod preprocess;
mod spelling;
mod token;
mod walk;

use std::path::Path;

pub use ast::*;
pub use files::{Files, Span};
use mutrig_input::{Result, Snippet, Source};
use mutrig_sdk::File;
use typed_arena::Arena;
pub use walk::{descendants, extent, pieces};

use self::parse::Parser;
use self::preprocess::Preprocessor;

/// How deep files, macros, blocks and expressions may be nested.
const MAX_NESTING: usize = 200;

/// How many tokens a model may have, with its macros and inlines expanded.
const MAX_TOKENS: usize = 2_000_000;

impl Program {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(files::read(path)?)
    }

    pub fn load(file: &File) -> Result<Self> {
        Self::parse(files::decode(&file.name, &file.bytes)?)
    }

    /// The name of `source` is the path that an `#include` starts from.
    pub fn parse(source: Source) -> Result<Self> {
        Self::of(Files::new(source))
    }

    /// The model with another text in its own file.
    pub fn edited(&self, text: &str) -> Result<Self> {
        Self::of(self.files.with_main(text))
    }

    fn of(files: Files) -> Result<Self> {
        let texts = Arena::new();
        let mut preprocessor = Preprocessor::new(files, &texts);
        let tokens = preprocessor.run(0)?;
        let Preprocessor { files, budget, joined, .. } = preprocessor;
        let joined = (joined != files.source(0).text()).then_some(joined);
        Ok(Self { units: Parser::new(&files, budget, tokens).units()?, files, joined })
    }

    /// Reads a formula or an expression as if it stood at the end of the model, macros and all.
    pub fn formula(&mut self, snippet: &Snippet) -> Result<Expr> {
        let (texts, file) = (Arena::new(), self.files.add_snippet(snippet)?);
        let mut preprocessor = Preprocessor::new(self.files.clone(), &texts);
        preprocessor.run(0)?;
        let tokens = preprocessor.run(file)?;
        let proctypes = self.processes().map(|process| process.name.text.as_str());
        Parser::new(&preprocessor.files, preprocessor.budget, tokens).lone_formula(proctypes)
    }
}

/// Counts the tokens that have been made, since a few lines of macros can stand for billions.
#[derive(Clone, Copy, Default)]
struct TokenBudget(usize);

impl TokenBudget {
    fn spend(&mut self, tokens: usize, files: &Files, at: Span) -> Result<()> {
        self.0 += tokens;
        if self.0 > MAX_TOKENS {
            return Err(files.error(at, format!("the model expands to over {MAX_TOKENS} tokens")));
        }
        Ok(())
    }
}
