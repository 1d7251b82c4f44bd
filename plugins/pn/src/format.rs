use encoding_rs::UTF_8;
use mutrig_sdk::File;

/// A file format for nets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Pnml,
    Tina,
    Lola,
}

pub const ENDINGS: &[(&str, Format)] = &[
    (".pnml", Format::Pnml),
    (".xml", Format::Pnml),
    (".tapn", Format::Pnml),
    (".net", Format::Tina),
    (".lola", Format::Lola),
    (".llnet", Format::Lola),
];

/// The words that begin a declaration in Tina's format.
pub const TINA_KEYWORDS: &[&str] = &["net", "tr", "pl", "pr", "lb", "nt"];

pub const LOLA_KEYWORDS: &[&str] =
    &["PLACE", "SAFE", "MARKING", "TRANSITION", "STRONG", "WEAK", "FAIR", "CONSUME", "PRODUCE"];

impl Format {
    /// By its ending, and for `.net`, which several tools use, by how it begins.
    pub fn of(file: &File) -> Self {
        let path = file.name.to_lowercase();
        let named = ENDINGS.iter().find(|(ending, _)| path.ends_with(ending));
        let (head, ..) = UTF_8.decode(&file.bytes[..file.bytes.len().min(1000)]);
        let begins = |start: &str| head.trim_start().starts_with(start);
        match named.map_or(Self::Pnml, |it| it.1) {
            Self::Tina if begins("<") => Self::Pnml,
            Self::Tina if ["PLACE", "{", "/*"].into_iter().any(begins) => Self::Lola,
            format => format,
        }
    }
}

pub fn in_lola_name(character: char) -> bool {
    !character.is_whitespace() && !",;:(){}".contains(character)
}
