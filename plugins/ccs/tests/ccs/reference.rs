//! Milner's rules, applied to the syntax with no cleverness. Values are integers.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use mutrig_sdk::Value;
use mutrig_sdk::views::ccs::{Ccs, Data, Form, Operation, Sign};

use crate::{ABP, BUFFER, MUTEX, Subject, load};

type Scope = BTreeMap<String, i64>;

#[derive(Clone)]
enum Agent {
    /// A choice among prefixes.
    Sum(Vec<(usize, Scope)>),
    Parallel(Vec<Agent>),
    Within(usize, Box<Agent>),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Input,
    Output,
    Internal,
}

/// An input is listed once for each tuple of values that it might get.
type Step = (Kind, String, Vec<i64>, Agent);

struct Reference(Ccs);

impl Reference {
    fn value(&self, expression: usize, scope: &Scope) -> i64 {
        let expression = &self.0.expressions[expression];
        match expression.operation {
            Operation::Literal(Value::Int(number)) => number,
            Operation::Binary { sign, operands, .. } => {
                let [left, right] = operands.map(|it| self.value(it, scope));
                match sign {
                    Sign::Plus => left + right,
                    Sign::Minus => left - right,
                    Sign::Remainder => left % right,
                    _ => (left == right).into(),
                }
            }
            _ => scope[self.0.at(expression.span)],
        }
    }

    fn agent(&self, process: usize, scope: &Scope) -> Agent {
        match &self.0.processes[process].form {
            Form::Stop => Agent::Sum(Vec::new()),
            Form::Prefix { .. } => Agent::Sum(vec![(process, scope.clone())]),
            Form::Call { name, arguments } => {
                let callee = self
                    .0
                    .definitions
                    .iter()
                    .find(|it| self.0.at(it.name) == self.0.at(*name))
                    .unwrap();
                let names = callee.parameters.iter().map(|&it| self.0.at(it).into());
                self.agent(
                    callee.body,
                    &names.zip(arguments.iter().map(|&it| self.value(it, scope))).collect(),
                )
            }
            Form::If { condition, then, otherwise } => self
                .agent(*if self.value(*condition, scope) == 1 { then } else { otherwise }, scope),
            Form::Choice(branches) => {
                let prefixes = |&branch| match self.agent(branch, scope) {
                    Agent::Sum(prefixes) => prefixes,
                    _ => panic!("the reference has sequential choices only"),
                };
                Agent::Sum(branches.iter().flat_map(prefixes).collect())
            }
            Form::Parallel(parts) => {
                Agent::Parallel(parts.iter().map(|&it| self.agent(it, scope)).collect())
            }
            Form::Restrict { process: inner, .. } | Form::Relabel { process: inner, .. } => {
                Agent::Within(process, self.agent(*inner, scope).into())
            }
        }
    }

    fn prefix_steps(&self, process: usize, scope: &Scope) -> Vec<Step> {
        let Form::Prefix { prefix, then } = &self.0.processes[process].form else { panic!() };
        let name = self.0.at(prefix.action).to_owned();
        let kind = |end| if name == "tau" { Kind::Internal } else { end };
        match &prefix.data {
            Data::Output(values) => {
                let values = values.iter().map(|&it| self.value(it, scope)).collect();
                vec![(kind(Kind::Output), name.clone(), values, self.agent(*then, scope))]
            }
            Data::Input(names) => Vec::from_iter((0..3_i64.pow(names.len() as u32)).map(|tuple| {
                let values =
                    Vec::from_iter((0..names.len()).map(|at| tuple / 3_i64.pow(at as u32) % 3));
                let mut scope = scope.clone();
                scope.extend(names.iter().map(|&it| self.0.at(it).into()).zip(values.clone()));
                (kind(Kind::Input), name.clone(), values, self.agent(*then, &scope))
            })),
        }
    }

    fn steps(&self, agent: &Agent) -> Vec<Step> {
        let mut all = Vec::new();
        match agent {
            Agent::Sum(prefixes) => {
                all.extend(prefixes.iter().flat_map(|(it, scope)| self.prefix_steps(*it, scope)))
            }
            Agent::Parallel(parts) => {
                let each = parts.iter().enumerate().flat_map(|(at, part)| {
                    self.steps(part).into_iter().map(move |step| (at, step))
                });
                let each = Vec::from_iter(each);
                for (at, (kind, name, values, next)) in &each {
                    let mut parts = parts.clone();
                    parts[*at] = next.clone();
                    all.push((*kind, name.clone(), values.clone(), Agent::Parallel(parts.clone())));
                    for (other, step) in
                        each.iter().filter(|it| it.0 != *at && *kind == Kind::Output)
                    {
                        if (step.0, &step.1, &step.2) == (Kind::Input, name, values) {
                            let mut parts = parts.clone();
                            parts[*other] = step.3.clone();
                            all.push((
                                Kind::Internal,
                                name.clone(),
                                values.clone(),
                                Agent::Parallel(parts),
                            ));
                        }
                    }
                }
            }
            Agent::Within(scope, inner) => {
                for (kind, name, values, next) in self.steps(inner) {
                    let name = match &self.0.processes[*scope].form {
                        _ if kind == Kind::Internal => name,
                        Form::Restrict { actions, .. }
                            if actions.iter().any(|&it| self.0.at(it) == name) =>
                        {
                            continue;
                        }
                        Form::Relabel { pairs, .. } => pairs
                            .iter()
                            .find(|it| self.0.at(it[1]) == name)
                            .map_or(name, |it| self.0.at(it[0]).into()),
                        _ => name,
                    };
                    all.push((kind, name, values, Agent::Within(*scope, next.into())));
                }
            }
        }
        all
    }

