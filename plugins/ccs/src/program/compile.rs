//! From the view to a program, with an error for each name that is unknown or misused.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexSet;
use mutrig_input::{Diagnostic, Result, Source};
use mutrig_sdk::Span;
use mutrig_sdk::views::ccs::{Ccs, Data, Form, Prefix};

use super::{DISPLAY, Definition, Expr, Names, Program, TAU, Term, recursion};

const MOST_VARIABLES: usize = 1000;

/// The variables that a process needs, each with a place where it is used.
type Needs = BTreeMap<u32, Span>;

struct Compiler<'a> {
    view: &'a Ccs,
    program: Program,
    /// The names of the definitions.
    defined: IndexSet<&'a str>,
    /// The term of each process so far.
    terms: Vec<usize>,
    /// For each process, until the process around it takes them over.
    needs: Vec<Needs>,
    /// How many values each action carries, and the first place that says so.
    arities: HashMap<u32, (usize, Span)>,
}

impl Program {
    pub fn new(view: &Ccs, source: Source, names: Names) -> Result<Self> {
        let (terms, free, offsets, definitions, start, arities, spontaneous) = Default::default();
        let program =
            Self { source, names, terms, free, offsets, definitions, start, arities, spontaneous };
        let (defined, terms, needs, arities) = Default::default();
        let mut compiler = Compiler { view, program, defined, terms, needs, arities };
        for definition in &view.definitions {
            if !compiler.defined.insert(view.at(definition.name)) {
                return Err(compiler.named(definition.name, "is defined twice"));
            }
        }
        for process in &view.processes {
            compiler.add(process.span, &process.form)?;
        }
        for definition in &view.definitions {
            let parameters = compiler.variables(&definition.parameters)?;
            let body = compiler.closed(definition.body, &parameters)?;
            let name = view.at(definition.name).into();
            compiler.program.definitions.push(Definition { name, parameters, body });
        }
        compiler.program.start = compiler.closed(view.start, &[])?;
        compiler.settle_actions()?;
        recursion::check(&compiler.program)?;
        Ok(compiler.program)
    }
}

