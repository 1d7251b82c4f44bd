//! Operators on `atomic` and `d_step`.

use mutrig_sdk::views::promela::{Promela, Statement, StatementKind};
use mutrig_sdk::{Span, Splice};

use super::{Mutation, mutant, quote};

/// Only the keyword goes: the braces stay, since they are a scope.
pub fn remove(model: &Promela) -> Vec<Mutation> {
    let is_one_step = |inner: &[&Statement]| matches!(inner, [only] if only.bodies.is_empty() && only.kind != StatementKind::Call);
    let remove = |Block { whole, keyword, .. }| {
        let what = format!("{} can be interrupted anywhere", quote(model.text(whole.span)));
        mutant(model, whole, &what, vec![Splice::new(keyword, "")])
    };
    blocks(model).filter(|block| !is_one_step(&block.inner)).map(remove).collect()
}

/// Cuts a block in two, between each two of its statements.
pub fn shrink(model: &Promela) -> Vec<Mutation> {
    let mut mutants = Vec::new();
    for Block { whole, keyword, inner } in blocks(model).filter(|block| block.inner.len() > 2) {
        for (before, after) in (1..inner.len()).map(|cut| inner.split_at(cut)) {
            let mut edits = vec![Splice::new(keyword, "")];
            for part in [before, after] {
                // Declarations stay outside, where the other part can see them.
                let declared = part.iter().rposition(|it| it.kind == StatementKind::Declaration);
                let part = &part[declared.map_or(0, |last| last + 1)..];
                if let (Some(first), Some(last)) = (part.first(), part.last()) {
                    edits.push(Splice::insert(
                        first.span.start,
                        format!("{} {{ ", model.text(keyword)),
                    ));
                    edits.push(Splice::insert(last.span.end, " }"));
                }
            }
            let (block, next) = (quote(model.text(whole.span)), quote(model.text(after[0].span)));
            if !matches!(after[0].kind, StatementKind::Jump | StatementKind::Idle) {
                let what = format!("{block} can be interrupted before {next}");
                mutants.push(mutant(model, whole, &what, edits));
            }
        }
    }
    mutants
}

struct Block<'a> {
    whole: &'a Statement,
    /// `atomic`, `d_step`, or a macro that stands for one.
    keyword: Span,
    inner: Vec<&'a Statement>,
}

fn blocks(model: &Promela) -> impl Iterator<Item = Block<'_>> {
    model.statements.iter().filter(|it| it.kind == StatementKind::Atomic).filter_map(|whole| {
        let (word, _) = model.text(whole.span).split_once('{')?;
        let keyword = Span { end: whole.span.start + word.trim_end().len() as u32, ..whole.span };
        let inner = whole.bodies[0].statements.iter().map(|&id| model.statement(id)).collect();
        (keyword.end <= whole.bodies[0].span.start).then_some(Block { whole, keyword, inner })
    })
}
