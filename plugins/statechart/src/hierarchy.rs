//! How states lie inside and beside one another.

use mutrig_sdk::views::chart::{Chart, RegionId, StateId};

pub trait Hierarchy {
    /// The state's own region, and then those around it from the inside out.
    fn regions_around(&self, state: StateId) -> impl Iterator<Item = RegionId>;
    /// The region's own state that is this one, or has it inside.
    fn holder_in(&self, region: RegionId, state: StateId) -> Option<StateId>;
    /// Whether it is the outer state, or lies inside that.
    fn is_within(&self, inner: StateId, outer: StateId) -> bool;
    /// Whether the states are in regions that run together.
    fn are_orthogonal(&self, one: StateId, other: StateId) -> bool;
    /// Its own name, or else that of the state that it is in.
    fn region_name(&self, region: RegionId) -> &str;

    fn is_inside(&self, inner: StateId, outer: StateId) -> bool {
        inner != outer && self.is_within(inner, outer)
    }

    fn holds(&self, region: RegionId, state: StateId) -> bool {
        self.holder_in(region, state).is_some()
    }
}

impl Hierarchy for Chart {
    fn regions_around(&self, state: StateId) -> impl Iterator<Item = RegionId> {
        self.ancestors(state).map(|it| self.states[it].region)
    }

    fn holder_in(&self, region: RegionId, state: StateId) -> Option<StateId> {
        self.ancestors(state).find(|&it| self.states[it].region == region)
    }

    fn is_within(&self, inner: StateId, outer: StateId) -> bool {
        self.ancestors(inner).any(|it| it == outer)
    }

    fn are_orthogonal(&self, one: StateId, other: StateId) -> bool {
        let are_siblings =
            |a: RegionId, b: RegionId| a != b && self.regions[a].parent == self.regions[b].parent;
        self.regions_around(one).any(|a| self.regions_around(other).any(|b| are_siblings(a, b)))
    }

    fn region_name(&self, region: RegionId) -> &str {
        match &self.regions[region] {
            region if !region.name.is_empty() => &region.name,
            region => region.parent.map_or("diagram", |it| &self.states[it].name),
        }
    }
}
