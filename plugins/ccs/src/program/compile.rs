//! From the view to a program, with an error for each name that is unknown or misused.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use mutrig_input::{Diagnostic, Result, Source};
use mutrig_sdk::Span;
use mutrig_sdk::views::ccs::{Ccs, Data, Form, Prefix};

use super::terms::Traits;
use super::{DISPLAY, Definition, Expr, Names, Program, TAU, Term, recursion};

const MAX_VARIABLES: usize = 1000;

/// The variables that a process needs, each with a place where it is used.
type Needs = BTreeMap<u32, Span>;

struct Compiler<'a> {
    view: &'a Ccs,
    program: Program,
    /// The term of each process so far.
    terms: Vec<usize>,
    /// For each process, until the process around it takes them over.
    needs: Vec<Needs>,
    /// How many values each action carries, and the first place that says so.
    arities: HashMap<u32, (usize, Span)>,
}

impl Program {
    pub fn new(view: &Ccs, source: Source, names: Arc<Names>) -> Result<Self> {
        let (terms, definitions, redefined, start, arities, spontaneous) = Default::default();
        let source = source.into();
        let program =
            Self { source, names, terms, definitions, redefined, start, arities, spontaneous };
        let mut compiler = Compiler::new(view, program);
        for definition in &view.definitions {
            let declared =
                Definition { parameters: compiler.variables(&definition.parameters)?, body: 0 };
            let all = Arc::make_mut(&mut compiler.program.definitions);
            if all.insert(view.at(definition.name).into(), declared).is_some() {
                return Err(compiler.named(definition.name, "is defined twice"));
            }
        }
        compiler.processes()?;
        for (index, definition) in view.definitions.iter().enumerate() {
            let parameters = &compiler.program.definitions[index].parameters;
            let body = compiler.closed(definition.body, parameters)?;
            Arc::make_mut(&mut compiler.program.definitions)[index].body = body;
        }
        compiler.program.start = compiler.closed(view.start, &[])?;
        compiler.settle_actions()?;
        let mut program = compiler.program;
        recursion::check(&program, 0..view.definitions.len())?;
        program.terms.share();
        Ok(program)
    }

    /// This program with one definition replaced by that of `view`, at a cost that does not grow
    /// with the rest. `None` if that changes what the rest means.
    pub fn redefine(&self, index: usize, view: &Ccs) -> Result<Option<Self>> {
        let [new] = &view.definitions[..] else { return Ok(None) };
        let is_same = self.definitions.get_index_of(view.at(new.name)) == Some(index);
        if !is_same || new.parameters.len() != self.definitions[index].parameters.len() {
            return Ok(None);
        }
        let program = Self {
            source: self.source.clone(),
            names: self.names.clone(),
            terms: self.terms.shared(),
            definitions: self.definitions.clone(),
            redefined: None,
            start: self.start,
            arities: Arc::default(),
            spontaneous: Vec::new(),
        };
        let mut compiler = Compiler::new(view, program);
        compiler.processes()?;
        let parameters = compiler.variables(&new.parameters)?;
        let body = compiler.closed(new.body, &parameters)?;
        compiler.settle_actions()?;
        let Compiler { mut program, arities, .. } = compiler;
        let fits = program.arities.len() == self.arities.len()
            && program.spontaneous == self.spontaneous
            && arities.iter().all(|(action, it)| {
                it.0 == self.arities[*action as usize] || self.spontaneous.contains(action)
            });
        program.arities = self.arities.clone();
        program.redefined = Some((index, Definition { parameters, body }));
        recursion::check(&program, [index])?;
        Ok(fits.then_some(program))
    }
}

impl<'a> Compiler<'a> {
    fn new(view: &'a Ccs, program: Program) -> Self {
        Self { view, program, terms: Vec::new(), needs: Vec::new(), arities: HashMap::new() }
    }

    fn processes(&mut self) -> Result<()> {
        self.view.processes.iter().try_for_each(|process| self.add(process.span, &process.form))
    }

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
        if needs.len() > MAX_VARIABLES {
            return Err(self.error(span, format!("this needs more than {MAX_VARIABLES} variables")));
        }
        let traits = Traits { free: needs.keys().copied().collect(), offset: span.start };
        self.terms.push(self.program.terms.insert(term, traits));
        self.needs.push(std::mem::take(needs));
        Ok(())
    }

    fn part(&mut self, process: usize, needs: &mut Needs) -> usize {
        needs.append(&mut self.needs[process]);
        self.terms[process]
    }

    fn callee(&self, name: Span, given: usize) -> Result<usize> {
        let (text, defined) = (self.view.at(name), &self.program.definitions);
        let Some(definition) = defined.get_index_of(text) else {
            let error = self.named(name, "is not defined");
            let error = error.help("an action needs a continuation, as in `a(x):STOP`");
            return Err(error.suggest(text, defined.keys().map(String::as_str).chain(["STOP"])));
        };
        match defined[definition].parameters.len() {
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
        let (name, names) = (self.view.at(name), &mut self.program.names);
        let known = names.actions.get_index_of(name);
        known.unwrap_or_else(|| Arc::make_mut(names).actions.insert_full(name.into()).0) as u32
    }

    fn variable(&mut self, name: Span) -> u32 {
        let (name, names) = (self.view.at(name), &mut self.program.names);
        let known = names.variables.get_index_of(name);
        known.unwrap_or_else(|| Arc::make_mut(names).variables.insert_full(name.into()).0) as u32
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
            let variable = self.variable(name);
            if variables.len() == MAX_VARIABLES {
                return Err(
                    self.error(name, format!("this binds more than {MAX_VARIABLES} variables"))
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
            let variable = self.variable(name);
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
        *arities = actions.map(|action| self.arities.get(&action).map_or(0, |it| it.0)).collect();
        let number = |name| names.actions.get_index_of(name).map(|action| action as u32);
        let sent = |tau| {
            terms.own().any(|term| matches!(*term, Term::Output { action, .. } if action == tau))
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
