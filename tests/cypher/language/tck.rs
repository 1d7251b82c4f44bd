//! The scenarios of the openCypher TCK, from the folder that MUTRIG_CORPUS names.

use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub struct Scenario {
    pub setup: Vec<String>,
    /// A `RETURN` of one map with the parameters.
    pub parameters: Option<String>,
    pub query: String,
}

/// Those whose query is valid, with each outline filled in from each of its examples.
pub fn scenarios() -> Vec<Scenario> {
    let Some(folder) = mutrig_tests::corpus("cypher-tck") else { return Vec::new() };
    let mut all = Vec::new();
    for file in files(&folder.join("features")) {
        let text = std::fs::read_to_string(file).unwrap().replace('\r', "");
        let mut parts = text.split("\n  Scenario");
        let background = parts.next().unwrap();
        for part in parts.filter(|part| !part.contains("should be raised at compile time")) {
            all.extend(
                examples(part).iter().map(|text| scenario(&format!("{background}{text}"), &folder)),
            );
        }
    }
    assert!(all.len() > 3000, "only {} scenarios", all.len());
    all
}

fn files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(path) else { return vec![path.into()] };
    let mut all = Vec::from_iter(entries.flat_map(|entry| files(&entry.unwrap().path())));
    all.sort();
    all
}

fn table(text: &str) -> Vec<Vec<String>> {
    let lines = text.lines().skip(1).map(str::trim).filter(|line| !line.starts_with('#'));
    let cells = |line: &str| {
        let line = line.replace(r"\|", "\0");
        line.trim_matches('|').split('|').map(|cell| cell.trim().replace('\0', "|")).collect()
    };
    lines.take_while(|line| line.starts_with('|')).map(cells).collect()
}

fn examples(scenario: &str) -> Vec<String> {
    let Some((outline, examples)) = scenario.split_once("Examples:") else {
        return vec![scenario.into()];
    };
    let rows = table(examples);
    let fill =
        |text: String, (name, value): (&String, &String)| text.replace(&format!("<{name}>"), value);
    rows[1..].iter().map(|row| rows[0].iter().zip(row).fold(outline.into(), fill)).collect()
}

fn scenario(text: &str, folder: &Path) -> Scenario {
    let quoted = |rest: &str| rest.split("\"\"\"").nth(1).unwrap().trim().to_string();
    let mut setup = Vec::from_iter(text.split("having executed:").skip(1).map(quoted));
    if let Some((_, rest)) = text.split_once("Given the ") {
        let name = rest.split(' ').next().unwrap();
        setup.push(
            std::fs::read_to_string(folder.join(format!("graphs/{name}/{name}.cypher"))).unwrap(),
        );
    }
    let parameters = text.split_once("parameters are:").map(|(_, rest)| {
        let entries =
            Vec::from_iter(table(rest).iter().map(|row| format!("`{}`: {}", row[0], row[1])));
        format!("RETURN {{{}}}", entries.join(", "))
    });
    Scenario {
        setup,
        parameters,
        query: quoted(text.split_once("When executing query:").unwrap().1),
    }
}
