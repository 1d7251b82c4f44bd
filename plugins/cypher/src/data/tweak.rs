//! Small random changes to a case: ties, nulls, duplicates, loops, and missing or extra parts.

use itertools::Itertools;
use mutrig_sdk::{Datum, Relationship};

use super::case::Case;
use super::shrink::cuts;
use super::values::{OTHER_TYPE, Values, is_like};
use crate::forecast::is_storable;
use crate::view::Slot;

/// A case with more elements than this is not made larger.
const MOST_ELEMENTS: usize = 400;

type Tweak = fn(&mut Case, &mut Values) -> Option<()>;

/// One that is listed twice is twice as likely.
const TWEAKS: [Tweak; 12] = [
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
    let original = values.pick(&case.graph.nodes)?.clone();
    let own = case
        .graph
        .relationships
        .iter()
        .filter(|it| it.start == original.id || it.end == original.id);
    let own = own.cloned().collect_vec();
    let varied = values.pick(original.properties.keys()).filter(|_| values.rng.bool());
    for _ in 0..values.copies() {
        let id = case.graph.nodes.len();
        if id + case.graph.relationships.len() > MOST_ELEMENTS {
            break;
        }
        case.graph.nodes.push(original.clone());
        let moved = |end| if end == original.id { id as i64 } else { end };
        let copies = own.iter().map(|it| Relationship {
            start: moved(it.start),
            end: moved(it.end),
            ..it.clone()
        });
        case.graph.relationships.extend(copies);
        varied.and_then(|key| set(case, id, key.clone(), values));
    }
    case.renumber();
    Some(())
}

fn copy_relationship(case: &mut Case, values: &mut Values) -> Option<()> {
    let mut copy = values.pick(&case.graph.relationships)?.clone();
    if values.chance(0.25) {
        (copy.start, copy.end) = (copy.end, copy.start);
    }
    let room = MOST_ELEMENTS.saturating_sub(case.graph.relationships.len());
    case.graph.relationships.extend(std::iter::repeat_n(copy, values.copies().min(room)));
    case.renumber();
    Some(())
}

fn rewire(case: &mut Case, values: &mut Values) -> Option<()> {
    let other = values.pick(&case.graph.nodes)?.id;
    let kinds =
        values.schema.relationship_types().chain([OTHER_TYPE]).map(String::from).collect_vec();
    let it = values.rng.choice(&mut case.graph.relationships)?;
    match values.rng.u8(..4) {
        0 => it.start = other,
        1 => it.end = other,
        2 => (it.start, it.end) = (it.end, it.start),
        _ => it.kind = values.pick(kinds)?,
    }
    Some(())
}

fn relabel(case: &mut Case, values: &mut Values) -> Option<()> {
    let label = values.pick(values.schema.labels().map(String::from).collect_vec())?;
    let node = values.rng.choice(&mut case.graph.nodes)?;
    (!node.labels.contains(&label)).then(|| node.labels.push(label))
}
