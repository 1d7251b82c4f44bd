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
];

/// The words that begin a declaration in Tina's format.
pub const TINA_KEYWORDS: &[&str] = &["net", "tr", "pl", "pr", "lb", "nt"];

pub const LOLA_KEYWORDS: &[&str] =
    &["PLACE", "SAFE", "MARKING", "TRANSITION", "STRONG", "WEAK", "FAIR", "CONSUME", "PRODUCE"];

impl Format {
    pub fn of(path: &str) -> Self {
        let path = path.to_lowercase();
        ENDINGS.iter().find(|(ending, _)| path.ends_with(ending)).map_or(Self::Pnml, |it| it.1)
    }
}

pub fn in_lola_name(character: char) -> bool {
    !character.is_whitespace() && !",;:(){}".contains(character)
}
