//! The built-in operators. They use nothing that a user's operator could not.

mod atomicity;
mod expressions;
mod statements;

use hashbrown::HashMap;
use mutrig_sdk::views::promela::{Promela, Statement, StatementKind};
use mutrig_sdk::{Operator, Result, Splice};

type Mutation = mutrig_sdk::Mutation<Vec<Splice>>;

pub const OPERATORS: [PromelaOperator; 17] = [
    PromelaOperator(
        "change-comparison",
        "A comparison is off by one, or the opposite",
        expressions::comparisons,
    ),
    PromelaOperator(
        "change-arithmetic",
        "A calculation uses the wrong operator",
        expressions::arithmetic,
    ),
    PromelaOperator("change-connective", "`&&` and `||` are confused", expressions::connectives),
    PromelaOperator(
        "drop-operand",
        "A condition lacks one of its parts",
        expressions::drop_operands,
    ),
    PromelaOperator("negate-guard", "A guard waits for the opposite", expressions::negations),
    PromelaOperator(
        "change-constant",
        "A constant is off by one, or the opposite",
        expressions::constants,
    ),
    PromelaOperator("change-mtype", "A message or a state has the wrong name", expressions::mtypes),
    PromelaOperator("drop-assignment", "A variable is not set", |it| {
        statements::drop(it, StatementKind::Assignment)
    }),
    PromelaOperator("drop-send", "A message is not sent", |it| {
        statements::drop(it, StatementKind::Send)
    }),
    PromelaOperator("drop-receive", "A message is not awaited", |it| {
        statements::drop(it, StatementKind::Receive)
    }),
    PromelaOperator("drop-guard", "A condition is not awaited", |it| {
        statements::drop(it, StatementKind::Guard)
    }),
    PromelaOperator("drop-call", "An inline or a macro is not called", |it| {
        statements::drop(it, StatementKind::Call)
    }),
    PromelaOperator("drop-option", "An `if` or a `do` lacks an option", statements::drop_options),
    PromelaOperator("swap-statements", "Two statements run in the wrong order", statements::swap),
    PromelaOperator(
        "change-capacity",
        "A channel holds one message more or fewer",
        statements::capacities,
    ),
    PromelaOperator("remove-atomic", "An `atomic` or a `d_step` is forgotten", atomicity::remove),
    PromelaOperator("shrink-atomic", "An `atomic` or a `d_step` ends too soon", atomicity::shrink),
];

/// A name, a summary, and the function that lists the mutants.
#[derive(Clone)]
pub struct PromelaOperator(&'static str, &'static str, fn(&Promela) -> Vec<Mutation>);

impl Operator for PromelaOperator {
    type View = Promela;

    const SIFTED: bool = true;

    fn name(&self) -> &str {
        self.0
    }

    fn summary(&self) -> &str {
        self.1
    }

    /// A description gives no line, since the mutant's id derives from it. Equal ones get numbers.
    fn mutate(&self, model: &Promela) -> Result<Vec<Mutation>> {
        let (mut mutants, mut counts) = (self.2(model), HashMap::new());
        mutants.sort_by_key(|mutant| mutant.span.start);
        for mutant in &mut mutants {
            let count = counts.entry(mutant.description.clone()).or_insert(0);
            *count += 1;
            if *count > 1 {
                mutant.description += &format!(" ({count})");
            }
        }
        Ok(mutants)
    }
}

/// Text on one line and in backquotes, cut if it is long.
fn quote(text: &str) -> String {
    let words = Vec::from_iter(text.split_whitespace().take(60)).join(" ");
    match words.char_indices().nth(60) {
        Some((cut, _)) => format!("`{}…`", &words[..cut]),
        None => format!("`{words}`"),
    }
}

/// A mutant that differs in or at a statement.
fn mutant(model: &Promela, at: &Statement, what: &str, edits: Vec<Splice>) -> Mutation {
    let description = format!("in {}, {what}", model.routines[at.routine as usize].name);
    Mutation { description, span: edits[0].span, edits }
}
