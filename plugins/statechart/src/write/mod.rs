//! The writers. What they write reads back with the same behaviour.

mod graphwalker;
mod mealy;
mod script;
mod scxml;
mod uml;

use mutrig_input::Result;
use mutrig_sdk::File;
use mutrig_sdk::views::chart::Chart;

use crate::Format;

/// Writes a chart that was read from that format, or a mutant of it.
pub fn write(chart: &Chart, format: Format) -> Result<File> {
    let lines = match format {
        Format::PlantUml | Format::Mermaid => uml::lines(chart, format),
        Format::Dot => mealy::lines(chart),
        Format::GraphWalker => graphwalker::json(chart)?,
        Format::Yed => graphwalker::yed(chart)?,
        Format::Scxml => scxml::lines(chart)?,
    };
    Ok(File { name: format.ending().into(), bytes: (lines.join("\n") + "\n").into_bytes() })
}
