//! A program in the terms of the search crate.

use std::collections::BTreeSet;

use mutrig_sdk::{Event, Value};
use mutrig_search::{Decision, Note, Outline};

use crate::{Arguments, Cause, Data, Emitted, Failure, Program, Span, Trace, Type};

/// Numbers the statements and decisions of all rules, as the criteria count them.
pub struct Ledger {
    /// It has neither states nor transitions.
    pub outline: Outline,
    program: Program,
    /// For each rule, the numbers of its first statement and of its first decision.
    firsts: Vec<(u32, u32)>,
}

impl Ledger {
    pub fn new(program: &Program) -> Self {
        let variables = program.variables().iter().map(|it| it.name.clone()).collect();
        let (mut outline, mut firsts) = (Outline { variables, ..Outline::default() }, Vec::new());
        for rule in program.rules.iter() {
            firsts.push((outline.statements.len() as u32, outline.decisions.len() as u32));
            outline.statements.extend(rule.outline().statements.iter().map(Span::line));
            outline.decisions.extend(rule.outline().decisions.iter().map(|it| Decision {
                name: format!("`{}` in {}", it.span.line(), rule.text.name),
                conditions: it.conditions.iter().take(64).map(Span::line).collect(),
            }));
        }
        Self { outline, program: program.clone(), firsts }
    }

    /// What a trace of the original's rule covers.
    pub fn notes(&self, rule: usize, trace: &Trace) -> impl Iterator<Item = Note> {
        let (statement, decision) = self.firsts[rule];
        let statements = trace.statements.iter().map(move |it| Note::Statement(statement + it));
        let decisions = trace.decisions.iter().map(move |decided| {
            let mask = |counts: fn(Option<bool>) -> bool| {
                let bits = (0..64).zip(&decided.conditions).filter(|it| counts(*it.1));
                bits.map(|(bit, _)| 1u64 << bit).sum()
            };
            Note::Decision {
                decision: decision + decided.decision,
                known: mask(|it| it.is_some()),
                values: mask(|it| it == Some(true)),
                outcome: decided.outcome,
            }
        });
        let accesses = trace.accesses.iter().map(move |&access| {
            let access = &self.program.rule(rule).outline().accesses[access as usize];
            (if access.defines { Note::Write } else { Note::Read })(access.variable)
        });
        statements.chain(decisions).chain(accesses)
    }
}

impl Program {
    /// An event's arguments as values of the rule's parameters, or else why they are none.
    pub fn read_arguments(&self, rule: usize, args: &[Value]) -> Result<Vec<Data>, String> {
        let parameters = &self.rule(rule).parameters;
        if args.len() != parameters.len() {
            return Err(format!("it takes {} arguments", parameters.len()));
        }
        let read = parameters.iter().zip(args).map(|(it, value)| {
            self.read(&it.ty, value).ok_or_else(|| format!("`{}` must be in `{}`", it.name, it.ty))
        });
        read.collect()
    }

    /// The quotes that variables, arguments and outputs can be.
    pub fn words(&self) -> Vec<String> {
        let variables = self.variables().iter().map(|it| &it.ty);
        let parameters = self.rules.iter().flat_map(|rule| &rule.parameters).map(|it| &it.ty);
        let actions = self.rules.iter().flat_map(|rule| &rule.action);
        let terms = actions.flat_map(|action| action.nodes()).map(|node| &node.ty);
        let quotes = variables.chain(parameters).chain(terms).flat_map(|ty| match ty.shape() {
            Type::Quotes(quotes) => &quotes[..],
            _ => &[],
        });
        BTreeSet::from_iter(quotes.map(|it| it.name())).into_iter().map(String::from).collect()
    }
}

impl Emitted {
    /// Where the program's outputs are the actions from `first` on.
    pub fn event(&self, first: u32) -> Event {
        Event { action: first + self.output, args: self.args.iter().map(Data::to_value).collect() }
    }
}

impl From<Arguments> for mutrig_search::Arguments {
    fn from(Arguments { tuples, exhaustive, work }: Arguments) -> Self {
        let tuples = tuples.iter().map(|it| it.iter().map(Data::to_value).collect()).collect();
        // Evaluating a rule takes several of the searches' units.
        Self { tuples, sampled: !exhaustive, work: 6 * work }
    }
}

impl From<Box<Failure>> for mutrig_search::Failure {
    fn from(failure: Box<Failure>) -> Self {
        if failure.cause == Cause::Endless {
            return Self::Endless;
        }
        let diagnostic = failure.diagnostic();
        Self::Error {
            kind: failure.cause.kind(),
            message: diagnostic.message,
            at: Some(diagnostic.at),
        }
    }
}
