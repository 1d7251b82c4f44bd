//! Operators on expressions.

use mutrig_sdk::views::promela::{Expression, ExpressionKind, Promela, StatementKind};
use mutrig_sdk::{Span, Splice};

use super::{Mutation, mutant, quote};

pub fn comparisons(model: &Promela) -> Vec<Mutation> {
    operators(model, |mark| match mark {
        "<" => &["<=", ">="],
        "<=" => &["<", ">"],
        ">" => &[">=", "<="],
        ">=" => &[">", "<"],
        "==" => &["!="],
        "!=" => &["=="],
        _ => &[],
    })
}

pub fn arithmetic(model: &Promela) -> Vec<Mutation> {
    operators(model, |mark| match mark {
        "+" => &["-"],
        "-" | "*" => &["+"],
        "/" => &["*"],
        "%" => &["/"],
        "++" => &["--"],
        "--" => &["++"],
        "<<" => &[">>"],
        ">>" => &["<<"],
        "&" | "^" => &["|"],
        "|" => &["&"],
        _ => &[],
    })
}

pub fn connectives(model: &Promela) -> Vec<Mutation> {
    operators(model, |mark| match mark {
        "&&" => &["||"],
        "||" => &["&&"],
        _ => &[],
    })
}

fn operators(model: &Promela, others: fn(&str) -> &[&str]) -> Vec<Mutation> {
    replace(model, |expression, text| {
        let others = if expression.kind == ExpressionKind::Operator { others(text) } else { &[] };
        // `a + -b` without its spaces must not become `a--b`.
        let signed = model.text[expression.span.end as usize..].starts_with('-') && text == "+";
        others.iter().map(|other| format!("{other}{}", if signed { " " } else { "" })).collect()
    })
}

pub fn drop_operands(model: &Promela) -> Vec<Mutation> {
    replace(model, |expression, _| match expression.kind {
        ExpressionKind::Connective(left, right) => {
            [left, right].map(|kept| model.text(kept).to_owned()).into()
        }
        _ => Vec::new(),
    })
}

pub fn negations(model: &Promela) -> Vec<Mutation> {
    replace(model, |expression, text| match expression.kind {
        ExpressionKind::Condition => vec![format!("!({text})")],
        ExpressionKind::Probe => {
            let opposites =
                [("nempty", "empty"), ("nfull", "full"), ("empty", "nempty"), ("full", "nfull")];
            let probe = text.trim_start_matches(['(', ' ']);
            let found = opposites.into_iter().find(|(word, _)| probe.starts_with(word));
            Vec::from_iter(found.map(|(word, opposite)| text.replacen(word, opposite, 1)))
        }
        _ => Vec::new(),
    })
}

pub fn constants(model: &Promela) -> Vec<Mutation> {
    replace(model, |expression, text| {
        let ExpressionKind::Constant(value) = expression.kind else { return Vec::new() };
        let is_field = model.statement(expression.statement).kind == StatementKind::Receive;
        match text {
            "true" => vec!["false".into()],
            "false" => vec!["true".into()],
            // A named constant keeps its name, where SPIN takes an expression.
            _ if text.starts_with(char::is_alphabetic) && !is_field => neighbours(value)
                .map(|it| format!("({text} {} 1)", if it > value { '+' } else { '-' }))
                .collect(),
            _ => neighbours(value).map(|it| it.to_string()).collect(),
        }
    })
}

/// One more and one less, as far as they are not negative.
pub fn neighbours(value: i32) -> impl Iterator<Item = i32> {
    [value.checked_add(1), value.checked_sub(1)].into_iter().flatten().filter(|&it| it >= 0)
}

/// Each name is mistaken for the one declared after it.
pub fn mtypes(model: &Promela) -> Vec<Mutation> {
    replace(model, |expression, text| {
        let sets = model.mtypes.iter().filter(|_| expression.kind == ExpressionKind::Mtype);
        let next = |set: &'_ Vec<String>| {
            Some(set[(set.iter().position(|name| name == text)? + 1) % set.len()].clone())
        };
        sets.filter_map(next).filter(|next| next != text).collect()
    })
}

/// One mutant for each text that `others` gives for each expression and its own text.
fn replace(model: &Promela, others: impl Fn(&Expression, &str) -> Vec<String>) -> Vec<Mutation> {
    let mut mutants = Vec::new();
    for expression @ &Expression { span, statement, .. } in &model.expressions {
        let (statement, old) = (model.statement(statement), model.text(span));
        let around = statement.span;
        for new in others(expression, old) {
            let what = if around.contains(span) {
                let before = model.text(Span { end: span.start, ..around });
                let after = model.text(Span { start: span.end, ..around });
                let after = if statement.bodies.is_empty() {
                    after
                } else {
                    after.split('{').next().unwrap_or(after)
                };
                let [old, new] = [old, &new].map(|it| quote(&[before, it, after].concat()));
                format!("{old} becomes {new}")
            } else {
                format!(
                    "{} becomes {} within {}",
                    quote(old),
                    quote(&new),
                    quote(model.text(around))
                )
            };
            mutants.push(mutant(model, statement, &what, vec![Splice::new(span, new)]));
        }
    }
    mutants
}
