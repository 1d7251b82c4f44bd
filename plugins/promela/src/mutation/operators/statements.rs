//! Operators on statements, options and channels.

use hashbrown::HashSet;
use mutrig_sdk::Splice;
use mutrig_sdk::views::promela::{Body, Promela, Statement, StatementKind};

use super::expressions::neighbours;
use super::{Mutation, mutant, quote};

pub fn drop(model: &Promela, kind: StatementKind) -> Vec<Mutation> {
    // SPIN refuses to verify a loop with a lone `skip` for an option.
    let loops = model.statements.iter().filter(|it| it.kind == StatementKind::Do);
    let options = loops.flat_map(|it| &it.bodies).filter(|option| option.statements.len() == 1);
    let alone: HashSet<u32> = options.map(|option| option.statements[0]).collect();
    let droppable =
        (0..).zip(&model.statements).filter(|(id, it)| it.kind == kind && !alone.contains(id));
    let drop = |(_, statement): (u32, &Statement)| {
        let what = format!("{} is dropped", quote(model.text(statement.span)));
        mutant(model, statement, &what, vec![Splice::new(statement.span, "skip")])
    };
    droppable.map(drop).collect()
}

pub fn drop_options(model: &Promela) -> Vec<Mutation> {
    let mut mutants = Vec::new();
    for choice in &model.statements {
        if matches!(choice.kind, StatementKind::If | StatementKind::Do) && choice.bodies.len() > 1 {
            for option in choice.bodies.iter().filter(|option| !has_label(model, option)) {
                let what = format!("the option {} is dropped", quote(model.text(option.span)));
                mutants.push(mutant(model, choice, &what, vec![Splice::new(option.span, "")]));
            }
        }
    }
    mutants
}

fn has_label(model: &Promela, body: &Body) -> bool {
    let mut statements = body.statements.iter().map(|&id| model.statement(id));
    statements.any(|it| it.labelled || it.bodies.iter().any(|body| has_label(model, body)))
}

pub fn swap(model: &Promela) -> Vec<Mutation> {
    use StatementKind::*;
    let mut mutants = Vec::new();
    for pair in model.bodies().flat_map(|body| body.statements.windows(2)) {
        let pair @ [first, second] = [pair[0], pair[1]].map(|id| model.statement(id));
        let [early, late] = pair.map(|it| model.text(it.span));
        let movable = |it: &&Statement| {
            matches!(it.kind, Guard | Assignment | Send | Receive | Atomic | Call)
        };
        if pair.iter().all(movable) && early != late {
            // A closing brace needs no separator after it, but what takes its place may.
            let ended = |place: &str, text: &str| match place.ends_with('}') {
                true => format!("{text};"),
                false => text.to_owned(),
            };
            let edits = vec![
                Splice::new(first.span, ended(early, late)),
                Splice::new(second.span, ended(late, early)),
            ];
            let what = format!("{} runs before {}", quote(late), quote(early));
            mutants.push(mutant(model, first, &what, edits));
        }
    }
    mutants
}

pub fn capacities(model: &Promela) -> Vec<Mutation> {
    let mut mutants = Vec::new();
    for channel in &model.channels {
        let (span, old) = (channel.capacity, model.text(channel.capacity));
        let others: Vec<_> = match old.parse() {
            Ok(capacity) => neighbours(capacity).map(|it| it.to_string()).collect(),
            Err(_) => vec![format!("{old} + 1"), format!("{old} - 1")],
        };
        mutants.extend(others.into_iter().map(|new| Mutation {
            description: format!("the capacity of {} is {new} instead of {old}", channel.name),
            span,
            edits: vec![Splice::new(span, new)],
        }));
    }
    mutants
}