impl Compiler<'_> {
    fn add(&mut self, span: Span, form: &Form) -> Result<()> {
        let needs = &mut Needs::new();
        let term = match form {
            Form::Stop => Term::Stop,
            Form::Call { name, arguments } => Term::Call {
                definition: self.callee(*name, arguments.len())?,
                arguments: self.expressions(arguments, needs)?,
            },
            Form::Prefix { prefix, then } => self.prefix(prefix, *then, needs)?,
            Form::Choice(parts) => {
                Term::Choice(parts.iter().map(|&it| self.part(it, needs)).collect())
            }
            Form::Parallel(parts) => {
                Term::Parallel(parts.iter().map(|&it| self.part(it, needs)).collect())
            }
            Form::If { condition, then, otherwise } => Term::If {
                branches: [*then, *otherwise].map(|branch| self.part(branch, needs)),
                condition: self.expression(*condition, needs)?,
            },
            Form::Restrict { process, actions } => {
                self.scope(*process, actions.iter().map(|&action| (action, None)), needs)?
            }
            Form::Relabel { process, pairs } => {
                self.scope(*process, pairs.iter().map(|&[new, old]| (old, Some(new))), needs)?
            }
        };
        if needs.len() > MOST_VARIABLES {
            return Err(
                self.error(span, format!("this needs more than {MOST_VARIABLES} variables"))
            );
        }
        let (term, new) = self.program.terms.insert_full(term);
        if new {
            self.program.free.push(needs.keys().copied().collect());
            self.program.offsets.push(span.start);
        }
        self.terms.push(term);
        self.needs.push(std::mem::take(needs));
        Ok(())
    }

    fn part(&mut self, process: usize, needs: &mut Needs) -> usize {
        needs.append(&mut self.needs[process]);
        self.terms[process]
    }

    fn callee(&self, name: Span, given: usize) -> Result<usize> {
        let text = self.view.at(name);
        let Some(definition) = self.defined.get_index_of(text) else {
            let error = self.named(name, "is not defined");
            let error = error.help("an action needs a continuation, as in `a(x):STOP`");
            return Err(error.suggest(text, self.defined.iter().copied().chain(["STOP"])));
        };
        match self.view.definitions[definition].parameters.len() {
            wanted if wanted == given => Ok(definition),
            wanted => Err(self.named(name, &format!("takes {}, but gets {given}", values(wanted)))),
        }
    }

    fn prefix(&mut self, prefix: &Prefix, then: usize, needs: &mut Needs) -> Result<Term> {
        let (action, then) = (self.action(prefix.action), self.part(then, needs));
        match &prefix.data {
            Data::Input(_) if self.view.at(prefix.action) == DISPLAY => {
                Err(self.named(prefix.action, "is an output").help("write `~display`"))
            }
            Data::Input(names) => {
                self.carries(prefix.action, names.len())?;
                let variables = self.variables(names)?;
                needs.retain(|needed, _| !variables.contains(needed));
                Ok(Term::Input { action, variables, then })
            }
            Data::Output(values) => {
                self.carries(prefix.action, values.len())?;
                Ok(Term::Output { action, values: self.expressions(values, needs)?, then })
            }
        }
    }

    fn scope(
        &mut self,
        inner: usize,
        listed: impl Iterator<Item = (Span, Option<Span>)>,
        needs: &mut Needs,
    ) -> Result<Term> {
        let mut changes = BTreeMap::new();
        for (old, new) in listed {
            let new = new.map(|new| self.action(new));
            if changes.insert(self.action(old), new).is_some() {
                return Err(self.named(old, "is listed twice"));
            }
        }
        Ok(Term::Scope { changes: changes.into_iter().collect(), inner: self.part(inner, needs) })
    }

    fn action(&mut self, name: Span) -> u32 {
        self.program.names.actions.insert_full(self.view.at(name).into()).0 as u32
    }

    fn carries(&mut self, name: Span, count: usize) -> Result<()> {
        let action = self.action(name);
        let (known, at) = *self.arities.entry(action).or_insert((count, name));
        if known == count || self.view.at(name) == DISPLAY {
            return Ok(());
        }
        let line = self.program.source.position(at.start as usize).line;
        Err(self
            .named(name, &format!("carries {} here, but {known} on line {line}", values(count))))
    }

    /// The variables of one input or definition.
    fn variables(&mut self, names: &[Span]) -> Result<Vec<u32>> {
        let mut variables = Vec::new();
        for &name in names {
            let variable =
                self.program.names.variables.insert_full(self.view.at(name).into()).0 as u32;
            if variables.len() == MOST_VARIABLES {
                return Err(
                    self.error(name, format!("this binds more than {MOST_VARIABLES} variables"))
                );
            }
            if variables.contains(&variable) && self.view.at(name) != "_" {
                return Err(self.named(name, "is bound twice"));
            }
            variables.push(variable);
        }
        Ok(variables)
    }

    fn expression(&mut self, index: usize, needs: &mut Needs) -> Result<Expr> {
        Expr::of(self.view, index, &mut |name| {
            let variable = self.variables(&[name])?[0];
            needs.insert(variable, name);
            Ok(variable)
        })
    }

    fn expressions(&mut self, indices: &[usize], needs: &mut Needs) -> Result<Vec<Expr>> {
        indices.iter().map(|&index| self.expression(index, needs)).collect()
    }

    /// The term of a process that may use no variables but these.
    fn closed(&self, process: usize, given: &[u32]) -> Result<usize> {
        let free = self.needs[process].iter().filter(|(variable, _)| !given.contains(variable));
        match free.map(|(_, &at)| at).min_by_key(|at| at.start) {
            None => Ok(self.terms[process]),
            Some(at) => {
                let error = self.named(at, "is a free variable");
                let error = error.help("make it a parameter, or bind it with an input");
                Err(error.suggest(
                    self.view.at(at),
                    given.iter().map(|&it| self.program.variable_name(it)),
                ))
            }
        }
    }

    /// Gives each new name the arity of the old one, and finds the actions that need no partner.
    fn settle_actions(&mut self) -> Result<()> {
        let relabellings = self.view.processes.iter().flat_map(|process| match &process.form {
            Form::Relabel { pairs, .. } => &pairs[..],
            _ => &[],
        });
        let mut known = 0;
        while std::mem::replace(&mut known, self.arities.len()) < known {
            for &[new, old] in relabellings.clone() {
                let old = self.action(old);
                if let Some(&(count, _)) = self.arities.get(&old) {
                    self.carries(new, count)?;
                }
            }
        }
        let Program { names, terms, arities, spontaneous, .. } = &mut self.program;
        let actions = 0..names.actions.len() as u32;
        arities.extend(actions.map(|action| self.arities.get(&action).map_or(0, |it| it.0)));
        let number = |name| names.actions.get_index_of(name).map(|action| action as u32);
        let sent = |tau| {
            terms.iter().any(|term| matches!(*term, Term::Output { action, .. } if action == tau))
        };
        spontaneous.extend(number(DISPLAY));
        spontaneous.extend(number(TAU).filter(|&tau| arities[tau as usize] == 0 && !sent(tau)));
        Ok(())
    }

    fn error(&self, at: Span, message: String) -> Diagnostic {
        self.program.source.error(at.start as usize, message)
    }

    fn named(&self, name: Span, predicate: &str) -> Diagnostic {
        self.error(name, format!("`{}` {predicate}", self.view.at(name)))
    }
}

fn values(count: usize) -> String {
    format!("{count} value{}", if count == 1 { "" } else { "s" })
}
