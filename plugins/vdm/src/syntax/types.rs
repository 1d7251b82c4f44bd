//! Types, as they are written.

use mutrig_input::Result;

use super::lexer::Kind;
use super::parser::{Parser, Rule};
use super::{Node, Op, Span};

#[derive(Clone, Debug)]
pub struct Written {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Form {
    Name(String),
    Quote(String),
    Union(Vec<Written>),
    Range(Box<[Node; 2]>),
    Set(Box<Written>),
    Seq(Box<Written>),
    Map(Box<[Written; 2]>),
    NonEmpty(Box<Written>),
    /// Its name and its fields.
    Record(String, Vec<Field>),
}

/// A field of a record, or a parameter.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: Written,
    pub span: Span,
}

impl Parser {
    pub fn written(&mut self) -> Result<Written> {
        let (start, mut choices) = (self.start(), vec![self.nested(Self::simple_type)?]);
        while self.accept("|") {
            choices.push(self.nested(Self::simple_type)?);
        }
        Ok(match choices.len() {
            1 => choices.remove(0),
            _ => Written { form: Form::Union(choices), span: self.since(start) },
        })
    }

    fn simple_type(&mut self) -> Result<Written> {
        let start = self.start();
        if self.in_range {
            return Err(self.here().error("no type can stand in the end of a range"));
        }
        let form = if let Some(low) = self.attempt(Self::range_start) {
            Form::Range([low, self.range_end(Self::sum)?].into())
        } else if self.accept("{") {
            let ends = [self.range_end(Self::inner)?, self.range_end(|it| it.after(", ... ,"))?];
            self.expect("}").map(|()| Form::Range(ends.into()))?
        } else if self.accept("(") {
            let inner = self.written()?;
            self.expect(")").map(|()| inner.form)?
        } else if self.sees(1, "of") {
            self.collection_type()?
        } else if self.accept("map") {
            let key = self.written()?;
            self.expect("to")?;
            Form::Map([key, self.written()?].into())
        } else if let Kind::Quote(name) = self.peek(0).clone() {
            self.next += 1;
            Form::Quote(name)
        } else {
            Form::Name(self.name().map_err(|_| self.unexpected("a type"))?)
        };
        Ok(Written { form, span: self.since(start) })
    }

    fn range_start(&mut self) -> Result<Node> {
        // A product would swallow the parameters in `nat * 0..9 -> bool`.
        let low = self.range_end(if self.sees(1, "*") { Self::application } else { Self::sum })?;
        self.expect("..").map(|()| low)
    }

    /// It may be read twice, so types within it would take exponential time.
    fn range_end(&mut self, rule: Rule) -> Result<Node> {
        self.in_range = true;
        let end = rule(self);
        self.in_range = false;
        end
    }

    /// The union in `set of <A> | <B>` is the element's type, since no other union is allowed.
    fn collection_type(&mut self) -> Result<Form> {
        let word = self.here();
        let collection = match word.text() {
            "set" | "set1" => Form::Set,
            "seq" | "seq1" => Form::Seq,
            _ => return Err(self.unexpected("`set` or `seq`")),
        };
        self.next += 2;
        let form = collection(self.written()?.into());
        Ok(match word.text().ends_with('1') {
            true => Form::NonEmpty(Written { form, span: word }.into()),
            false => form,
        })
    }

    /// A type, and then a value if the symbol follows.
    pub fn typed(&mut self, symbol: &str) -> Result<Node> {
        let (start, written) = (self.start(), self.written()?);
        let valued = symbol == "=" || self.sees(0, symbol);
        let value = if valued { vec![self.after(symbol)?] } else { Vec::new() };
        Ok(self.node(start, Op::Typed(written.into()), value))
    }

    /// `a, b: nat, c: bool`
    pub fn parameters(&mut self) -> Result<Vec<Field>> {
        let groups = self.commas(|it| {
            let names = it.commas(|it| Ok((it.here(), it.name()?)))?;
            it.expect(":").map_err(|error| error.help("give the type, as in `p: nat`"))?;
            let ty = it.written()?;
            Ok(names.into_iter().map(move |(span, name)| Field { name, ty: ty.clone(), span }))
        })?;
        Ok(groups.into_iter().flatten().collect())
    }
}
