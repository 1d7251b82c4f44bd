use mutrig_sdk::File;

/// A file format for state diagrams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    PlantUml,
    Mermaid,
    Dot,
    GraphWalker,
    Yed,
    Scxml,
}

/// The first ending of each format is the one that is written.
pub const ENDINGS: &[(&str, Format)] = &[
    (".puml", Format::PlantUml),
    (".plantuml", Format::PlantUml),
    (".pu", Format::PlantUml),
    (".iuml", Format::PlantUml),
    (".wsd", Format::PlantUml),
    (".mmd", Format::Mermaid),
    (".mermaid", Format::Mermaid),
    (".dot", Format::Dot),
    (".gv", Format::Dot),
    (".json", Format::GraphWalker),
    (".graphml", Format::Yed),
    (".scxml", Format::Scxml),
];

impl Format {
    pub fn of(file: &File) -> Self {
        let path = file.name.to_lowercase();
        ENDINGS.iter().find(|(ending, _)| path.ends_with(ending)).map_or(Self::PlantUml, |it| it.1)
    }

    pub fn ending(self) -> &'static str {
        ENDINGS.iter().find(|it| it.1 == self).expect("each format has an ending").0
    }
}
