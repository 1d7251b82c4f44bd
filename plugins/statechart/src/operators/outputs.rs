//! The operator on outputs and signals that have no arguments.

use std::collections::BTreeSet;

use mutrig_sdk::views::chart::{Chart, Dialect, Edit, Site, Statement};

use super::Mutation;
use crate::names::Names;

pub fn wrong_output(chart: &Chart) -> Vec<Mutation> {
    let all = chart.sites().flat_map(|site| chart.statements(site));
    let outputs = BTreeSet::from_iter(all.filter_map(Statement::emitted));
    let (names, mut mutants) = (Names::of(chart), Vec::new());
    for site in chart.sites() {
        let statements = chart.statements(site);
        let (owner, span) = match site {
            Site::Effect(id) => (&chart.states[chart.owner(site)], chart.transitions[id].span),
            _ => (&chart.states[chart.owner(site)], chart.states[chart.owner(site)].span),
        };
        let mut replace = |range, new: Option<&str>, change: String| {
            let mut statements = statements.to_vec();
            statements.splice(range, new.map(|name| Statement::Emit(name.into())));
            let description = format!("`{}` {change}", names.site(site));
            let edits = vec![Edit::SetStatements(site, statements)];
            mutants.push(Mutation { description, span, edits });
        };
        for (index, statement) in statements.iter().enumerate() {
            let Some(own) = statement.emitted() else { continue };
            let earlier = statements[..index].iter().filter(|&it| it == statement).count();
            let which = if earlier == 0 { own.into() } else { format!("{own} ({})", earlier + 1) };
            replace(index..index + 1, None, format!("does not give {which}"));
            for &other in outputs.iter().filter(|&&other| other != own) {
                replace(index..index + 1, Some(other), format!("gives {other} instead of {which}"));
            }
        }
        // To a Mealy machine, silence is an output like any other.
        let is_transition = matches!(site, Site::Effect(_)) && owner.kind.is_proper();
        if chart.dialect == Dialect::Mealy && is_transition && statements.is_empty() {
            for &other in &outputs {
                replace(0..0, Some(other), format!("gives {other} instead of nothing"));
            }
        }
    }
    mutants
}
