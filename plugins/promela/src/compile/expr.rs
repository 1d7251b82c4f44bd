//! Resolves the names in expressions.

use mutrig_input::{Diagnostic, Result};

use super::Compiler;
use crate::spec::{
    Expr, Field, Index, LAST, PRIORITY, PROCESSES, Pattern, Place, Remote, Scalar, Shape, Variable,
    Width,
};
use crate::syntax::{self, Binary, ExprKind, Name, Part, Receive, Reference, Unary};

/// A variable or a part of one.
pub(super) struct Resolved {
    place: Place,
    pub shape: Shape,
    /// Set if it is a whole array.
    pub length: Option<u32>,
}

impl Resolved {
    pub fn whole(variable: &Variable, local: bool) -> Self {
        let place =
            Place { local, offset: variable.offset, indices: Vec::new(), width: Width::INT };
        Self { place, shape: variable.shape.clone(), length: variable.length }
    }

    /// Its scalars, or those of its first element.
    pub fn places(&self) -> Vec<Place> {
        let place = |((_, width), offset)| Place { offset, width, ..self.place.clone() };
        self.shape.scalars().into_iter().zip(self.place.offset..).map(place).collect()
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn expr(&mut self, expr: &'a syntax::Expr) -> Result<Expr> {
        let temporal =
            |this: &Self| this.error(expr.span, "this operator belongs in an `ltl` formula");
        Ok(match &*expr.kind {
            &ExprKind::Number(value) => Expr::Constant(value),
            ExprKind::Reference(reference) => self.read(reference)?,
            ExprKind::Unary(op, operand) => {
                let (op, constant) = match op {
                    Unary::Not => (Binary::Equal, 0),
                    Unary::Negate => (Binary::Multiply, -1),
                    Unary::Complement => (Binary::BitXor, -1),
                    Unary::Always | Unary::Eventually | Unary::Next => return Err(temporal(self)),
                };
                Expr::binary(op, self.expr(operand)?, Expr::Constant(constant))
            }
            ExprKind::Binary { op, left, right, .. } => {
                let (left, right) = (self.expr(left)?, self.expr(right)?);
                let not = |value| Expr::binary(Binary::Equal, value, Expr::Constant(0));
                match op {
                    Binary::Implies => Expr::binary(Binary::Or, not(left), right),
                    Binary::Equivalent => Expr::binary(Binary::Equal, not(left), not(right)),
                    Binary::Until | Binary::WeakUntil | Binary::Release => {
                        return Err(temporal(self));
                    }
                    &op => Expr::binary(op, left, right),
                }
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                match [self.expr(condition)?, self.expr(then)?, self.expr(otherwise)?] {
                    [Expr::Constant(0), _, value] | [Expr::Constant(_), value, _] => value,
                    parts => Expr::Conditional(Box::new(parts)),
                }
            }
            ExprKind::Probe(probe, channel) => {
                Expr::Probe(*probe, Box::new(self.channel_in(channel)?))
            }
            ExprKind::Poll(receive) => Expr::Poll(Box::new(self.pattern(receive)?)),
            ExprKind::Run { .. } => {
                return Err(
                    self.error(expr.span, "`run` must stand alone, or be assigned to a variable")
                );
            }
            ExprKind::Timeout => {
                self.spec.uses_timeout = true;
                Expr::Timeout
            }
            ExprKind::NonProgress => Expr::NonProgress,
            ExprKind::Enabled(pid) => Expr::Enabled(Box::new(self.expr(pid)?)),
            ExprKind::PcValue(pid) => Expr::PcValue(Box::new(self.expr(pid)?)),
            ExprKind::GetPriority(pid) => Expr::Priority(Box::new(self.expr(pid)?)),
            ExprKind::RemoteLabel { process, label } => {
                let remote = self.remote(process)?;
                self.remote_labels.push((remote.proctype, label));
                Expr::At(remote, self.remote_labels.len() as u32 - 1)
            }
            ExprKind::RemoteVariable { process, variable } => {
                self.remote_variable(process, variable)?
            }
        })
    }

    /// The values that are sent or passed. A structure stands for all its scalars.
    pub(super) fn values(&mut self, exprs: &'a [syntax::Expr]) -> Result<Vec<Expr>> {
        let mut values = Vec::new();
        for expr in exprs {
            match &*expr.kind {
                ExprKind::Reference(reference)
                    if self.lookup(&reference.parts[0].name).is_some() =>
                {
                    values.extend(self.places(reference)?.into_iter().map(Place::read));
                }
                _ => values.push(self.expr(expr)?),
            }
        }
        Ok(values)
    }

    pub(super) fn pattern(&mut self, receive: &'a Receive) -> Result<Pattern> {
        let mut fields = Vec::new();
        for field in &receive.fields {
            match field {
                syntax::Field::Match(value) => fields.extend(
                    self.values(std::slice::from_ref(value))?.into_iter().map(Field::Match),
                ),
                syntax::Field::Name(name) if is_blank(name) => fields.push(Field::Ignore),
                syntax::Field::Name(name) => match self.mtype(name) {
                    Some((value, _)) => fields.push(Field::Match(Expr::Constant(value))),
                    None => fields.extend(self.places(name)?.into_iter().map(Field::Store)),
                },
            }
        }
        Ok(Pattern { channel: self.channel_in(&receive.channel)?, fields, random: receive.random })
    }

    pub(super) fn channel_in(&mut self, reference: &'a Reference) -> Result<Expr> {
        match self.resolve(reference)?.shape {
            Shape::Scalar(Scalar::Chan, _) => self.read(reference),
            _ => Err(self.misuse(reference, "is not a channel")),
        }
    }

    /// The set of mtypes that names the value when it is printed.
    pub(super) fn set_of(&mut self, expr: &'a syntax::Expr) -> u32 {
        let ExprKind::Reference(reference) = &*expr.kind else { return 0 };
        match (self.mtype(reference), self.resolve(reference).map(|it| it.shape)) {
            (Some((_, set)), _) | (_, Ok(Shape::Scalar(Scalar::Mtype(set), _))) => set,
            _ => 0,
        }
    }

    fn read(&mut self, reference: &'a Reference) -> Result<Expr> {
        if let Some((value, _)) = self.mtype(reference) {
            return Ok(Expr::Constant(value));
        }
        Ok(match plain_name(reference) {
            Some("_pid") if self.frame.is_some() => Expr::Pid,
            Some("_nr_pr") => Expr::Global(PROCESSES),
            Some("_last") => {
                self.spec.uses_last = true;
                Expr::Global(LAST)
            }
            _ => self.place(reference)?.read(),
        })
    }

    pub(super) fn place(&mut self, reference: &'a Reference) -> Result<Place> {
        if plain_name(reference) == Some("_priority") && self.frame.is_some() {
            self.spec.uses_priorities = true;
            return Ok(Place {
                local: true,
                offset: PRIORITY,
                indices: Vec::new(),
                width: Width::BYTE,
            });
        }
        let resolved = self.resolve(reference)?;
        self.scalar(resolved).ok_or_else(|| self.misuse(reference, "is more than one value"))
    }

    fn scalar(&self, resolved: Resolved) -> Option<Place> {
        match resolved {
            Resolved { place, shape: Shape::Scalar(_, width), length: None } => {
                Some(Place { width, ..place })
            }
            _ => None,
        }
    }

    pub(super) fn places(&mut self, reference: &'a Reference) -> Result<Vec<Place>> {
        match self.resolve(reference)? {
            Resolved { length: Some(_), .. } => Err(self.misuse(reference, "needs an index")),
            resolved => Ok(resolved.places()),
        }
    }

    fn mtype(&self, reference: &Reference) -> Option<(i32, u32)> {
        let found = self.mtypes.get(plain_name(reference)?).copied();
        found.filter(|_| self.lookup(&reference.parts[0].name).is_none())
    }

    fn lookup(&self, name: &Name) -> Option<(&Variable, bool)> {
        let local = self.locals.iter().rfind(|(other, _)| *other == name.text);
        match (local, &self.frame) {
            (Some(&(_, index)), Some(frame)) => Some((&frame.variables[index], true)),
            _ => {
                Some((&self.spec.globals.variables[*self.globals.get(name.text.as_str())?], false))
            }
        }
    }

    pub(super) fn resolve(&mut self, reference: &'a Reference) -> Result<Resolved> {
        let name = &reference.parts[0].name;
        let Some((variable, local)) = self.lookup(name) else {
            let locals = self.locals.iter().map(|(name, _)| *name);
            let known = locals.chain(self.globals.keys().chain(self.mtypes.keys()).copied());
            let error = self.error(name.span, format!("there is no variable `{}`", name.text));
            return Err(error.suggest(&name.text, known));
        };
        let mut resolved = Resolved::whole(variable, local);
        self.index(&mut resolved, &reference.parts[0])?;
        for part in &reference.parts[1..] {
            let fields = match (&resolved.shape, resolved.length) {
                (Shape::Structure { fields, .. }, None) => fields.clone(),
                _ => {
                    return Err(
                        self.error(part.name.span, "what stands before this is not a structure")
                    );
                }
            };
            let Some(field) = fields.iter().find(|field| field.name == part.name.text) else {
                let error =
                    self.error(part.name.span, format!("there is no field `{}`", part.name.text));
                return Err(
                    error.suggest(&part.name.text, fields.iter().map(|it| it.name.as_str()))
                );
            };
            resolved.place.offset += field.offset;
            (resolved.shape, resolved.length) = (field.shape.clone(), field.length);
            self.index(&mut resolved, part)?;
        }
        Ok(resolved)
    }

    fn index(&mut self, resolved: &mut Resolved, part: &'a Part) -> Result<()> {
        let Some(index) = &part.index else { return Ok(()) };
        let stride = resolved.shape.size();
        match (self.expr(index)?, resolved.length.take()) {
            (Expr::Constant(at), length) if (at as u32) < length.unwrap_or(1) => {
                resolved.place.offset += at as u32 * stride;
            }
            (value, Some(length)) => resolved.place.indices.push(Index { value, length, stride }),
            (_, None) => {
                return Err(
                    self.error(part.name.span, format!("`{}` is not an array", part.name.text))
                );
            }
        }
        Ok(())
    }

    fn remote(&mut self, process: &'a Part) -> Result<Box<Remote>> {
        let pid = process.index.as_ref().map(|pid| self.expr(pid)).transpose()?;
        Ok(Box::new(Remote { proctype: self.proctype_named(&process.name)?, pid }))
    }

    fn remote_variable(&mut self, process: &'a Part, part: &'a Part) -> Result<Expr> {
        let remote = self.remote(process)?;
        let frame = match (remote.proctype as usize).cmp(&self.spec.proctypes.len()) {
            std::cmp::Ordering::Less => Some(&self.spec.proctypes[remote.proctype as usize].frame),
            std::cmp::Ordering::Equal => self.frame.as_ref(),
            std::cmp::Ordering::Greater => None,
        };
        let (name, owner) = (&part.name, &process.name.text);
        let unknown = |this: &Self| {
            this.error(
                name.span,
                format!("`{owner}` has declared no value `{}` before this", name.text),
            )
        };
        let variable =
            frame.and_then(|frame| frame.variables.iter().find(|it| it.name == name.text));
        let mut resolved = Resolved::whole(variable.ok_or_else(|| unknown(self))?, true);
        self.index(&mut resolved, part)?;
        Ok(Expr::RemoteVariable(
            remote,
            Box::new(self.scalar(resolved).ok_or_else(|| unknown(self))?),
        ))
    }

    pub(super) fn misuse(&self, reference: &Reference, complaint: &str) -> Diagnostic {
        let names: Vec<_> = reference.parts.iter().map(|part| part.name.text.as_str()).collect();
        self.error(reference.span, format!("`{}` {complaint}", names.join(".")))
    }
}

fn plain_name(reference: &Reference) -> Option<&str> {
    match &reference.parts[..] {
        [Part { name, index: None }] => Some(&name.text),
        _ => None,
    }
}

/// Whether it is `_`, which takes any value and keeps none.
pub(super) fn is_blank(reference: &Reference) -> bool {
    plain_name(reference) == Some("_")
}
