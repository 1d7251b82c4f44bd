//! The whole text of a class.

use mutrig_sdk::File;

use super::{Class, Kind, Parameters, block, layout, signature};
use crate::Type;

impl Class<'_> {
    /// The constructor runs the statements.
    pub fn finish(mut self, name: &str, start: Vec<String>) -> File {
        let (class, module) = (self.member(name), &self.program.module);
        if !start.is_empty() {
            self.add_operation("public", &class, &Parameters::default(), &class, &block(start));
        }
        let mut variables = Vec::new();
        for it in &module.variables {
            let (name, ty) = (self.names.of(Kind::Declared, &it.name), self.ty(&it.ty));
            variables.push(format!("public {name} : {ty} := {}", self.data(&it.initial)));
        }
        let carried = Vec::from_iter(self.carried.iter().map(String::as_str));
        let carried = if carried.is_empty() { "int".into() } else { carried.join(" | ") };
        for queue in ["outputs", "signals"] {
            let Some(queue) = self.names.used(Kind::Helper, queue) else { continue };
            self.add_variable(&queue, &format!("seq of (seq of char * seq of ({carried}))"), "[]");
        }
        let busy = self.names.used(Kind::Helper, "busy");
        variables.extend(busy.iter().map(|busy| format!("private {busy} : bool := false")));
        variables.append(&mut self.variables);
        for invariant in &module.invariants {
            self.locals.clear();
            let unless = busy.as_ref().map(|busy| format!("{busy} or ")).unwrap_or_default();
            variables.push(format!("inv {unless}{}", self.conjunct(invariant)));
        }
        let constant = |it: &crate::Variable| {
            format!(
                "public {} = {}",
                self.names.of(Kind::Declared, &it.name),
                self.data(&it.initial)
            )
        };
        let values = Vec::from_iter(module.constants.iter().map(constant));
        let functions = self.functions();
        let sections = [
            ("types", self.declared_types()),
            ("values", values),
            ("functions", functions),
            ("instance variables", variables),
            ("operations", self.operations),
        ];
        let text =
            format!("class {class}\n\n{}end {class}\n", sections.map(layout::section).concat());
        File { name: ".vdmpp".into(), bytes: text.into_bytes() }
    }

    fn functions(&mut self) -> Vec<String> {
        let mut functions = Vec::new();
        for function in &self.program.module.functions {
            let Some(name) = &function.name else { continue };
            let (name, parameters) =
                (self.names.of(Kind::Declared, name), self.declare(&function.parameters));
            let head = signature(&name, &parameters, "->", &self.ty(&function.body.ty));
            let precondition =
                function.precondition.as_ref().map(|it| format!("\npre {}", self.expression(it)));
            let body = layout::below(&self.expression(&function.body));
            functions.push(format!("public {head}{body}{}", precondition.unwrap_or_default()));
        }
        functions
    }

    fn declared_types(&mut self) -> Vec<String> {
        let (module, mut types) = (&self.program.module, std::mem::take(&mut self.types));
        for named in &module.types {
            let mut text = format!("public {}", self.names.of(Kind::Declared, &named.name));
            if let Type::Record(record) = &named.base {
                text += " ::";
                for (field, ty) in &record.fields {
                    text += &format!("\n  {} : {}", self.names.of(Kind::Field, field), self.ty(ty));
                }
            } else {
                text += &format!(" = {}", self.ty(&named.base));
            }
            if let Some(invariant) = named.invariant.map(|it| &module.functions[it as usize]) {
                let value = self.declare(&invariant.parameters).names();
                text += &format!("\ninv {value} == {}", self.expression(&invariant.body));
            }
            types.push(text);
        }
        for (low, high) in self.ranges.clone() {
            let (range, n) = (self.ty(&Type::Int(low, high)), self.names.of(Kind::Local, "n"));
            types.push(format!("public {range} = int\ninv {n} == {low} <= {n} and {n} <= {high}"));
        }
        types
    }
}
