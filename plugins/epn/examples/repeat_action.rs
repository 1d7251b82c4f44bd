//! An operator for extended nets: an event is handled more than once, as when a contact bounces.

use mutrig_sdk::views::extended::{Edit, ExtendedNet, Piece};
use mutrig_sdk::{Item, Mutation, Mutations, Operator, Plugin, Result, Span, Splice, Table};

mutrig_sdk::export_plugin!(Plugin::default().operator(RepeatAction::default()));

#[derive(Clone, Default)]
struct RepeatAction {
    times: Option<u8>,
}

impl Operator for RepeatAction {
    type View = ExtendedNet;

    fn name(&self) -> &str {
        "repeat-action"
    }

    fn summary(&self) -> &str {
        "A transition's action runs more than once"
    }

    /// Reads `[operators.repeat-action]` in the campaign.
    fn configure(&mut self, options: &mut Table) -> Result<()> {
        self.times = options.get("times", Item::integer)?;
        Ok(())
    }

    fn mutate(&self, model: &ExtendedNet) -> Result<Mutations<ExtendedNet>> {
        let (times, mut mutations) = (self.times.unwrap_or(2), Vec::new());
        for (id, transition) in (0..).zip(&model.net.transitions) {
            let action = &model.inscriptions[id as usize].action.text;
            if action.trim().is_empty() {
                continue;
            }
            // The line break ends a comment that the action may close with.
            let repeated = vec![format!("({action}\n)"); times.into()].join("; ");
            let whole = Span { start: 0, end: action.len() as u32 };
            mutations.push(Mutation {
                // The mutant's id derives from the description, so it gives no line or index.
                description: format!("the action of `{}` runs {times} times", transition.name),
                span: transition.span,
                edits: vec![Edit::Code(Piece::Action(id), Splice::new(whole, repeated))],
            });
        }
        Ok(mutations)
    }
}

#[cfg(test)]
mod tests {
    use mutrig_sdk::testing;

    use super::*;

    fn mutate(options: &str) -> Result<Mutations<ExtendedNet>> {
        // Written by `mutrig export sample.epn.toml --to view > sample.view`.
        let model = testing::view(include_bytes!("../sample.view"))?;
        testing::mutate(RepeatAction::default(), options, &model)
    }

    #[test]
    fn each_action_is_written_twice() -> Result<()> {
        let mutations = mutate("")?;
        assert_eq!(mutations.len(), 2, "`wait` has no action");
        let [Edit::Code(Piece::Action(0), splice)] = &mutations[0].edits[..] else {
            panic!("the first mutant edits the action of `insert`");
        };
        assert_eq!(splice.text, "(credit := credit + coin\n); (credit := credit + coin\n)");
        Ok(())
    }

    #[test]
    fn the_campaign_can_say_how_often() -> Result<()> {
        assert_eq!(mutate("times = 3")?[1].description, "the action of `vend` runs 3 times");
        assert!(mutate("times = 'many'").is_err());
        Ok(())
    }
}
