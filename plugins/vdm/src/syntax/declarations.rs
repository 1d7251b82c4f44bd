//! Types, constants, functions, variables and invariants. Each one's form says which it is, so
//! VDM's headings are needed only for `A = B`, which is a constant unless it is under `types`.

use mutrig_input::Result;

use super::parser::Parser;
use super::{Field, Form, Node, Op, Span, Written};

const HEADINGS: &[&str] = &["types", "values", "functions", "instance variables", "variables"];
const BASIC_TYPES: &[&str] = &["bool", "int", "nat", "nat1"];

#[derive(Debug)]
pub struct Declaration {
    pub name: String,
    pub span: Span,
    pub declared: Declared,
    /// Every name in it, whatever it means.
    pub mentions: Vec<String>,
}

#[derive(Debug)]
pub enum Declared {
    /// With the name and the condition of its invariant.
    Type(Written, Option<(String, Node)>),
    Constant(Node),
    /// The body is [`Op::Typed`] with the result's type.
    Function {
        parameters: Vec<Field>,
        body: Node,
        precondition: Option<Node>,
    },
    Variable(Node),
    Invariant(Node),
}

impl Parser {
    pub fn declarations(&mut self) -> Result<Vec<Declaration>> {
        let (mut declarations, mut heading) = (Vec::new(), "");
        while !self.at_end() {
            let named = [":", "=", ":=", "::"].iter().any(|symbol| self.sees(1, symbol));
            if let Some(next) = HEADINGS.iter().find(|it| !named && self.accept(it)) {
                heading = next;
            } else if !self.accept(";") {
                let (token, start) = (self.next, self.start());
                let (name, declared) = match !named && self.accept("inv") {
                    true => (String::new(), Declared::Invariant(self.inner()?)),
                    false => self.declaration(heading)?,
                };
                if !(self.at_end()
                    || self.sees(0, ";")
                    || self.starts_line(0)
                    || self.sees(0, "inv"))
                {
                    return Err(self.unexpected("`;` or a new line"));
                }
                let (span, mentions) = (self.since(start), self.names_since(token));
                declarations.push(Declaration { name, span, declared, mentions });
            }
        }
        Ok(declarations)
    }

    /// `nat := 0`, for a variable that is named elsewhere.
    pub fn variable(&mut self, name: &str) -> Result<Declaration> {
        let value = self.typed(":=")?;
        let (name, span) = (name.into(), value.span.clone());
        Ok(Declaration { name, span, declared: Declared::Variable(value), mentions: Vec::new() })
    }

    fn declaration(&mut self, heading: &str) -> Result<(String, Declared)> {
        let name =
            self.name().map_err(|_| self.unexpected("a declaration, such as `v : nat := 0`"))?;
        let declared = if self.accept(":=") {
            Declared::Variable(self.inner()?)
        } else if self.accept("::") {
            let (start, mut fields) = (self.start(), vec![self.field()?]);
            fields.extend(std::iter::from_fn(|| self.attempt(Self::field)));
            let ty = Written { form: Form::Record(name.clone(), fields), span: self.since(start) };
            Declared::Type(ty, self.type_invariant()?)
        } else if self.accept("=") {
            match heading {
                "types" => Declared::Type(self.written()?, self.type_invariant()?),
                _ => match self.attempt(Self::certain_type) {
                    Some(ty) => Declared::Type(ty, self.type_invariant()?),
                    None => Declared::Constant(self.inner()?),
                },
            }
        } else if self.accept("(") {
            let parameters = if self.sees(0, ")") { Vec::new() } else { self.parameters()? };
            self.expect(") :")?;
            let result = self.written()?;
            self.function(parameters, result)?
        } else {
            let help =
                "a variable is declared as in `count : 0..255 := 0`, a constant as `MAX = 9`";
            self.expect(":").map_err(|error| error.help(help))?;
            self.after_colon(&name)?
        };
        Ok((name, declared))
    }

    fn after_colon(&mut self, name: &str) -> Result<Declared> {
        if let Some(types) = self.attempt(Self::signature) {
            let result = self.written()?;
            let at = self.here();
            let same = self.name()? == name;
            self.expect("(")?;
            let names = self.until(")", |it| Ok((it.here(), it.name()?)))?;
            if !same || names.len() != types.len() {
                return Err(at.error(format!("this does not match the signature of `{name}`")));
            }
            let parameter = |((span, name), ty)| Field { name, ty, span };
            return self.function(names.into_iter().zip(types).map(parameter).collect(), result);
        }
        let mut value = self.typed(":=")?;
        if value.parts.is_empty() && self.accept("=") {
            value.parts.push(self.inner()?);
            return Ok(Declared::Constant(value));
        }
        Ok(Declared::Variable(value))
    }

    /// `nat * nat ->`
    fn signature(&mut self) -> Result<Vec<Written>> {
        let mut types = Vec::new();
        if !self.accept("( )") {
            while types.is_empty() || self.accept("*") {
                types.push(self.written()?);
            }
        }
        if self.accept("+>") { Ok(types) } else { self.expect("->").map(|()| types) }
    }

    fn function(&mut self, parameters: Vec<Field>, result: Written) -> Result<Declared> {
        let value = self.after("==")?;
        let body = self.node(value.span.range.start, Op::Typed(result.into()), vec![value]);
        let precondition = self.accept("pre").then(|| self.inner()).transpose()?;
        Ok(Declared::Function { parameters, body, precondition })
    }

    /// Fails on a variable or a function, which may follow a record's last field.
    fn field(&mut self) -> Result<Field> {
        let (span, name) = (self.here(), self.name()?);
        self.expect(":")?;
        let ty = self.written()?;
        if [":=", "=", "*", "->", "+>"].iter().any(|symbol| self.sees(0, symbol)) {
            return Err(self.unexpected("a field"));
        }
        Ok(Field { name, ty, span })
    }

    /// A type that cannot be read as a value.
    fn certain_type(&mut self) -> Result<Written> {
        let (braced, ty) = (self.sees(0, "{"), self.written()?);
        match &ty.form {
            Form::Name(name) if BASIC_TYPES.contains(&name.as_str()) => Ok(ty),
            Form::Name(_) | Form::Quote(_) => Err(self.unexpected("a type")),
            _ if braced => Err(self.unexpected("a type")),
            _ => Ok(ty),
        }
    }

    /// `inv x == x < 10`
    fn type_invariant(&mut self) -> Result<Option<(String, Node)>> {
        if !(self.sees(2, "==") && self.accept("inv")) {
            return Ok(None);
        }
        Ok(Some((self.name()?, self.after("==")?)))
    }
}
