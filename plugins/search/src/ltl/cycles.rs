//! Finds the strongly connected components of the product that hold a bad cycle, depth first.

use hashbrown::HashMap;
use mutrig_sdk::Result;

use super::graph::Graph;
use super::product::{Arc, Arcs, Debt, Node, visit};
use crate::collections::slot;

#[derive(Default)]
pub struct Cycles {
    /// The component of each node that lies on a bad cycle.
    pub components: HashMap<Node, u32>,
    /// Whether there is a bad run, with a cycle or without.
    pub found: bool,
}

/// The first node of a component that may still grow.
struct Root {
    /// Its place among the live nodes.
    place: u32,
    entry: Option<Arc>,
    debt: Debt,
}

/// The place of a node whose component is whole.
const CLOSED: u32 = u32::MAX - 1;

/// The place of each node that was entered. States are numbered densely, so each state of the
/// automaton has a list, of places plus one.
#[derive(Default)]
struct Places {
    lists: Vec<Vec<u32>>,
    entered: usize,
    length: usize,
}

impl Places {
    fn get(&self, node: Node) -> Option<u32> {
        self.lists.get(node.claim as usize)?.get(node.state as usize)?.checked_sub(1)
    }

    fn insert(&mut self, node: Node, place: u32) {
        let list = slot(&mut self.lists, node.claim);
        self.length += (node.state as usize + 1).saturating_sub(list.len());
        self.entered += usize::from(std::mem::replace(slot(list, node.state), place + 1) == 0);
    }

    /// As a number of nodes. Sixteen gaps in the lists take about as much memory as one.
    fn weight(&self) -> usize {
        self.entered + (self.length - self.entered) / 16
    }
}

/// Expands no more states once there is a bad run, but still visits those that there are, since the
/// nearest cycle makes the best counterexample.
pub fn cycles(graph: &mut Graph) -> Result<Cycles> {
    let mut cycles = Cycles::default();
    let mut places = Places::default();
    let (mut live, mut roots, mut path) = (Vec::new(), Vec::<Root>::new(), Vec::new());
    let mut entering = Some((Node::default(), None));
    loop {
        if let Some((node, entry)) = entering.take() {
            if !graph.affords(places.weight())? && !cycles.found {
                break;
            }
            if cycles.found {
                graph.allowance = 0;
            }
            cycles.found |= visit(graph, node)?.is_some();
            let place = live.len() as u32;
            places.insert(node, place);
            live.push(node);
            roots.push(Root { place, entry, debt: Debt::at(graph, node) });
            path.push(Arcs::of(node));
        }
        let Some(arcs) = path.last_mut() else { break };
        let Some(arc) = arcs.next(graph) else {
            let node = arcs.from;
            path.pop();
            if let Some(root) = roots.pop_if(|root| live[root.place as usize] == node) {
                let component = cycles.components.len() as u32;
                for member in live.drain(root.place as usize..) {
                    places.insert(member, CLOSED);
                    cycles.components.extend(root.debt.is_paid().then_some((member, component)));
                }
            }
            continue;
        };
        match places.get(arc.to) {
            None => entering = Some((arc.to, Some(arc))),
            Some(CLOSED) => {}
            Some(place) => cycles.found |= close_cycle(graph, &mut roots, arc, place),
        }
    }
    Ok(cycles)
}

/// Joins the components that an arc back to a live node ties together. True if they hold a bad cycle.
fn close_cycle(graph: &Graph, roots: &mut Vec<Root>, arc: Arc, place: u32) -> bool {
    let kept = roots.partition_point(|root| root.place <= place);
    let (outer, inner) = roots.split_at_mut(kept);
    let debt = &mut outer[kept - 1].debt;
    debt.pay(graph, arc);
    for root in inner {
        debt.merge(&root.debt);
        root.entry.into_iter().for_each(|entry| debt.pay(graph, entry));
    }
    let paid = debt.is_paid();
    roots.truncate(kept);
    paid
}