    /// Two agents are one if they read the same, with a value beside each free variable.
    fn text(&self, agent: &Agent) -> String {
        match agent {
            Agent::Sum(prefixes) => format!(
                "{:?}",
                Vec::from_iter(prefixes.iter().map(|(it, scope)| self.substituted(*it, scope)))
            ),
            Agent::Parallel(parts) => {
                Vec::from_iter(parts.iter().map(|it| self.text(it))).join("|")
            }
            Agent::Within(_, inner) => self.text(inner),
        }
    }

    /// No model of these tests binds a name twice in one definition.
    fn substituted(&self, process: usize, scope: &Scope) -> String {
        let text = self.0.at(self.0.processes[process].span);
        let words = Vec::from_iter(text.split(|it: char| !it.is_alphanumeric()));
        let values =
            Vec::from_iter(scope.iter().filter(|(name, _)| words.contains(&name.as_str())));
        format!("{text}{values:?}")
    }

    fn counts(text: &str) -> (u64, u64) {
        let reference = Self(load(text).unwrap().view().unwrap().decode().unwrap());
        let start = reference.agent(reference.0.start, &Scope::new());
        let (mut seen, mut edges) = (BTreeSet::from([reference.text(&start)]), 0);
        let mut open = vec![start];
        while let Some(agent) = open.pop() {
            for (.., next) in
                reference.steps(&agent).into_iter().filter(|it| it.0 == Kind::Internal)
            {
                edges += 1;
                if seen.insert(reference.text(&next)) {
                    open.push(next);
                }
            }
        }
        (seen.len() as u64, edges)
    }
}

#[test]
fn the_classics_have_the_counts_of_the_reference() {
    let counts = [BUFFER, MUTEX, ABP].map(|text| Subject::of(text).counts());
    assert_eq!(counts, [BUFFER, MUTEX, ABP].map(Reference::counts));
    // Each cell is empty or full, and the next value is 0 or 1. Either user is at one of three places.
    assert_eq!(counts[..2], [(8, 10), (7, 8)]);
}

/// The variables in scope are `v0` up to `v{bound}`.
fn sequential(rng: &mut Rng, depth: u32, bound: u32, guarded: bool) -> String {
    let value = match rng.u8(..3) {
        0 => rng.u8(..3).to_string(),
        1 => format!("v{}", rng.u32(..=bound)),
        _ => format!("(v{} + 1) % 3", rng.u32(..=bound)),
    };
    let (action, kind) = (rng.choice(["a", "b", "c"]).unwrap(), rng.u8(..12));
    let mut part = |bound, guarded| sequential(rng, depth.saturating_sub(1), bound, guarded);
    match kind {
        0 if depth == 0 => "STOP".into(),
        _ if depth == 0 && guarded => format!("P{}({value})", kind % 3),
        0..3 if depth > 0 => format!("({} ++ {})", part(bound, guarded), part(bound, guarded)),
        3 if depth > 0 => format!(
            "(if (v{bound} = {value}) ({}) ({}))",
            part(bound, guarded),
            part(bound, guarded)
        ),
        4 => format!("tau:{}", part(bound, true)),
        _ if kind % 2 == 0 => format!("~{action}({value}):{}", part(bound, true)),
        _ => format!("{action}(v{}):{}", bound + 1, part(bound + 1, true)),
    }
}

fn system(rng: &mut Rng, depth: u32) -> String {
    let inner = match depth {
        0 => format!("P{}({})", rng.u8(..3), rng.u8(..3)),
        _ => format!("({} || {})", system(rng, depth - 1), system(rng, 0)),
    };
    inner + rng.choice(["", "", "", "", " \\ {a}", "[a/b]", "[b/a, a/b]", "[c/a] \\ {b}"]).unwrap()
}

pub fn program(rng: &mut Rng) -> String {
    let definition = |index| format!("(define P{index}(v0) ({}))\n", sequential(rng, 2, 0, false));
    String::from_iter((0..3).map(definition)) + &system(rng, 2)
}

#[test]
fn random_systems_have_the_counts_of_the_reference() {
    let (mut rng, mut lively) = (Rng::with_seed(1), 0);
    for _ in 0..300 {
        let text = program(&mut rng);
        let counts = Subject::of(&text).counts();
        assert_eq!(counts, Reference::counts(&text), "{text}");
        lively += u32::from(counts.0 > 10);
    }
    assert!(lively > 30, "{lively}");
}
