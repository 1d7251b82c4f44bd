//! Compares graphs without their ids.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use itertools::{EitherOrBoth, Itertools};
use mutrig_sdk::Graph;

use super::Rule;

/// How far around each node its surroundings are compared.
const RADIUS: usize = 6;

impl Rule {
    /// Never tells apart two graphs that differ only in their ids.
    pub fn graph_difference(&self, original: &Graph, other: &Graph) -> Option<String> {
        let contents = |graph: &Graph| {
            let nodes = graph.nodes.iter().map(|node| self.node(node));
            nodes.chain(graph.relationships.iter().map(|it| self.relationship(it))).sorted()
        };
        let mut pairs = contents(original).merge_join_by(contents(other), String::cmp);
        let unpaired = pairs.find_map(|pair| match pair {
            EitherOrBoth::Both(..) => None,
            EitherOrBoth::Left(missing) => Some(format!("the graph lacks {missing:.200}")),
            EitherOrBoth::Right(extra) => Some(format!("the graph also has {extra:.200}")),
        });
        unpaired.or_else(|| {
            (self.colours(original) != self.colours(other))
                .then(|| "relationships join other nodes".into())
        })
    }

    /// Colour refinement: a node's colour is a hash of its own and of those of its neighbours.
    fn colours(&self, graph: &Graph) -> Vec<u64> {
        let mut colours: HashMap<_, _> =
            graph.nodes.iter().map(|it| (it.id, hash(self.node(it)))).collect();
        let edges =
            graph.relationships.iter().map(|it| (it, hash(self.relationship(it)))).collect_vec();
        for _ in 0..RADIUS {
            let mut next: HashMap<_, _> =
                colours.iter().map(|(id, colour)| (*id, hash(colour))).collect();
            for (edge, content) in &edges {
                let directed = !self.undirected.contains(&edge.kind);
                for (from, to, outgoing) in
                    [(edge.start, edge.end, directed), (edge.end, edge.start, false)]
                {
                    let seen = hash((content, outgoing, colours.get(&to)));
                    next.entry(from).and_modify(|colour| *colour = colour.wrapping_add(seen));
                }
            }
            colours = next;
        }
        colours.into_values().sorted().collect()
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
