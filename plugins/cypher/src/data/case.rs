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
    pub fn size(&self) -> usize {
        let nodes = self.graph.nodes.iter().map(|it| 3 + it.labels.len() + it.properties.len());
        nodes.chain(self.graph.relationships.iter().map(|it| 3 + it.properties.len())).sum()
    }

    /// The properties of each node, and then of each relationship.
    pub fn properties(&mut self) -> impl Iterator<Item = &mut Fields> {
        let nodes = self.graph.nodes.iter_mut().map(|node| &mut node.properties);
        nodes.chain(self.graph.relationships.iter_mut().map(|it| &mut it.properties))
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
