//! Which transitions fire together.

use mutrig_sdk::views::chart::{Dialect, Kind, RegionId, StateId, Trigger};
use mutrig_vdm::Outcome;

use super::arrow::{Arrow, Test};
use super::run::Run;
use crate::hierarchy::Hierarchy;

/// The most ways in which competing transitions can fire at one time.
const MAX_SELECTIONS: usize = 10_000;

impl<'a> Run<'a> {
    /// The transitions of one state that are enabled.
    pub fn enabled(&mut self, state: StateId, trigger: Trigger) -> Outcome<Vec<&'a Arrow>> {
        let mut arrows = Vec::from_iter(self.variant.triggered(state, trigger));
        arrows.sort_by_key(|arrow| arrow.id);
        let (mut enabled, mut otherwise) = (Vec::new(), Vec::new());
        for arrow in arrows {
            match arrow.guard {
                _ if trigger == Trigger::Eventless && self.must_finish_first(arrow) => {}
                Test::Else => otherwise.push(arrow),
                Test::Rule(rule) if !self.holds(rule)? => {}
                _ if self.is_ordered() => return Ok(vec![arrow]),
                _ => enabled.push(arrow),
            }
        }
        Ok(if enabled.is_empty() { otherwise } else { enabled })
    }

    pub fn is_ordered(&self) -> bool {
        self.chart().dialect == Dialect::Scxml
    }

    fn must_finish_first(&self, arrow: &Arrow) -> bool {
        self.variant.machine.waits_for_regions(arrow) && !self.has_finished(arrow.source)
    }

    pub fn has_finished(&self, state: StateId) -> bool {
        let nodes = &self.variant.machine.nodes;
        let mut inside =
            nodes[state].regions.iter().filter_map(|&it| self.configuration.active(it));
        // Each region of a `<parallel>` holds one state, and it is that which must finish.
        let parallel = self.is_ordered() && nodes[state].regions.len() > 1;
        inside.all(|it| match self.chart().states[it].kind {
            Kind::Final => true,
            _ => parallel && !nodes[it].regions.is_empty() && self.has_finished(it),
        })
    }

    /// Each set of transitions that the trigger can fire at once. `None` if they are too many.
    pub fn selections(&mut self, trigger: Trigger) -> Outcome<Option<Vec<Vec<&'a Arrow>>>> {
        let mut found = Vec::new();
        for region in self.chart().regions_of(None) {
            self.gather(region, trigger, &mut found)?;
        }
        if found.len() < 2 {
            return Ok(Some(Vec::from_iter((!found.is_empty()).then_some(found))));
        }
        let inside =
            |inner: &Arrow, outer: &Arrow| self.chart().is_inside(inner.source, outer.source);
        let yields = |it: &Arrow| {
            found.iter().any(|other| inside(other, it) && other.conflicts(it, self.chart()))
        };
        let candidates = Vec::from_iter(found.iter().copied().filter(|it| !yields(it)));
        let mut selections = vec![Vec::new()];
        for (index, &arrow) in candidates.iter().enumerate() {
            let fits =
                |set: &[&Arrow], arrow| set.iter().all(|it| !it.conflicts(arrow, self.chart()));
            let can_wait = !self.is_ordered() && !fits(&candidates[index + 1..], arrow);
            for set in 0..selections.len() {
                if fits(&selections[set], arrow) {
                    selections.extend(can_wait.then(|| selections[set].clone()));
                    selections[set].push(arrow);
                }
            }
            if selections.len() > MAX_SELECTIONS {
                return Ok(None);
            }
        }
        let taken = |set: &[&Arrow], arrow: &Arrow| {
            set.iter().any(|it| it.id == arrow.id || it.conflicts(arrow, self.chart()))
        };
        selections.retain(|set| !set.is_empty() && candidates.iter().all(|it| taken(set, it)));
        Ok(Some(selections))
    }

    /// Adds the enabled transitions nearest to each innermost state. True if each has one.
    fn gather(
        &mut self,
        region: RegionId,
        trigger: Trigger,
        found: &mut Vec<&'a Arrow>,
    ) -> Outcome<bool> {
        let Some(state) = self.configuration.active(region) else { return Ok(false) };
        let regions = &self.variant.machine.nodes[state].regions;
        let mut served = !regions.is_empty();
        for &region in regions {
            served &= self.gather(region, trigger, found)?;
        }
        let own = if served { Vec::new() } else { self.enabled(state, trigger)? };
        found.extend(&own);
        Ok(served || !own.is_empty())
    }
}
