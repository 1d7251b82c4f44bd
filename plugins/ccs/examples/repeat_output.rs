//! An operator for CCS: a message is sent again, as by a retry that was not needed.

use mutrig_sdk::views::ccs::{Ccs, Data, Form, Prefix};
use mutrig_sdk::{Item, Mutation, Mutations, Operator, Plugin, Result, Splice, Table};

mutrig_sdk::export_plugin!(Plugin::default().operator(RepeatOutput::default()));

#[derive(Clone, Default)]
struct RepeatOutput {
    retries: Option<u8>,
}

impl Operator for RepeatOutput {
    type View = Ccs;

    fn name(&self) -> &str {
        "repeat-output"
    }

    fn summary(&self) -> &str {
        "An output happens more than once"
    }

    /// Reads `[operators.repeat-output]` in the campaign.
    fn configure(&mut self, options: &mut Table) -> Result<()> {
        self.retries = options.get("retries", Item::integer)?;
        Ok(())
    }

    fn mutate(&self, ccs: &Ccs) -> Result<Mutations<Ccs>> {
        let (retries, mut mutations) = (usize::from(self.retries.unwrap_or(1)), Vec::new());
        for process in &ccs.processes {
            let Form::Prefix { prefix: Prefix { span, data: Data::Output(_), .. }, .. } =
                process.form
            else {
                continue;
            };
            let definition = ccs.definitions.iter().find(|it| it.span.contains(span));
            let owner = definition.map_or("the initial process", |it| ccs.at(it.name));
            let output = ccs.at(span);
            mutations.push(Mutation {
                // The mutant's id derives from the description, so it gives no line or index.
                description: format!("in {owner}, `{output}` happens {} times", retries + 1),
                span,
                edits: vec![Splice::insert(span.start, format!("{output}:").repeat(retries))],
            });
        }
        Ok(mutations)
    }
}

#[cfg(test)]
mod tests {
    use mutrig_sdk::testing;

    use super::*;

    /// The text of each mutant.
    fn mutants(options: &str) -> Result<Vec<String>> {
        // Written by `mutrig export sample.ccs --to view > sample.view`.
        let ccs: Ccs = testing::view(include_bytes!("../sample.view"))?;
        let mutations = testing::mutate(RepeatOutput::default(), options, &ccs)?;
        mutations.iter().map(|mutation| Splice::apply(&ccs.text, &mutation.edits)).collect()
    }

    #[test]
    fn each_output_is_written_twice() -> Result<()> {
        let mutants = mutants("")?;
        assert_eq!(mutants.len(), 2, "`coin` is an input");
        assert!(mutants.iter().any(|it| it.contains("coin:~tea:~change(5):~change(5):Machine")));
        Ok(())
    }

    #[test]
    fn the_campaign_can_say_how_often() -> Result<()> {
        assert!(mutants("retries = 2")?.iter().any(|it| it.contains("~tea:~tea:~tea:")));
        assert!(mutants("retries = -1").is_err());
        Ok(())
    }
}
