//! Random nested diagrams, against a plain reading of UML's rules.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::diagram::{Diagram, assert_refused, file, uml};

/// A state is its path from the top, such as `s01`. It starts in its child `0`.
struct Tree {
    states: Vec<String>,
    /// Source, event and target.
    arrows: Vec<(String, char, String)>,
}

impl Tree {
    fn random(rng: &mut Rng) -> Self {
        let (mut states, mut next) = (vec!["s0".to_owned(), "s1".to_owned()], 0);
        while let Some(state) = states.get(next).cloned() {
            let children = if state.len() < 4 { rng.u8(0..3) } else { 0 };
            states.extend((0..children).map(|child| format!("{state}{child}")));
            next += 1;
        }
        let mut state = || rng.choice(&states).unwrap().clone();
        let arrows = "ababcabcab".chars().map(|event| (state(), event, state())).collect();
        Self { states, arrows }
    }

    fn text(&self, around: &str) -> String {
        let children = self.states.iter().filter(|it| it[..it.len() - 1] == *around);
        let block = |it: &String| {
            format!(
                "state {it} {{\n{}}}\n{it} : entry / in_{it}\n{it} : exit / out_{it}\n",
                self.text(it)
            )
        };
        let blocks = String::from_iter(children.map(block));
        if blocks.is_empty() { blocks } else { format!("{blocks}[*] --> {around}0\n") }
    }

    /// The outputs on the way in from the depth to the target, and the innermost state.
    fn enter(&self, depth: usize, target: &str) -> (String, String) {
        let leaf = self.states.iter().rfind(|it| {
            it.trim_end_matches('0') == target.trim_end_matches('0') && it.starts_with(target)
        });
        let leaf = leaf.unwrap().clone();
        ((depth + 1..=leaf.len()).map(|end| format!("in_{} ", &leaf[..end])).collect(), leaf)
    }

    fn answers(&self, leaf: &str, event: char) -> Vec<(String, String)> {
        let enabled =
            self.arrows.iter().zip(0..).filter(|(it, _)| it.1 == event && leaf.starts_with(&it.0));
        let innermost = enabled.clone().map(|(it, _)| it.0.len()).max();
        let answer = |((source, _, target), index): (&(String, char, String), u32)| {
            let shared = source.chars().zip(target.chars()).take_while(|(a, b)| a == b).count();
            let depth = shared.min(source.len() - 1).min(target.len() - 1);
            let exits = (depth + 1..=leaf.len()).rev().map(|end| format!("out_{} ", &leaf[..end]));
            let (entries, leaf) = self.enter(depth, target);
            (format!("{}t{index} {entries}", String::from_iter(exits)), leaf)
        };
        enabled.filter(|(it, _)| Some(it.0.len()) == innermost).map(answer).collect()
    }
}

#[test]
fn nested_states_behave_as_uml_says() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let tree = Tree::random(rng);
        let arrows = tree
            .arrows
            .iter()
            .zip(0..)
            .map(|((from, event, to), it)| format!("{from} --> {to} : {event} / t{it}\n"));
        let text = tree.text("s") + &String::from_iter(arrows);
        let (mut answers, mut expected, mut inputs) =
            (vec![tree.enter(1, "s0")], Vec::new(), String::new());
        let mut leaves = BTreeSet::new();
        for _ in 0..12 {
            let shown = BTreeSet::from_iter(
                answers.iter().map(|(outputs, leaf)| format!("{outputs}> {leaf}")),
            );
            expected.push(if shown.is_empty() {
                "-".into()
            } else {
                Vec::from_iter(shown).join(" or ")
            });
            if !answers.is_empty() {
                leaves = answers.into_iter().map(|it| it.1).collect();
            }
            let event = rng.char('a'..='c');
            inputs += &format!("{event}, ");
            answers = leaves.iter().flat_map(|leaf| tree.answers(leaf, event)).collect();
        }
        assert_eq!(uml(&text).play(&inputs)[..12], expected, "{text}");
    }
}

#[test]
fn no_damaged_file_causes_a_panic() {
    use crate::{formats, uml};
    let lines = |text: &str| text.replace(" | ", "\n");
    let samples = [
        ("puml", lines(uml::NESTED)),
        ("puml", lines(uml::CHOICE)),
        ("puml", lines(uml::TWO)),
        ("puml", lines(uml::REGIONS)),
        ("mmd", uml::MERMAID.into()),
        ("dot", formats::MEALY.into()),
        ("json", formats::graphwalker()),
        ("graphml", formats::yed()),
        ("scxml", formats::SCXML.into()),
    ];
    let (rng, mut loaded) = (&mut Rng::with_seed(0), 0);
    for (ending, text) in samples.iter().cycle().take(4500) {
        let (mut text, start) = (text.clone(), rng.usize(..text.len() - 12));
        let from = rng.usize(..text.len() - 12);
        let copy = text[from..from + rng.usize(..12)].to_owned();
        text.replace_range(
            start..start + rng.usize(..12),
            rng.choice([&copy, "", "é", "\n"]).unwrap(),
        );
        if let Ok(diagram) = Diagram::load(&file(ending, &text)) {
            loaded +=
                usize::from(diagram.behaviour.oracle(&diagram.scenario).unwrap().boot().is_ok());
        }
    }
    assert!(loaded > 500, "{loaded}");
    assert_refused("scxml", "<scxml>", "not well-formed");
}
