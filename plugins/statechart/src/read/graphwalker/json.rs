use mutrig_input::{Diagnostic, Position, Result, Source};
use mutrig_sdk::views::chart::Code;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Element, Model};
use crate::read::draft::span_in;

/// Raw values keep their places in the file.
type List<'a> = Option<Vec<&'a RawValue>>;

#[derive(Deserialize)]
struct JsonFile<'a> {
    #[serde(borrow)]
    models: Vec<JsonModel<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonModel<'a> {
    name: Option<String>,
    start_element_id: Option<String>,
    #[serde(borrow)]
    actions: List<'a>,
    vertices: List<'a>,
    edges: List<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonElement<'a> {
    id: Option<String>,
    name: Option<String>,
    source_vertex_id: Option<String>,
    target_vertex_id: Option<String>,
    #[serde(borrow)]
    guard: Option<&'a RawValue>,
    actions: List<'a>,
    shared_state: Option<String>,
    requirements: Option<Vec<String>>,
    weight: Option<Value>,
    properties: Option<Value>,
}

pub(super) fn models(source: &Source) -> Result<Vec<Model>> {
    let file: JsonFile = parse(source, source.text())?;
    let elements = |list: List| {
        list.into_iter().flatten().map(|it| element(source, it)).collect::<Result<_>>()
    };
    let model = |model: JsonModel| {
        Ok(Model {
            name: model.name.unwrap_or_default(),
            start: model.start_element_id,
            actions: scripts(source, model.actions)?,
            vertices: elements(model.vertices)?,
            edges: elements(model.edges)?,
        })
    };
    file.models.into_iter().map(model).collect()
}

fn element(source: &Source, raw: &RawValue) -> Result<Element> {
    let element: JsonElement = parse(source, raw.get())?;
    let blocked = element.properties.as_ref().and_then(|it| it.get("blocked"));
    Ok(Element {
        id: element.id.unwrap_or_default(),
        name: element.name.unwrap_or_default().trim().into(),
        source: element.source_vertex_id.filter(|id| !id.is_empty()),
        target: element.target_vertex_id.unwrap_or_default(),
        guard: element.guard.map(|guard| script(source, guard)).transpose()?,
        actions: scripts(source, element.actions)?,
        shared: element.shared_state,
        requirements: element
            .requirements
            .into_iter()
            .flatten()
            .filter(|it| !it.is_empty())
            .collect(),
        weight: element.weight.and_then(|it| it.as_f64().or_else(|| it.as_str()?.parse().ok())),
        blocked: blocked.is_some_and(|it| it == true || it == "true"),
        span: span_in(source.text(), raw.get()),
    })
}

fn scripts(source: &Source, list: List) -> Result<Vec<Code>> {
    list.into_iter().flatten().map(|raw| script(source, raw)).collect()
}

fn script(source: &Source, raw: &RawValue) -> Result<Code> {
    Ok(Code { text: parse(source, raw.get())?, span: span_in(source.text(), &raw.get()[1..]) })
}

/// Parses a slice of the file.
fn parse<'a, T: Deserialize<'a>>(source: &Source, part: &'a str) -> Result<T> {
    serde_json::from_str(part).map_err(|cause| -> Diagnostic {
        let (line, column) = (cause.line().max(1) as u32, cause.column().max(1) as u32);
        let start = source.position(span_in(source.text(), part).start as usize);
        let column = if line == 1 { start.column + column - 1 } else { column };
        let cause = cause.to_string();
        let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |it| it.0);
        let at = Position { line: start.line + line - 1, column, ..start };
        at.error(format!("the file is not a GraphWalker model: {cause}"))
    })
}
