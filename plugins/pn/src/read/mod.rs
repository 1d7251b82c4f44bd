//! The readers. Each fills a [`draft::Draft`], which makes the net.

mod draft;
mod lola;
mod names;
mod pnml;
mod priorities;
mod scanner;
mod tina;

use encoding_rs::UTF_8;
use mutrig_input::{Result, Source, xml};
use mutrig_sdk::File;
use mutrig_sdk::views::net::Net;

use crate::Format;

/// Reads a net in any of the formats.
pub fn read(file: &File) -> Result<Net> {
    let text = || Source::decode(&file.name, &file.bytes, UTF_8);
    match Format::of(file) {
        Format::Pnml => pnml::read(&xml::decode(&file.name, &file.bytes)?),
        Format::Tina => tina::read(&text()?),
        Format::Lola => lola::read(&text()?),
    }
}
