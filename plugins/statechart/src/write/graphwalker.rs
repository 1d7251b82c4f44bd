//! GraphWalker's JSON, and yEd's GraphML.

use mutrig_draw::escaped;
use mutrig_input::Result;
use mutrig_sdk::views::chart::{Chart, Statement, Transition};
use serde_json::{Value, json};

use super::script::{Script, parse};
use crate::listing::action;

/// The reader puts the start first.
const START: usize = 0;

fn actions(script: &Script, statements: &[Statement]) -> Result<Vec<String>> {
    let node = action(statements).as_ref().map(parse).transpose()?.flatten();
    node.iter().map(|node| script.statement(node)).collect()
}

fn prelude(chart: &Chart, script: &Script) -> Result<Vec<String>> {
    Ok(script.declarations().chain(actions(script, &chart.states[START].entry)?).collect())
}

fn event<'a>(chart: &'a Chart, transition: &Transition) -> &'a str {
    transition.trigger.event().map_or("", |event| &chart.events[event].name)
}

pub fn json(chart: &Chart) -> Result<Vec<String>> {
    let model = |it: &Transition| chart.states[it.target.unwrap_or(it.source)].model.as_str();
    let start = chart.transitions.iter().position(|it| it.source == START);
    let mut names = Vec::from_iter(start.map(|it| model(&chart.transitions[it])));
    for state in &chart.states[START + 1..] {
        names.extend((!names.contains(&state.model.as_str())).then_some(state.model.as_str()));
    }
    // A mutant can use a variable of another model.
    let script = Script::new(chart, if names.len() > 1 { "global." } else { "" })?;
    let mut models = Vec::new();
    for name in names {
        let (mut vertices, mut edges) = (Vec::new(), Vec::new());
        for (id, state) in
            chart.states.iter().enumerate().skip(START + 1).filter(|it| it.1.model == name)
        {
            vertices.push(present(json!({
                "id": format!("v{id}"),
                "name": state.name,
                "sharedState": state.shared,
                "actions": actions(&script, &state.entry)?,
                "requirements": state.requirements,
            })));
        }
        for (id, it) in chart.transitions.iter().enumerate().filter(|it| model(it.1) == name) {
            edges.push(present(json!({
                "id": format!("e{id}"),
                "name": event(chart, it),
                "sourceVertexId": (it.source != START).then(|| format!("v{}", it.source)),
                "targetVertexId": format!("v{}", it.target.unwrap_or(it.source)),
                "guard": it.guard.code().map(|code| script.guard(code)).transpose()?,
                "actions": actions(&script, &it.effect)?,
                "requirements": it.requirements,
                "weight": it.weight,
            })));
        }
        let first = models.is_empty();
        models.push(present(json!({
            "name": name,
            "generator": "random(edge_coverage(100))",
            "startElementId": start.filter(|_| first).map(|id| format!("e{id}")),
            "actions": if first { prelude(chart, &script)? } else { Vec::new() },
            "vertices": vertices,
            "edges": edges,
        })));
    }
    Ok(vec![format!("{:#}", json!({ "models": models }))])
}

/// Without the fields that say nothing.
fn present(mut object: Value) -> Value {
    let says = |value: &Value| !value.is_null() && value != "" && *value != json!([]);
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| says(value)));
    object
}

pub fn yed(chart: &Chart) -> Result<Vec<String>> {
    let script = Script::new(chart, "")?;
    let mut lines = vec![
        r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">"#.into(),
        r#"  <key id="d0" for="node" yfiles.type="nodegraphics"/>"#.into(),
        r#"  <key id="d1" for="edge" yfiles.type="edgegraphics"/>"#.into(),
        r#"  <graph id="G" edgedefault="directed">"#.into(),
    ];
    for (id, state) in chart.states.iter().enumerate() {
        let label = label([
            ("", if id == START { "Start".into() } else { state.name.clone() }),
            ("SHARED:", state.shared.clone().unwrap_or_default()),
            (
                "INIT:",
                if id == START + 1 { prelude(chart, &script)?.join(" ") } else { String::new() },
            ),
            ("REQTAG:", state.requirements.join(", ")),
        ]);
        let place = format!(r#"x="{}" y="{}" width="200" height="60""#, id % 5 * 300, id / 5 * 200);
        let shape = format!(
            "<y:ShapeNode><y:Geometry {place}/><y:NodeLabel>{label}</y:NodeLabel></y:ShapeNode>"
        );
        lines.push(format!(r#"    <node id="n{id}"><data key="d0">{shape}</data></node>"#));
    }
    for (id, it) in chart.transitions.iter().enumerate() {
        let guard = it.guard.code().map(|code| script.guard(code)).transpose()?;
        let label = label([
            ("", event(chart, it).into()),
            ("", guard.map(|guard| format!("[{guard}]")).unwrap_or_default()),
            ("/", actions(&script, &it.effect)?.concat()),
            ("weight=", it.weight.map(|it| it.to_string()).unwrap_or_default()),
            ("REQTAG:", it.requirements.join(", ")),
        ]);
        let ends =
            format!(r#"source="n{}" target="n{}""#, it.source, it.target.unwrap_or(it.source));
        let line = format!(
            r#"<y:PolyLineEdge><y:Arrows target="standard"/><y:EdgeLabel>{label}</y:EdgeLabel></y:PolyLineEdge>"#
        );
        lines.push(format!(r#"    <edge id="e{id}" {ends}><data key="d1">{line}</data></edge>"#));
    }
    lines.push("  </graph>\n</graphml>".into());
    Ok(lines)
}

/// A line for each field that has a value.
fn label<const N: usize>(fields: [(&str, String); N]) -> String {
    let lines =
        fields.iter().filter(|it| !it.1.is_empty()).map(|(key, value)| format!("{key}{value}"));
    escaped(&Vec::from_iter(lines).join("\n"))
}
