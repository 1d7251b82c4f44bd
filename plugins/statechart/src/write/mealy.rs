//! A Mealy machine in Graphviz's language, as automata learners write it.

use mutrig_draw::quoted;
use mutrig_sdk::views::chart::{Chart, Kind, Statement};

pub fn lines(chart: &Chart) -> Vec<String> {
    let node = |state: usize| match chart.states[state].kind {
        Kind::Initial => "__start0".into(),
        _ => quoted(&chart.states[state].name),
    };
    let mut lines = vec!["digraph {".into(), r#"  __start0 [label="", shape=none];"#.into()];
    let states = (0..chart.states.len()).filter(|&state| chart.states[state].kind.is_proper());
    lines.extend(states.map(|state| format!("  {};", node(state))));
    let has_outputs = chart.transitions.iter().any(|it| !it.effect.is_empty());
    for transition in &chart.transitions {
        let input = transition.trigger.event().map(|event| chart.events[event].name.as_str());
        let label = match (input, &transition.effect[..]) {
            (None, _) => String::new(),
            (Some(input), [Statement::Emit(output)]) => format!("{input} / {output}"),
            (Some(input), _) if has_outputs => format!("{input} / -"),
            (Some(input), _) => input.into(),
        };
        let (source, target) = (transition.source, transition.target.unwrap_or(transition.source));
        lines.push(format!("  {} -> {} [label={}];", node(source), node(target), quoted(&label)));
    }
    lines.push("}".into());
    lines
}
