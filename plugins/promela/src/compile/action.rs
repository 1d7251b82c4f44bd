//! What simple statements do, and the simple statements that `for` and `select` stand for.

use mutrig_input::Result;

use super::Compiler;
use super::expr::is_blank;
use crate::spec::{Action, Expr, Field, Pattern, Place, Shape, Statement, Width};
use crate::syntax::{
    self, Binary, ExprKind, Initial, Probe, Range, Reference, Span, StatementKind,
};

/// `start; do :: test -> prepare; BODY; advance :: else -> break od`.
pub(super) struct Counting {
    pub start: Statement,
    /// The test, and what fetches a message.
    pub enter: Vec<Statement>,
    pub advance: Statement,
}

pub(super) fn implied(action: Action, span: Span, text: impl Into<String>) -> Statement {
    Statement { action, span, text: Some(text.into()), ..Statement::default() }
}

impl<'a> Compiler<'a> {
    /// `None` for a statement that is not simple.
    pub(super) fn action(&mut self, statement: &'a StatementKind) -> Result<Option<Action>> {
        Ok(Some(match statement {
            StatementKind::Condition(value) => self
                .run(value, None)?
                .map_or_else(|| self.expr(value).map(Action::Condition), Ok)?,
            StatementKind::Assign(target, value) => {
                let place = if is_blank(target) { None } else { Some(self.place(target)?) };
                match (self.run(value, place.clone())?, place) {
                    (Some(run), _) => run,
                    (None, Some(place)) => Action::Assign(place, self.expr(value)?),
                    (None, None) => Action::Print {
                        format: String::new(),
                        values: vec![(self.expr(value)?, 0)],
                    },
                }
            }
            StatementKind::Assert(value) => Action::Assert(self.expr(value)?),
            StatementKind::Send { channel, values, sorted } => Action::Send {
                channel: self.channel_in(channel)?,
                values: self.values(values)?,
                sorted: *sorted,
            },
            StatementKind::Receive { receive, keep } => {
                Action::Receive { pattern: self.pattern(receive)?, keep: *keep }
            }
            StatementKind::Printf { format, values } => self.print(format, values)?,
            StatementKind::Printm(value) => self.print("%e", std::slice::from_ref(value))?,
            StatementKind::SetPriority { pid, priority } => {
                self.spec.uses_priorities = true;
                Action::SetPriority { pid: self.expr(pid)?, priority: self.expr(priority)? }
            }
            StatementKind::Else => Action::Else,
            _ => return Ok(None),
        }))
    }

    fn print(&mut self, format: &str, values: &'a [syntax::Expr]) -> Result<Action> {
        let values = values.iter().map(|value| Ok((self.expr(value)?, self.set_of(value))));
        Ok(Action::Print { format: format.into(), values: values.collect::<Result<_>>()? })
    }

    fn run(&mut self, expr: &'a syntax::Expr, result: Option<Place>) -> Result<Option<Action>> {
        let ExprKind::Run { process, arguments, priority } = &*expr.kind else { return Ok(None) };
        let proctype = self.proctype_named(process)?;
        let arguments = self.values(arguments)?;
        let parameters = self.processes[proctype as usize].parameters.iter();
        let expected: usize = parameters.map(|it| self.scalars_in(&it.ty)).sum::<Result<_>>()?;
        if arguments.len() != expected {
            let (name, given) = (&process.text, arguments.len());
            return Err(self.error(
                expr.span,
                format!("`{name}` takes {expected} values, but is given {given}"),
            ));
        }
        self.spec.uses_priorities |= priority.is_some();
        Ok(Some(Action::Run {
            proctype,
            arguments,
            priority: priority.unwrap_or(1).max(1),
            result,
        }))
    }

