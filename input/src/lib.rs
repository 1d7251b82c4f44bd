//! Users' files: their text, positions in them, TOML tables, and errors that point into them.

mod diagnostic;
mod files;
mod names;
mod source;
mod table;
pub mod xml;

pub use diagnostic::{Diagnostic, Position, Snippet};
pub use files::{
    FileRead, MAX_FILE_BYTES, UPLOAD_VARIABLE, files_read, forget_files_read, read_file,
};
pub use names::{composed, nearest};
pub use source::Source;
pub use table::{Data, Item, Table};

/// The result of reading something that a user wrote.
pub type Result<T> = std::result::Result<T, Diagnostic>;
