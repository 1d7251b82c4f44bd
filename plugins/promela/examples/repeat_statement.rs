//! An operator for Promela: a message is sent again, or an update is applied again.

use mutrig_sdk::views::promela::{Promela, StatementKind};
use mutrig_sdk::{Mutation, Mutations, Operator, Plugin, Result, Splice, Table};

mutrig_sdk::export_plugin!(Plugin::default().operator(RepeatStatement::default()));

#[derive(Clone, Default)]
struct RepeatStatement {
    /// The only kind of statement to repeat.
    only: Option<StatementKind>,
}

const KINDS: [(&str, StatementKind); 2] =
    [("sends", StatementKind::Send), ("assignments", StatementKind::Assignment)];

impl Operator for RepeatStatement {
    type View = Promela;

    fn name(&self) -> &str {
        "repeat-statement"
    }

    fn summary(&self) -> &str {
        "A send or an assignment runs twice"
    }

    /// Reads `[operators.repeat-statement]` in the campaign.
    fn configure(&mut self, options: &mut Table) -> Result<()> {
        self.only = options.get("only", |item| item.choice(&KINDS))?;
        Ok(())
    }

    fn mutate(&self, model: &Promela) -> Result<Mutations<Promela>> {
        let mut mutations = Vec::new();
        for statement in &model.statements {
            let is_repeatable = KINDS.iter().any(|&(_, kind)| kind == statement.kind);
            if is_repeatable && self.only.is_none_or(|kind| kind == statement.kind) {
                let (text, routine) = (model.text(statement.span), statement.routine as usize);
                mutations.push(Mutation {
                    // The mutant's id derives from the description, so it gives no line or index.
                    description: format!(
                        "in {}, `{text}` runs twice",
                        model.routines[routine].name
                    ),
                    span: statement.span,
                    edits: vec![Splice::insert(statement.span.end, format!("; {text}"))],
                });
            }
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
        // Written by `mutrig export sample.pml --to view > sample.view`.
        let model: Promela = testing::view(include_bytes!("../sample.view"))?;
        let mutations = testing::mutate(RepeatStatement::default(), options, &model)?;
        mutations.iter().map(|mutation| Splice::apply(&model.text, &mutation.edits)).collect()
    }

    #[test]
    fn each_send_and_assignment_is_written_twice() -> Result<()> {
        let mutants = mutants("")?;
        assert_eq!(mutants.len(), 3);
        assert!(mutants[0].contains("{ line!1; line!1; line!2 }"));
        Ok(())
    }

    #[test]
    fn the_campaign_can_choose_one_kind() -> Result<()> {
        assert!(mutants("only = 'assignments'")?[0].contains("received++; received++;"));
        assert!(mutants("only = 'guards'").is_err());
        Ok(())
    }
}
