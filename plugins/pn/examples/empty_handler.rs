//! An operator for Petri nets: a handler that was declared but never written.

use mutrig_sdk::views::net::{ArcKind, Edit, Net};
use mutrig_sdk::{Item, Mutation, Mutations, Operator, Plugin, Result, Snippet, Table};

mutrig_sdk::export_plugin!(Plugin::default().operator(EmptyHandler::default()));

#[derive(Clone, Default)]
struct EmptyHandler {
    /// The transitions to leave alone. A `Snippet` knows its line in the campaign.
    except: Vec<Snippet>,
}

impl Operator for EmptyHandler {
    type View = Net;

    fn name(&self) -> &str {
        "empty-handler"
    }

    fn summary(&self) -> &str {
        "A transition moves no tokens"
    }

    /// Reads `[operators.empty-handler]` in the campaign.
    fn configure(&mut self, options: &mut Table) -> Result<()> {
        self.except = options.get_all("except", Item::text)?;
        Ok(())
    }

    fn mutate(&self, net: &Net) -> Result<Mutations<Net>> {
        let names = || net.transitions.iter().map(|transition| transition.name.as_str());
        if let Some(name) = self.except.iter().find(|name| names().all(|it| it != name.text)) {
            let error = name.error(format!("the net has no transition `{}`", name.text));
            return Err(error.suggest(&name.text, names()).into());
        }

        let mut mutations = Vec::new();
        for (id, transition) in (0..).zip(&net.transitions) {
            let edits: Vec<Edit> = (transition.arcs.iter())
                .filter(|arc| !matches!(arc.kind, ArcKind::Read | ArcKind::Inhibitor))
                .map(|arc| Edit::SetArc {
                    transition: id,
                    place: arc.place,
                    kind: arc.kind,
                    weight: 0,
                })
                .collect();
            if !edits.is_empty() && self.except.iter().all(|name| name.text != transition.name) {
                // The mutant's id derives from the description, so it gives no line or index.
                let description = format!("`{}` does nothing", transition.name);
                mutations.push(Mutation { description, span: transition.span, edits });
            }
        }
        Ok(mutations)
    }
}

#[cfg(test)]
mod tests {
    use mutrig_sdk::testing;

    use super::*;

    fn mutate(options: &str) -> Result<Mutations<Net>> {
        // Written by `mutrig export sample.net --to view > sample.view`.
        let net = testing::view(include_bytes!("../sample.view"))?;
        testing::mutate(EmptyHandler::default(), options, &net)
    }

    #[test]
    fn a_transition_loses_the_arcs_that_move_tokens_and_keeps_its_conditions() -> Result<()> {
        let mutations = mutate("")?;
        assert_eq!(mutations.len(), 4);
        let lock = &mutations[2];
        assert_eq!(lock.description, "`lock` does nothing");
        assert!(matches!(lock.edits[..], [Edit::SetArc { kind: ArcKind::Output, weight: 0, .. }]));
        Ok(())
    }

    #[test]
    fn the_campaign_can_spare_transitions() -> Result<()> {
        assert_eq!(mutate("except = ['open', 'close']")?.len(), 2);
        assert!(mutate("except = ['opn']").is_err());
        Ok(())
    }
}
