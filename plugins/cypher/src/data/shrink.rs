//! The ways to make a case smaller.

use std::ops::Range;

use mutrig_sdk::Datum;

use super::case::Case;

pub enum Cut {
    Nodes(Range<i64>),
    Relationships(Range<usize>),
    /// A property of every element, or of the one with this index among all.
    Property(String, Option<usize>),
    Label(usize, usize),
    ParameterElement(String, usize),
}

/// The boldest first.
pub fn cuts(case: &Case) -> Vec<Cut> {
    let (nodes, relationships) = (&case.graph.nodes, &case.graph.relationships);
    let mut cuts: Vec<_> =
        ranges(nodes.len()).map(|it| Cut::Nodes(it.start as i64..it.end as i64)).collect();
    cuts.extend(ranges(relationships.len()).map(Cut::Relationships));
    for (name, value) in &case.parameters {
        if let Datum::List(all) = value {
            cuts.extend((0..all.len()).map(|index| Cut::ParameterElement(name.clone(), index)));
        }
    }
    let properties =
        nodes.iter().map(|it| &it.properties).chain(relationships.iter().map(|it| &it.properties));
    let owned =
        properties.enumerate().flat_map(|(owner, all)| all.keys().map(move |key| (key, owner)));
    let owners =
        owned.fold(std::collections::BTreeMap::<_, Vec<_>>::new(), |mut owners, (key, owner)| {
            owners.entry(key).or_default().push(Some(owner));
            owners
        });
    for (key, owners) in owners {
        let everywhere = (owners.len() > 1).then_some(None);
        cuts.extend(
            everywhere.into_iter().chain(owners).map(|owner| Cut::Property(key.clone(), owner)),
        );
    }
    for (index, node) in nodes.iter().enumerate() {
        cuts.extend((0..node.labels.len()).map(|label| Cut::Label(index, label)));
    }
    cuts
}

/// The halves of a list, then its quarters, and so on down to single elements.
fn ranges(count: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(count.div_ceil(2).max(1)), |size| {
        (*size > 1).then_some(size / 2)
    });
    sizes.flat_map(move |size| {
        (0..count).step_by(size).map(move |start| start..count.min(start + size))
    })
}

impl Cut {
    pub fn apply(&self, case: &Case) -> Case {
        let mut case = case.clone();
        match self {
            Self::Nodes(ids) => case.remove_nodes(ids.clone()),
            Self::Relationships(indices) => {
                case.graph.relationships.drain(indices.clone());
                case.renumber();
            }
            Self::Property(key, owner) => {
                let owners = case
                    .properties()
                    .enumerate()
                    .filter(|(index, _)| owner.is_none_or(|it| it == *index));
                owners.for_each(|(_, properties)| drop(properties.remove(key)));
            }
            Self::Label(node, label) => drop(case.graph.nodes[*node].labels.remove(*label)),
            Self::ParameterElement(name, index) => {
                if let Some(Datum::List(all)) = case.parameters.get_mut(name) {
                    all.remove(*index);
                }
            }
        }
        case
    }
}
