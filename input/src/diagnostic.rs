use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A place in a file. Lines and columns count from 1, and 0 means the file as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// A path, or the command-line option that held the text.
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub fn whole(file: impl fmt::Display) -> Self {
        Self { file: file.to_string().into(), line: 0, column: 0 }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { at: self.clone(), message: message.into(), help: None }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}", self.file),
            line => write!(f, "{}:{line}:{}", self.file, self.column),
        }
    }
}

/// Bad input: where it is, what is wrong, and what the user can do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{at}: {message}{}", help.as_ref().map(|help| format!("; {help}")).unwrap_or_default())]
pub struct Diagnostic {
    pub at: Position,
    pub message: String,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers the candidate nearest to a name that was not found, if one is near.
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match crate::nearest(name, candidates) {
            Some(nearest) => self.help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }
}

/// Text from a file or an option that is parsed later, such as an expression or a name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snippet {
    pub text: String,
    /// Where the first character stands.
    pub at: Position,
}

impl Snippet {
    /// Text given on the command line, or made up in a test.
    pub fn new(origin: &str, text: impl Into<String>) -> Self {
        Self { text: text.into(), at: Position { file: origin.into(), line: 1, column: 1 } }
    }

    /// For text whose words are names. See [`crate::composed`].
    pub fn composed(self) -> Self {
        Self { text: crate::composed(&self.text).into(), ..self }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.at.error(message)
    }

    /// An error at a byte offset into the text.
    pub fn error_at(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        let mut at = self.at.clone();
        for character in self.text[..self.text.floor_char_boundary(offset)].chars() {
            if character == '\n' {
                at.line += 1;
                at.column = 0;
            }
            at.column += 1;
        }
        at.error(message)
    }
}
