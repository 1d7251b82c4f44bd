//! Finds a test that tells a mutant from a correct target, or proves that there is none.

use mutrig_sdk::{Result, Role};

use super::atlas::{Atlas, Route};
use super::departure::postpone;
use crate::collections::Tree;
use crate::steps::{Branch, End, OFF, Pair, Product, Step};
use crate::{Budget, Model, Mutant, System};

/// The pairs that are searched from the anchor before the search from the boot joins in.
const HEAD_START: u32 = 256;

pub enum Kill {
    Found(Route),
    Equivalent,
    /// The budget ran out. Until a later search finds better, this way sends a mute input.
    Unknown(Option<Route>),
}

/// `departure` is what [`Atlas::departures`] says of the mutant.
pub fn kill<M: Model, S: Mutant>(
    atlas: &Atlas<M>,
    mutant: &S,
    departure: &mut Option<usize>,
    mute: &[u32],
    budget: &Budget,
) -> Result<Kill> {
    if !postpone(atlas, mutant, departure, budget) {
        return Ok(Kill::Unknown(None));
    }
    let Some(anchor) = departure.map(|index| atlas.order[index]) else {
        // Beyond a partial atlas, a search of the mutant would only map the original again.
        let proved = atlas.is_whole() || abstraction_conforms(atlas, mutant, budget)?;
        return Ok(if proved { Kill::Equivalent } else { Kill::Unknown(None) });
    };
    // A mutant that differs only on mute inputs cannot be killed without them.
    let silent = atlas.model().scenario().roles.contains(&Role::Silent);
    let is_mute = |action: &u32| mute.binary_search(action).is_ok();
    let needs_them = !silent
        && anchor != OFF
        && !mute.is_empty()
        && mutant.altered_actions().is_some_and(|actions| actions.iter().all(is_mute));
    let mute = if needs_them { &[] } else { mute };
    let quiet = atlas.way_back(anchor).all(|branch| !atlas.sends(mute, branch));
    let first = search(atlas, mutant, if quiet { anchor } else { OFF }, mute, budget)?;
    let last = match first {
        Search { route: Some(route), .. } => return Ok(Kill::Found(route)),
        Search { avoided: true, .. } => search(atlas, mutant, anchor, &[], budget)?,
        Search { route: None, .. } => Search { route: None, ..first },
    };
    Ok(match last.route {
        Some(route) if first.whole => Kill::Found(route),
        None if last.exact || abstraction_conforms(atlas, mutant, budget)? => Kill::Equivalent,
        route => Kill::Unknown(route),
    })
}

/// Whether an abstraction of the mutant shows only what the model allows.
fn abstraction_conforms<M: Model, S: Mutant>(
    atlas: &Atlas<M>,
    mutant: &S,
    budget: &Budget,
) -> Result<bool> {
    for abstraction in (0..).map_while(|level| mutant.abstraction(level, true)) {
        let search = search(atlas, &abstraction, OFF, &[], budget)?;
        if search.route.is_none() {
            return Ok(search.exact);
        }
    }
    Ok(false)
}

struct Search {
    route: Option<Route>,
    /// It saw every pair that it could reach.
    whole: bool,
    /// And no answer or argument was left out, so that it is a proof.
    exact: bool,
    /// It left out an input that was enabled.
    avoided: bool,
}

/// Searches from the anchor, where a difference is likely to be near, and from the boot.
fn search<M: Model>(
    atlas: &Atlas<M>,
    mutant: &impl System,
    anchor: u32,
    avoid: &[u32],
    budget: &Budget,
) -> Result<Search> {
    let mut product = Product::new(atlas.model(), mutant);
    let belief = product.beliefs.import(&atlas.beliefs, anchor);
    let near = atlas.beliefs.sets[anchor].iter().map(|&state| {
        let mutant = End::Settled(product.mutant.import(&atlas.beliefs.graph, state));
        Pair { mutant, belief, exposed: false }
    });
    let mut tree = Tree::<Pair, Branch>::new(near);
    let mut avoided = false;
    for visited in 0.. {
        // What lies beyond the anchor may have no end and show no difference.
        if visited == HEAD_START.min(tree.count()) {
            tree.reach(Pair::OFF, None);
        }
        let Some((index, pair)) = tree.visit() else { break };
        if !budget.allows(product.usage(tree.count())) {
            return Ok(Search { route: None, whole: false, exact: false, avoided });
        }
        for input in product.inputs(pair)? {
            if avoid.binary_search(&product.beliefs.action(input)).is_ok() {
                avoided = true;
                continue;
            }
            for (next, branch) in product.step(pair, input)? {
                let Some(branch) = branch else {
                    let (root, way) = tree.path(index);
                    let way = way.into_iter().map(|at| product.beliefs.step(at));
                    let steps = way.chain([Step::sending(product.beliefs.event(input))]).collect();
                    let route =
                        Route { anchor: if root == Pair::OFF { OFF } else { anchor }, steps };
                    return Ok(Search { route: Some(route), whole: false, exact: false, avoided });
                };
                tree.reach(next, Some((index, branch)));
            }
        }
    }
    Ok(Search { route: None, whole: true, exact: product.is_exact(), avoided })
}
