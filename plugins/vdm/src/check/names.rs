//! What a name means, and what follows it: fields, indices and arguments.

use mutrig_input::{Diagnostic, Result};

use super::module::Meaning;
use super::{Checker, fits, unwanted};
use crate::syntax::{Node, Op, Span};
use crate::{Data, Type, quote};

impl Checker<'_> {
    pub fn name(&mut self, node: &mut Node, name: &str) -> Result<Type> {
        if let Some(slot) = self.locals.iter().rposition(|local| local.name == name) {
            node.op = Op::Local(slot as u32);
            return Ok(self.locals[slot].ty.clone());
        }
        let module = self.module;
        let (op, ty) = match module.names.get(name) {
            Some(&Meaning::Constant(it)) => (Op::Constant(it), &module.constants[it as usize].ty),
            Some(Meaning::Variable(_) | Meaning::Supplied(_)) if self.pure => {
                return Err(node.span.error(format!("`{name}` varies, so it cannot be read here")));
            }
            Some(&Meaning::Variable(it)) => (Op::Variable(it), &module.variables[it as usize].ty),
            Some(&Meaning::Supplied(it)) => (Op::Supplied(it), &module.supplied[it as usize].1),
            Some(_) => return Err(node.span.error(format!("`{name}` is not a value"))),
            None if self.is_quote(name) => {
                node.op = Op::Literal(Data::quote(name));
                return Ok(Type::quotes([name]));
            }
            None => return self.dotted(node, name),
        };
        node.op = op;
        Ok(ty.clone())
    }

    /// Whether something in scope can be `<name>`, which C would write bare.
    fn is_quote(&self, name: &str) -> bool {
        let module = self.module;
        let has = |ty: &Type| matches!(ty.shape(), Type::Quotes(all) if all.iter().any(|it| it.name() == name));
        let variables = module.variables.iter().map(|it| &it.ty);
        let others =
            self.locals.iter().map(|it| &it.ty).chain(module.supplied.iter().map(|it| &it.1));
        !module.to_come.iter().any(|later| later == name) && variables.chain(others).any(has)
    }

    /// A name may have dots in it, so `a.b` is a field of `a` only if nothing is called `a.b`.
    fn dotted(&mut self, node: &mut Node, name: &str) -> Result<Type> {
        let mut splits = name.rmatch_indices('.').map(|(dot, _)| (&name[..dot], &name[dot + 1..]));
        let Some((record, fields)) = splits.find(|(record, _)| self.knows(record)) else {
            return Err(self.unknown(name, &node.span));
        };
        let start = node.span.range.start + node.span.text().find(record).unwrap_or(0);
        let span = node.span.at(start..node.span.range.end.min(start + record.len()));
        node.parts.push(Node::new(Op::Name(record.into()), Vec::new(), span));
        self.expression(&mut node.parts[0])?;
        field(node, fields)
    }

    pub fn knows(&self, name: &str) -> bool {
        self.module.names.contains_key(name) || self.locals.iter().any(|local| local.name == name)
    }

    fn unknown(&self, name: &str, span: &Span) -> Diagnostic {
        let module = self.module;
        if self.pure && module.to_come.iter().any(|later| later == name) {
            let error = span.error(format!("`{name}` cannot be used here"));
            return error.help(
                "only guards and actions read variables, and only a function may refer to itself",
            );
        }
        let error = span.error(format!("unknown name `{name}`"));
        let known = module.names.keys().chain(self.locals.iter().map(|local| &local.name));
        match mutrig_input::nearest(name, known.map(String::as_str)) {
            Some(nearest) => error.help(format!("did you mean `{}`?", quote(nearest))),
            None => error,
        }
    }

    /// A call, a record's constructor, or an index into a sequence or a map.
    pub fn apply(&mut self, node: &mut Node) -> Result<Type> {
        let Some((op, wanted, result)) = self.callee(&node.parts[0]) else {
            return self.index(node);
        };
        let callee = node.parts.remove(0).span;
        if wanted.len() != node.parts.len() {
            let (name, wanted, given) = (callee.text(), wanted.len(), node.parts.len());
            return Err(callee.error(format!("`{name}` takes {wanted} values, not {given}")));
        }
        node.op = op;
        node.parts.iter_mut().zip(&wanted).try_for_each(|(part, ty)| self.expect(part, ty))?;
        Ok(result)
    }

    fn callee(&self, node: &Node) -> Option<(Op, Vec<Type>, Type)> {
        let Op::Name(name) = &node.op else { return None };
        if self.locals.iter().any(|local| local.name == *name) {
            return None;
        }
        if let Some(&Meaning::Function(index)) = self.module.names.get(name) {
            let function = &self.module.functions[index as usize];
            let wanted = function.parameters.iter().map(|it| it.ty.clone()).collect();
            return Some((Op::Call(index), wanted, function.body.ty.clone()));
        }
        let Meaning::Type(ty) = self.module.names.get(name.strip_prefix("mk_")?)? else {
            return None;
        };
        let Type::Record(record) = ty.shape() else { return None };
        Some((Op::Make, record.fields.iter().map(|field| field.1.clone()).collect(), ty.clone()))
    }

    fn index(&mut self, node: &mut Node) -> Result<Type> {
        self.parts(node)?;
        let base = &node.parts[0];
        let (index, result) = match base.ty.shape() {
            Type::Seq(element) => (&Type::INT, &**element),
            Type::Map(pair) => (&pair[0], &pair[1]),
            _ => return Err(unwanted(base, "a sequence, a map or a function")),
        };
        let [_, given] = &node.parts[..] else { return Err(node.span.error("expected one index")) };
        fits(given, index).map(|()| result.clone())
    }
}

/// Selects the fields, which have dots between them, from the node's checked part.
pub fn field(node: &mut Node, fields: &str) -> Result<Type> {
    let (name, rest) = fields.split_once('.').map_or((fields, None), |(a, b)| (a, Some(b)));
    let base = &node.parts[0];
    let Type::Record(record) = base.ty.shape() else { return Err(unwanted(base, "a record")) };
    let Some(index) = record.fields.iter().position(|field| field.0 == name) else {
        let error = node.span.error(format!("`{}` has no field `{name}`", base.ty));
        return Err(error.suggest(name, record.fields.iter().map(|field| field.0.as_str())));
    };
    let ty = record.fields[index].1.clone();
    node.op = Op::Field(name.into(), index);
    let Some(rest) = rest else { return Ok(ty) };
    let span = base.span.clone();
    node.parts =
        vec![Node { op: node.op.clone(), parts: std::mem::take(&mut node.parts), span, ty }];
    field(node, rest)
}
