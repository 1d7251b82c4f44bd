use itertools::Itertools;
use mutrig_sdk::{Fields, Graph, Node, Proposal, Relationship};

use crate::text::{filler, map_literal};

/// A graph, in which each element's id is its index, and parameters.
#[derive(Clone, Default, PartialEq)]
pub struct Case {
    pub graph: Graph,
    pub parameters: Fields,
}

impl Case {
    /// Loops and nodes with several labels count for more, since real data seldom has them.
    pub fn size(&self) -> usize {
        let size = |odd: bool, properties: &Fields| if odd { 15 } else { 3 } + properties.len();
        let nodes = self.graph.nodes.iter().map(|it| size(it.labels.len() > 1, &it.properties));
        nodes
            .chain(
                self.graph.relationships.iter().map(|it| size(it.start == it.end, &it.properties)),
            )
            .sum()
    }

    /// The same graph, created in the opposite order.
    pub fn mirrored(&self) -> Self {
        let mut case = self.clone();
        let last = case.graph.nodes.len() as i64 - 1;
        case.graph.nodes.reverse();
        case.graph.relationships.reverse();
        case.graph
            .relationships
            .iter_mut()
            .for_each(|it| (it.start, it.end) = (last - it.start, last - it.end));
        case.renumber();
        case
    }

    /// The properties of each node, and then of each relationship.
    pub fn properties(&mut self) -> impl Iterator<Item = &mut Fields> {
        let nodes = self.graph.nodes.iter_mut().map(|node| &mut node.properties);
        nodes.chain(self.graph.relationships.iter_mut().map(|it| &mut it.properties))
    }

    /// Adds a node like the one with this index, with relationships like its own.
    pub fn copy_node(&mut self, index: usize) {
        let (old, new) = (index as i64, self.graph.nodes.len() as i64);
        let moved = |end| if end == old { new } else { end };
        let own = self.graph.relationships.iter().filter(|it| it.start == old || it.end == old);
        let copies = own
            .map(|it| Relationship { start: moved(it.start), end: moved(it.end), ..it.clone() })
            .collect_vec();
        self.graph.relationships.extend(copies);
        self.graph.nodes.push(self.graph.nodes[index].clone());
        self.renumber();
    }

    /// Removes nodes, with their relationships.
    pub fn remove_nodes(&mut self, ids: std::ops::Range<i64>) {
        self.graph.nodes.retain(|node| !ids.contains(&node.id));
        self.graph.relationships.retain(|it| !ids.contains(&it.start) && !ids.contains(&it.end));
        let ends = self.graph.relationships.iter_mut().flat_map(|it| [&mut it.start, &mut it.end]);
        ends.filter(|end| **end >= ids.end).for_each(|end| *end -= ids.end - ids.start);
        self.renumber();
    }

    pub fn renumber(&mut self) {
        self.graph.nodes.iter_mut().zip(0..).for_each(|(node, id)| node.id = id);
        self.graph.relationships.iter_mut().zip(0..).for_each(|(it, id)| it.id = id);
    }
}

impl From<Case> for Proposal {
    fn from(Case { graph, parameters }: Case) -> Self {
        let joined = graph.relationships.iter().flat_map(|it| [it.start, it.end]).collect_vec();
        let node = |it: &Node| {
            let name = if joined.contains(&it.id) { format!("n{}", it.id) } else { String::new() };
            format!("({})", filler(&name, &it.labels, &it.properties))
        };
        let relationship = |it: &Relationship| {
            format!(
                "(n{})-[{}]->(n{})",
                it.start,
                filler("", std::slice::from_ref(&it.kind), &it.properties),
                it.end
            )
        };
        let parts = graph
            .nodes
            .iter()
            .map(node)
            .chain(graph.relationships.iter().map(relationship))
            .join(",\n       ");
        let setup = if parts.is_empty() { parts } else { format!("CREATE {parts}") };
        Self { setup, literal: map_literal(&parameters), graph, parameters }
    }
}
