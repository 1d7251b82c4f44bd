//! Small random changes to a case: ties, nulls, duplicates, loops, and missing or extra parts.

use itertools::Itertools;
use mutrig_sdk::{Datum, Graph, Relationship};

use super::case::Case;
use super::shrink::cuts;
use super::values::{Values, is_like};
use crate::forecast::is_storable;
use crate::view::Slot;

/// A case with more elements than this is not made larger.
const MAX_ELEMENTS: usize = 400;

type Tweak = fn(&mut Case, &mut Values) -> Option<()>;

/// One that is listed twice is twice as likely.
const TWEAKS: [Tweak; 13] = [
    change_property,
    change_property,
    change_property,
    add_property,
    change_parameter,
    cut,
    cut,
    copy_node,
    copy_node,
    copy_relationship,
    attach,
    rewire,
    relabel,
];

pub fn tweak(case: &mut Case, values: &mut Values) {
    // A tweak that finds nothing to change gives way to another.
    (0..TWEAKS.len()).find_map(|_| values.rng.choice(TWEAKS)?(case, values));
}

/// A fresh value, or one at or near another value of the case.
fn redraw(case: &mut Case, slot: &Slot, values: &mut Values) -> Datum {
    let ty = values.schema.type_of(slot);
    let parameters =
        case.parameters.values().cloned().flat_map(crate::forecast::elements).collect_vec();
    let same_key = values.chance(0.5);
    let fields = case.properties().flat_map(|all| all.iter());
    let fields =
        fields.filter(|(key, _)| !same_key || matches!(slot, Slot::Key(own) if own == *key));
    let others =
        fields.map(|(_, value)| value.clone()).chain(parameters).filter(|it| is_like(it, &ty));
    match values.pick(others) {
        Some(other) if values.chance(0.5) => values.around(other, &ty),
        _ => values.draw(slot),
    }
}

fn set(case: &mut Case, owner: usize, key: String, values: &mut Values) -> Option<()> {
    let value = Some(redraw(case, &Slot::Key(key.clone()), values)).filter(is_storable)?;
    case.properties().nth(owner)?.insert(key, value);
    Some(())
}

fn change_property(case: &mut Case, values: &mut Values) -> Option<()> {
    let keys = case
        .properties()
        .enumerate()
        .flat_map(|(owner, all)| all.keys().map(move |key| (owner, key)));
    let (owner, key) = values.pick(keys).map(|(owner, key)| (owner, key.clone()))?;
    set(case, owner, key, values)
}

fn add_property(case: &mut Case, values: &mut Values) -> Option<()> {
    let key = values.pick(values.schema.keys.values().flatten().cloned().collect_vec())?;
    let owner = values.rng.choice(0..case.properties().count())?;
    set(case, owner, key, values)
}

fn change_parameter(case: &mut Case, values: &mut Values) -> Option<()> {
    let name = values.pick(case.parameters.keys())?.clone();
    let value = match case.parameters[&name].clone() {
        Datum::List(mut all) if !all.is_empty() && values.chance(0.3) => {
            all.extend(values.pick(all.clone()));
            Datum::List(all)
        }
        _ if values.chance(0.5) => values.parameter(&name),
        _ => redraw(case, &Slot::Parameter(name.clone()), values),
    };
    case.parameters.insert(name, value).map(drop)
}

fn cut(case: &mut Case, values: &mut Values) -> Option<()> {
    *case = values.rng.choice(cuts(case))?.apply(case);
    Some(())
}

fn copy_node(case: &mut Case, values: &mut Values) -> Option<()> {
    let original = values.rng.choice(0..case.graph.nodes.len())?;
    let share = values.rng.choice([0.0, 0.2, 0.5, 0.8])?;
    let keys = case.graph.nodes[original].properties.keys();
    let varied = keys.filter(|_| values.chance(share)).cloned().collect_vec();
    for _ in 0..values.copies() {
        let copy = case.graph.nodes.len();
        if copy + case.graph.relationships.len() > MAX_ELEMENTS {
            break;
        }
        case.copy_node(original);
        for key in &varied {
            set(case, copy, key.clone(), values);
        }
    }
    Some(())
}

/// Adds a relationship that no pattern may mention, to a new node or an old one.
fn attach(case: &mut Case, values: &mut Values) -> Option<()> {
    let Graph { nodes, relationships } = &mut case.graph;
    let (start, end) = (values.pick(&*nodes)?.id, values.rng.i64(0..=nodes.len() as i64));
    nodes.resize_with(nodes.len().max(end as usize + 1), Default::default);
    let (start, end) = if values.rng.bool() { (start, end) } else { (end, start) };
    relationships.push(Relationship {
        start,
        end,
        kind: values.relationship_type(),
        ..Default::default()
    });
    case.renumber();
    Some(())
}

fn copy_relationship(case: &mut Case, values: &mut Values) -> Option<()> {
    let mut copy = values.pick(&case.graph.relationships)?.clone();
    if values.chance(0.25) {
        (copy.start, copy.end) = (copy.end, copy.start);
    }
    let room = MAX_ELEMENTS.saturating_sub(case.graph.relationships.len());
    case.graph.relationships.extend(std::iter::repeat_n(copy, values.copies().min(room)));
    case.renumber();
    Some(())
}

fn rewire(case: &mut Case, values: &mut Values) -> Option<()> {
    let other = values.pick(&case.graph.nodes)?.id;

    let it = values.rng.choice(&mut case.graph.relationships)?;
    match values.rng.u8(..4) {
        0 => it.start = other,
        1 => it.end = other,
        2 => (it.start, it.end) = (it.end, it.start),
        _ => it.kind = values.relationship_type(),
    }
    Some(())
}

fn relabel(case: &mut Case, values: &mut Values) -> Option<()> {
    let label = values.pick(values.schema.labels().map(String::from).collect_vec())?;
    let node = values.rng.choice(&mut case.graph.nodes)?;
    (!node.labels.contains(&label)).then(|| node.labels.push(label))
}
