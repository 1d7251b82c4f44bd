//! GraphWalker's models, from its JSON or from yEd's GraphML.

mod json;
mod yed;

use std::collections::{HashMap, HashSet};

use mutrig_input::{Result, Source};
use mutrig_sdk::Span;
use mutrig_sdk::views::chart::{Chart, Code, Dialect, Guard, Kind, StateId, Statement, Trigger};

use super::draft::Draft;
use super::script;

pub fn read_json(source: &Source) -> Result<Chart> {
    chart(json::models(source)?, source)
}

pub fn read_yed(source: &Source) -> Result<Chart> {
    chart(vec![yed::model(source)?], source)
}

#[derive(Default)]
struct Model {
    name: String,
    /// The id of the vertex or edge where a walk begins.
    start: Option<String>,
    actions: Vec<Code>,
    vertices: Vec<Element>,
    edges: Vec<Element>,
}

/// A vertex or an edge. Its code is JavaScript.
#[derive(Clone, Default)]
struct Element {
    id: String,
    name: String,
    source: Option<String>,
    target: String,
    guard: Option<Code>,
    actions: Vec<Code>,
    shared: Option<String>,
    requirements: Vec<String>,
    weight: Option<f64>,
    blocked: bool,
    span: Span,
}

/// All models make one region, since a walk is in one of them at a time.
fn chart(mut models: Vec<Model>, source: &Source) -> Result<Chart> {
    let mut draft = Draft::new(source, Dialect::GraphWalker);
    let region = draft.region("", None);
    let initial = draft.state("", Kind::Initial, region, Span::default());
    let (mut preludes, mut starts) = (Vec::new(), Vec::new());
    let mut names = HashSet::new();
    for (model, number) in models.iter_mut().zip(1..) {
        while !names.insert(model.name.clone()) {
            model.name += &format!("_{number}");
        }
        preludes.extend(model.actions.iter().map(|code| (model.name.clone(), code.clone())));
        starts.extend(add_model(&mut draft, model)?);
    }
    if starts.is_empty() {
        let error = source.error(0, "no model says where a walk begins");
        return Err(error.help("set `startElementId`, or in yEd draw a vertex named `Start`"));
    }
    for (edge, target) in &starts {
        // A later model's start is another way to begin, if an input can choose it.
        let [first, own] = [starts[0].1, *target].map(|it| &draft.chart.states[it].model);
        if own == first || !edge.name.is_empty() {
            add_edge(&mut draft, edge, [initial, *target]);
        }
    }
    count_jumps(&mut draft)?;
    hurry_past_nothing(&mut draft.chart);
    script::translate(&mut draft.chart, preludes, source)?;
    Ok(draft.chart)
}

/// Adds all but the edges by which a walk begins, which it returns with their targets.
fn add_model(draft: &mut Draft, model: &Model) -> Result<Vec<(Element, StateId)>> {
    let is_start = |it: &Element| Some(&it.id) == model.start.as_ref();
    let start_edge = model.edges.iter().find(|edge| is_start(edge));
    let first = start_edge.map_or(model.start.as_ref(), |edge| edge.source.as_ref());
    // A vertex that only shows where the walk begins, as yEd's `Start` does.
    let marker = model.vertices.iter().find(|it| {
        Some(&it.id) == first
            && (it.name.is_empty() || it.name.eq_ignore_ascii_case("start"))
            && it.actions.is_empty()
            && model.edges.iter().all(|edge| edge.target != it.id)
    });
    let mut states = HashMap::new();
    for vertex in &model.vertices {
        let state = match marker {
            Some(marker) if marker.id == vertex.id => {
                draft.chart.states[0].name = "Start".into();
                continue;
            }
            _ => (!vertex.blocked).then(|| add_vertex(draft, vertex, &model.name)),
        };
        if states.insert(&vertex.id, state).is_some() {
            return Err(
                draft.error(vertex.span, format!("two vertices have the id `{}`", vertex.id))
            );
        }
    }
    let mut starts = Vec::new();
    for edge in model.edges.iter().filter(|edge| !edge.blocked) {
        let find = |id| {
            let missing = || draft.error(edge.span, format!("no vertex has the id `{id}`"));
            states.get(id).copied().ok_or_else(missing)
        };
        let source = edge.source.as_ref().filter(|&id| marker.is_none_or(|it| it.id != *id));
        let (source, Some(target)) = (source.map(find).transpose()?, find(&edge.target)?) else {
            continue;
        };
        if let Some(Some(source)) = source {
            add_edge(draft, edge, [source, target]);
        }
        if source.is_none() || is_start(edge) {
            starts.push((edge.clone(), target));
        }
    }
    if let Some(&Some(vertex)) = model.start.as_ref().and_then(|id| states.get(id)) {
        starts.insert(0, (Element::default(), vertex));
    }
    Ok(starts)
}

fn statements(actions: &[Code]) -> Vec<Statement> {
    actions.iter().cloned().map(Statement::Code).collect()
}

fn add_vertex(draft: &mut Draft, vertex: &Element, model: &str) -> StateId {
    let id = draft.state(&vertex.name, Kind::Plain, 0, vertex.span);
    let state = &mut draft.chart.states[id];
    state.model = model.into();
    state.entry = statements(&vertex.actions);
    state.shared = vertex.shared.clone().filter(|name| !name.is_empty());
    state.requirements.clone_from(&vertex.requirements);
    id
}

fn add_edge(draft: &mut Draft, edge: &Element, ends: [StateId; 2]) {
    let trigger = match edge.name.as_str() {
        "" => Trigger::Optional,
        name => Trigger::Event(draft.event(name)),
    };
    let transition = draft.arrow(ends, trigger, edge.span);
    let guard = edge.guard.clone().filter(|code| !code.text.trim().is_empty());
    transition.guard = guard.map_or(Guard::None, Guard::When);
    transition.effect = statements(&edge.actions);
    transition.requirements.clone_from(&edge.requirements);
    transition.weight = edge.weight.filter(|&weight| weight > 0.0);
}

/// Each two states that share a name can have a transition each way.
fn count_jumps(draft: &mut Draft) -> Result<()> {
    let mut sharing = HashMap::<_, usize>::new();
    for state in draft.chart.states.iter().filter(|state| state.shared.is_some()) {
        let earlier = sharing.entry(&state.shared).or_default();
        draft.size.add(2 * *earlier, 0, draft.source, state.span)?;
        *earlier += 1;
    }
    Ok(())
}

/// A walk does not rest at a vertex without a name, or at its start, if no input leads on from it.
fn hurry_past_nothing(chart: &mut Chart) {
    let mut waits = Vec::from_iter(
        chart
            .states
            .iter()
            .map(|it| it.kind.is_proper() && !it.name.is_empty() || it.shared.is_some()),
    );
    for transition in &chart.transitions {
        waits[transition.source] |= transition.trigger != Trigger::Optional;
    }
    for transition in chart.transitions.iter_mut().filter(|it| !waits[it.source]) {
        transition.trigger = Trigger::Eventless;
    }
}
