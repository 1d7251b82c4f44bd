//! An operator for state diagrams: a state whose case is missing from the firmware's `switch`.

use mutrig_sdk::views::chart::{Chart, Edit};
use mutrig_sdk::{Item, Mutation, Mutations, Operator, Plugin, Result, Snippet, Table};

mutrig_sdk::export_plugin!(Plugin::default().operator(DeafState::default()));

#[derive(Clone, Default)]
struct DeafState {
    /// The states to leave alone. A `Snippet` knows its line in the campaign.
    except: Vec<Snippet>,
}

impl Operator for DeafState {
    type View = Chart;

    fn name(&self) -> &str {
        "deaf-state"
    }

    fn summary(&self) -> &str {
        "A state ignores every event"
    }

    /// Reads `[operators.deaf-state]` in the campaign.
    fn configure(&mut self, options: &mut Table) -> Result<()> {
        self.except = options.get_all("except", Item::text)?;
        Ok(())
    }

    fn mutate(&self, chart: &Chart) -> Result<Mutations<Chart>> {
        let names = || chart.states.iter().map(|state| state.name.as_str());
        if let Some(name) = self.except.iter().find(|name| names().all(|it| it != name.text)) {
            let error = name.error(format!("the diagram has no state `{}`", name.text));
            return Err(error.suggest(&name.text, names()).into());
        }

        let mut mutations = Vec::new();
        for (id, state) in chart.states.iter().enumerate().filter(|(_, it)| it.kind.is_proper()) {
            let edits: Vec<Edit> = (chart.transitions.iter().enumerate())
                .filter(|(_, it)| it.source == id && it.trigger.event().is_some())
                .map(|(transition, _)| Edit::RemoveTransition(transition))
                .collect();
            if !edits.is_empty() && self.except.iter().all(|name| name.text != state.name) {
                // The mutant's id derives from the description, so it gives no line or index.
                let description = format!("`{}` ignores every event", state.name);
                mutations.push(Mutation { description, span: state.span, edits });
            }
        }
        Ok(mutations)
    }
}

#[cfg(test)]
mod tests {
    use mutrig_sdk::testing;

    use super::*;

    fn mutate(options: &str) -> Result<Mutations<Chart>> {
        // Written by `mutrig export sample.puml --to view > sample.view`.
        let chart = testing::view(include_bytes!("../sample.view"))?;
        testing::mutate(DeafState::default(), options, &chart)
    }

    #[test]
    fn a_state_loses_all_its_transitions() -> Result<()> {
        let mutations = mutate("")?;
        assert_eq!(mutations.len(), 3);
        assert_eq!(mutations[0].description, "`Closed` ignores every event");
        assert_eq!(mutations[0].edits, [Edit::RemoveTransition(1), Edit::RemoveTransition(2)]);
        Ok(())
    }

    #[test]
    fn the_campaign_can_spare_states() -> Result<()> {
        assert_eq!(mutate("except = ['Open', 'Locked']")?.len(), 1);
        assert!(mutate("except = ['Ajar']").is_err());
        Ok(())
    }
}
