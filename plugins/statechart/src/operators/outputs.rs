//! The operator on outputs and signals.

use std::collections::BTreeSet;

use mutrig_sdk::Snippet;
use mutrig_sdk::views::chart::{Chart, Code, Dialect, Edit, Site, Statement};
use mutrig_vdm::quote;
use mutrig_vdm::syntax::{self, Op};

use super::Mutation;
use crate::names::{Names, distinct};

/// A place where a statement gives an output.
struct Call {
    statement: usize,
    /// Of the name, in a statement that is code.
    offset: usize,
    name: String,
    arguments: usize,
}

pub fn wrong_output(chart: &Chart) -> Vec<Mutation> {
    let sites = Vec::from_iter(chart.sites().map(|site| (site, calls(chart.statements(site)))));
    let all = sites.iter().flat_map(|(_, calls)| calls);
    let outputs = BTreeSet::from_iter(all.map(|call| (call.name.as_str(), call.arguments)));
    let (names, mut mutants) = (Names::of(chart), Vec::new());
    for &(site, ref calls) in &sites {
        let (statements, owner) = (chart.statements(site), &chart.states[chart.owner(site)]);
        let span =
            if let Site::Effect(id) = site { chart.transitions[id].span } else { owner.span };
        let mut replace = |range, new: Option<Statement>, change: String| {
            let mut statements = statements.to_vec();
            statements.splice(range, new);
            let description = format!("`{}` {change}", names.site(site));
            let edits = vec![Edit::SetStatements(site, statements)];
            mutants.push(Mutation { description, span, edits });
        };
        for (call, which) in calls.iter().zip(distinct(calls.iter().map(|it| it.name.clone()))) {
            let range = call.statement..call.statement + 1;
            // Where there is code, the operators on code drop statements.
            if statements.iter().all(|it| it.code().is_none()) {
                replace(range.clone(), None, format!("does not give {which}"));
            }
            for &(other, _) in
                outputs.iter().filter(|it| it.0 != call.name && it.1 == call.arguments)
            {
                let new = call.renamed(&statements[call.statement], other);
                replace(range.clone(), Some(new), format!("gives {other} instead of {which}"));
            }
        }
        // To a Mealy machine, silence is an output like any other.
        let is_transition = matches!(site, Site::Effect(_)) && owner.kind.is_proper();
        if chart.dialect == Dialect::Mealy && is_transition && statements.is_empty() {
            for &(other, _) in &outputs {
                let new = Statement::Emit(other.into());
                replace(0..0, Some(new), format!("gives {other} instead of nothing"));
            }
        }
    }
    mutants
}

fn calls(statements: &[Statement]) -> Vec<Call> {
    let mut calls = Vec::new();
    for (statement, it) in statements.iter().enumerate() {
        let call = |name: &str, offset, arguments| Call {
            statement,
            offset,
            name: name.into(),
            arguments,
        };
        calls.extend(it.emitted().map(|name| call(name, 0, 0)));
        let Some(code) = it.code() else { continue };
        let tree = syntax::action(&Snippet::new("", &code.text)).ok().flatten();
        calls.extend(tree.iter().flat_map(|tree| tree.nodes()).filter_map(|node| {
            let Op::Emit(output, _) = &node.op else { return None };
            let offset = node.span.range.start + node.span.text().find(&quote(&output.0))?;
            Some(call(&output.0, offset, node.parts.len()))
        }));
    }
    calls
}

impl Call {
    fn renamed(&self, statement: &Statement, name: &str) -> Statement {
        let Some(Code { mut text, span }) = statement.code().cloned() else {
            return Statement::Emit(name.into());
        };
        text.replace_range(self.offset..self.offset + quote(&self.name).len(), &quote(name));
        Statement::Code(Code { text, span })
    }
}
