use mutrig_input::Result;

use super::module::Meaning;
use super::{Checker, Local};
use crate::syntax::{Node, Op};
use crate::{Output, Type};

impl Checker<'_> {
    /// Adds the outputs that are new.
    pub fn statement(&mut self, node: &mut Node, outputs: &mut Vec<Output>) -> Result<()> {
        let parts = &mut node.parts[..];
        let local = match &node.op {
            Op::If | Op::Cases | Op::Let(_) => {
                return self.control(node, &mut |checker, body| checker.statement(body, outputs));
            }
            Op::Assign => return self.assignment(parts),
            Op::Emit(..) => return self.output(node, outputs),
            Op::While => {
                self.expect(&mut parts[0], &Type::Bool)?;
                return self.statement(&mut parts[1], outputs);
            }
            Op::Declare(name) => {
                self.expression(&mut parts[0])?;
                Local { name: name.clone(), ty: parts[0].ty.clone(), assignable: true }
            }
            Op::For(name) => {
                parts[..3].iter_mut().try_for_each(|part| self.expect(part, &Type::INT))?;
                Local { name: name.clone(), ty: Type::INT, assignable: false }
            }
            Op::Each(name) => {
                Local { name: name.clone(), ty: self.collection(&mut parts[0])?, assignable: false }
            }
            _ => return parts.iter_mut().try_for_each(|part| self.statement(part, outputs)),
        };
        self.locals.push(local);
        self.statement(&mut parts[parts.len() - 1], outputs)?;
        self.locals.pop();
        Ok(())
    }

    fn assignment(&mut self, parts: &mut [Node]) -> Result<()> {
        self.expression(&mut parts[0])?;
        let root = parts[0].root();
        match root.op {
            Op::Variable(_) => {}
            Op::Local(slot) if self.locals[slot as usize].assignable => {}
            _ => {
                let name = root.span.line();
                let help = format!("a variable is declared with `:=`, as in `{name} : int := 0`");
                return Err(root.span.error(format!("`{name}` is not a variable")).help(help));
            }
        }
        let wanted = parts[0].ty.clone();
        self.expect(&mut parts[1], &wanted)
    }

    fn output(&mut self, node: &mut Node, outputs: &mut Vec<Output>) -> Result<()> {
        let Op::Emit(call, index) = &mut node.op else { return Ok(()) };
        let (name, labels) = &**call;
        if self.knows(name) && !matches!(self.module.names.get(name), Some(Meaning::Supplied(_))) {
            let error = node.span.error(format!("`{name}` is declared, so it is not an output"));
            return Err(error.help("an assignment is written `x := x - 1`"));
        }
        *index = outputs.iter().position(|it| it.name == *name).unwrap_or_else(|| {
            let parameters = parameter_names(labels, &node.parts);
            outputs.push(Output { name: name.clone(), parameters });
            outputs.len() - 1
        }) as u32;
        let known = &outputs[*index as usize].parameters;
        let agrees = |(label, known): (&Option<_>, _)| label.as_ref().is_none_or(|it| it == known);
        if labels.len() != known.len() || !labels.iter().zip(known).all(agrees) {
            let first = known.join(", ");
            return Err(node
                .span
                .error(format!("this output was first called as `{name}({first})`")));
        }
        self.parts(node)
    }
}

fn parameter_names(labels: &[Option<String>], arguments: &[Node]) -> Vec<String> {
    let mut names = Vec::new();
    for (label, argument) in labels.iter().zip(arguments) {
        let plain = if let Op::Name(name) = &argument.op { Some(name) } else { None };
        let name = label.as_ref().or(plain).filter(|name| !names.contains(*name)).cloned();
        names.push(name.unwrap_or_else(|| format!("arg{}", names.len() + 1)));
    }
    names
}