    /// A declaration after a process's first statement is a step, which sets the variable anew. As
    /// in SPIN, that step clears only the first element of an array, and no part of a structure.
    pub(super) fn late_declaration(
        &mut self,
        variable: &'a syntax::Variable,
    ) -> Result<Option<Statement>> {
        let value = match (&variable.initial, &variable.length) {
            (None, _) => Expr::Constant(0),
            (Some(Initial::Value(value)), None) => self.expr(value)?,
            _ => return self.declare(variable, true).map(|_| None),
        };
        let is_structure = matches!(variable.ty, syntax::Type::Typedef(_));
        let mut places = self.declare(variable, is_structure)?.places();
        let action = match places.pop() {
            Some(place) if !is_structure => Action::Assign(place, value),
            _ => Action::Condition(Expr::Constant(1)),
        };
        Ok(Some(implied(action, variable.name.span, format!("declare {}", variable.name.text))))
    }

    /// One assignment for each value of a short `select`.
    pub(super) fn selections(
        &mut self,
        variable: &'a Reference,
        bounds: [&'a syntax::Expr; 2],
        span: Span,
    ) -> Result<Vec<Statement>> {
        let (place, from) = (self.place(variable)?, self.size(bounds[0], 0)? as i32);
        let values = from..=self.size(bounds[1], from)? as i32;
        let assign = |value| Action::Assign(place.clone(), Expr::Constant(value));
        Ok(values
            .map(|value| Statement { action: assign(value), span, ..Statement::default() })
            .collect())
    }

    pub(super) fn for_loop(
        &mut self,
        variable: &'a Reference,
        range: &'a Range,
    ) -> Result<Counting> {
        let over = match range {
            Range::Between(from, to) => return self.count(variable, [from, to], Binary::AtMost),
            Range::In(over) => over,
        };
        let zero = Expr::Constant(0);
        if let Shape::Structure { .. } = self.resolve(variable)?.shape {
            return self.rotate(variable, over);
        }
        let length =
            self.resolve(over)?.length.ok_or_else(|| self.misuse(over, "is not an array"))?;
        let place = self.place(variable)?;
        Ok(self.counting(variable, place, [zero, Expr::Constant(length as i32)], Binary::Less))
    }

    pub(super) fn count(
        &mut self,
        variable: &'a Reference,
        [from, to]: [&'a syntax::Expr; 2],
        test: Binary,
    ) -> Result<Counting> {
        let (place, bounds) = (self.place(variable)?, [self.expr(from)?, self.expr(to)?]);
        Ok(self.counting(variable, place, bounds, test))
    }

    /// Takes each message from the front of the channel, and puts it back at the end.
    fn rotate(&mut self, variable: &'a Reference, over: &'a Reference) -> Result<Counting> {
        let (channel, places) = (self.channel_in(over)?, self.places(variable)?);
        let counter =
            Place { local: true, offset: self.area().size, indices: Vec::new(), width: Width::INT };
        self.area().size += 1;
        let bounds = [Expr::Constant(0), Expr::Probe(Probe::Len, Box::new(channel.clone()))];
        let mut counting = self.counting(variable, counter, bounds, Binary::Less);
        let values = places.iter().cloned().map(Place::read).collect();
        let fields = places.into_iter().map(Field::Store).collect();
        let pattern = Pattern { channel: channel.clone(), fields, random: false };
        counting.enter.extend([
            implied(Action::Receive { pattern, keep: false }, over.span, "take the next message"),
            implied(Action::Send { channel, values, sorted: false }, over.span, "put it back"),
        ]);
        Ok(counting)
    }

    fn counting(
        &self,
        variable: &Reference,
        place: Place,
        [from, to]: [Expr; 2],
        test: Binary,
    ) -> Counting {
        let (span, name) = (variable.span, &variable.parts[0].name.text);
        let test = Action::Condition(Expr::binary(test, place.clone().read(), to));
        let next = Expr::binary(Binary::Add, place.clone().read(), Expr::Constant(1));
        Counting {
            start: implied(Action::Assign(place.clone(), from), span, format!("start {name}")),
            enter: vec![implied(test, span, format!("{name} is in range"))],
            advance: implied(Action::Assign(place, next), span, format!("{name}++")),
        }
    }
}
