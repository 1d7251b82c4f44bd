//! An operator for Cypher: a query returns only its first rows. It survives where no test has more.

use mutrig_sdk::views::cypher::{Script, Statement};
use mutrig_sdk::{Item, Mutation, Mutations, Operator, Plugin, Result, Splice, Table};

mutrig_sdk::export_plugin!(Plugin::default().operator(FirstRows::default()));

#[derive(Clone, Default)]
struct FirstRows {
    rows: Option<u32>,
}

impl Operator for FirstRows {
    type View = Script;

    fn name(&self) -> &str {
        "first-rows"
    }

    fn summary(&self) -> &str {
        "RETURN gives only the first rows"
    }

    /// Reads `[operators.first-rows]` in the campaign.
    fn configure(&mut self, options: &mut Table) -> Result<()> {
        self.rows = options.get("rows", Item::integer)?;
        Ok(())
    }

    fn mutate(&self, script: &Script) -> Result<Mutations<Script>> {
        let (limit, mut mutations) = (format!("LIMIT {}", self.rows.unwrap_or(1)), Vec::new());
        let queries = script.statements.iter().filter_map(Statement::query);
        for clause in queries.flat_map(|query| query.branches.iter().flatten()) {
            let Some(result) = clause.projection().filter(|it| it.returns) else { continue };
            let has_one_row = !result.star && result.items.iter().all(|it| it.value.aggregates());
            let edit = match &result.limit {
                _ if has_one_row => continue,
                Some(old) if script.text[old.span.range()].eq_ignore_ascii_case(&limit) => continue,
                Some(old) => Splice::new(old.span, &limit),
                None => Splice::insert(clause.span.end, format!(" {limit}")),
            };
            let words = Vec::from_iter(script.text[clause.span.range()].split_whitespace());
            // The mutant's id derives from the description, so it gives no line or index.
            let description = format!("`{}` gets `{limit}`", words.join(" "));
            mutations.push(Mutation { description, span: clause.span, edits: vec![edit] });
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
        // Written by `mutrig export sample.cypher --to view > sample.view`.
        let script: Script = testing::view(include_bytes!("../sample.view"))?;
        let mutations = testing::mutate(FirstRows::default(), options, &script)?;
        mutations.iter().map(|mutation| Splice::apply(&script.text, &mutation.edits)).collect()
    }

    #[test]
    fn a_limit_is_added_or_lowered() -> Result<()> {
        let mutants = mutants("")?;
        assert_eq!(mutants.len(), 2, "a count has one row anyway");
        assert!(mutants[0].contains("ORDER BY a.name LIMIT 1;"));
        assert!(mutants[1].contains("ORDER BY p.age LIMIT 1;"));
        Ok(())
    }

    #[test]
    fn the_campaign_can_say_how_many() -> Result<()> {
        assert!(mutants("rows = 3")?[0].contains("ORDER BY a.name LIMIT 3;"));
        assert!(mutants("row = 3").is_err());
        Ok(())
    }
}
