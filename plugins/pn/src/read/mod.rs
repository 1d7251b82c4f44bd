//! The readers. Each fills a [`draft::Draft`], which makes the net.

mod draft;
mod lola;
mod names;
mod pnml;
mod priorities;
mod scanner;
mod tina;

use encoding_rs::UTF_8;
use mutrig_input::{Result, Source};
use mutrig_sdk::File;
use mutrig_sdk::views::net::Net;

use crate::Format;

/// Reads a net in any of the formats.
pub fn read(file: &File) -> Result<Net> {
    let decode = |encoding| Source::decode(&file.name, &file.bytes, encoding);
    match Format::of(file) {
        Format::Pnml => pnml::read(&decode(pnml::declared_encoding(file)?)?),
        Format::Tina => tina::read(&decode(UTF_8)?),
        Format::Lola => lola::read(&decode(UTF_8)?),
    }
}
