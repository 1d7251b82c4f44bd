use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use crate::{Diagnostic, Position, Result, read_file};

/// The text of a file, which turns byte offsets into positions.
#[derive(Clone, Debug)]
pub struct Source {
    name: Arc<str>,
    text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(name: &str, text: impl Into<String>) -> Self {
        let text = text.into();
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
        Self { name: name.into(), line_starts: line_starts.collect(), text }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(&path.display().to_string(), &read_file(path)?, UTF_8)
    }

    /// Decodes bytes as `encoding`, or as their byte order mark says.
    pub fn decode(name: &str, bytes: &[u8], encoding: &'static Encoding) -> Result<Self> {
        let (text, encoding, malformed) = encoding.decode(bytes);
        let source = Self::new(name, text);
        if malformed {
            let offset = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let message = format!("the text is not valid {}", encoding.name());
            return Err(source.error(offset, message).help("save the file as UTF-8"));
        }
        Ok(source)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text of a line, counting from 1.
    pub fn line(&self, line: u32) -> Option<&str> {
        let start = *self.line_starts.get((line as usize).checked_sub(1)?)?;
        self.text[start..].lines().next()
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = self.text[self.line_starts[line - 1]..offset].chars().count() + 1;
        Position { file: self.name.clone(), line: line as u32, column: column as u32 }
    }

    pub fn offset(&self, at: &Position) -> usize {
        let start = self.line_starts.get(at.line.saturating_sub(1) as usize).copied().unwrap_or(0);
        let before = self.text[start..].chars().take(at.column.saturating_sub(1) as usize);
        start + before.map(char::len_utf8).sum::<usize>()
    }

    pub fn error(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        self.position(offset).error(message)
    }
}
