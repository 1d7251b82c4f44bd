//! From types as they are written to types.

use mutrig_input::Result;

use super::Checker;
use super::module::Meaning;
use crate::data::Record;
use crate::syntax::{Field, Form, Node, Span, Written};
use crate::{Parameter, Quote, Type};

const MAX_TYPE_SIZE: usize = 500;
const BASIC: &[(&str, Type)] = &[
    ("bool", Type::Bool),
    ("int", Type::INT),
    ("nat", Type::NAT),
    ("nat1", Type::NAT1),
    ("int8_t", Type::Int(i8::MIN as i64, i8::MAX as i64)),
    ("int16_t", Type::Int(i16::MIN as i64, i16::MAX as i64)),
    ("int32_t", Type::Int(i32::MIN as i64, i32::MAX as i64)),
    ("uint8_t", Type::Int(0, u8::MAX as i64)),
    ("uint16_t", Type::Int(0, u16::MAX as i64)),
    ("uint32_t", Type::Int(0, u32::MAX as i64)),
];

impl Checker<'_> {
    pub fn resolve(&self, written: Written) -> Result<Type> {
        let Written { form, span } = written;
        let ty = match form {
            Form::Name(name) => self.named_type(&name, &span)?,
            Form::Quote(name) => Type::quotes([name.as_str()]),
            Form::Union(choices) => {
                let quotes = choices.into_iter().map(|choice| self.quotes(choice));
                Type::union(quotes.collect::<Result<Vec<_>>>()?.concat())
            }
            Form::Range(ends) => {
                let [low, high] = ends.map(|end| self.bound(end));
                match (low?, high?) {
                    (low, high) if low <= high => Type::Int(low, high),
                    _ => return Err(span.error("this range is empty")),
                }
            }
            Form::Set(element) => Type::set(self.resolve(*element)?),
            Form::Seq(element) => Type::seq(self.resolve(*element)?),
            Form::Map(pair) => {
                let [key, value] = pair.map(|it| self.resolve(it));
                Type::map(key?, value?)
            }
            Form::NonEmpty(base) => Type::NonEmpty(self.resolve(*base)?.into()),
            Form::Record(name, fields) => {
                let fields = self.fields(fields)?.into_iter().map(|it| (it.name, it.ty)).collect();
                Type::Record(Record { name: Quote::new(&name), fields }.into())
            }
        };
        modest(ty, &span)
    }

    pub fn fields(&self, fields: Vec<Field>) -> Result<Vec<Parameter>> {
        let mut resolved: Vec<Parameter> = Vec::new();
        for Field { name, ty, span } in fields {
            if resolved.iter().any(|earlier| earlier.name == name) {
                return Err(span.error(format!("`{name}` is declared twice")));
            }
            resolved.push(Parameter { name, ty: self.resolve(ty)?, span });
        }
        Ok(resolved)
    }

    fn named_type(&self, name: &str, span: &Span) -> Result<Type> {
        if let Some(Meaning::Type(ty)) = self.module.names.get(name) {
            return Ok(ty.clone());
        }
        let basic = BASIC.iter().find(|basic| basic.0 == name).map(|basic| basic.1.clone());
        basic.ok_or_else(|| match name {
            "real" | "rat" | "char" | "token" => span
                .error(format!("`{name}` is outside this subset of VDM-SL"))
                .help("use whole numbers, or quotes such as `<A> | <B>`"),
            _ => {
                let declared = self.module.types.iter().map(|it| it.name.as_str());
                let error = span.error(format!("unknown type `{name}`"));
                error.suggest(name, BASIC.iter().map(|basic| basic.0).chain(declared))
            }
        })
    }

    fn quotes(&self, choice: Written) -> Result<Vec<Quote>> {
        let span = choice.span.clone();
        let mut ty = &self.resolve(choice)?;
        while let Type::Named(named) = ty
            && named.invariant.is_none()
        {
            ty = &named.base;
        }
        match ty {
            Type::Quotes(quotes) => Ok(quotes.to_vec()),
            _ => Err(span.error("only quotes can be joined with `|`")),
        }
    }

    fn bound(&self, mut end: Node) -> Result<i64> {
        Checker::pure(self.module).expect(&mut end, &Type::INT)?;
        Ok(self.module.evaluate(&end)?.int())
    }
}

/// Names let a short text make a huge type.
pub fn modest(ty: Type, span: &Span) -> Result<Type> {
    if ty.size() > MAX_TYPE_SIZE {
        return Err(span.error(format!("this type has more than {MAX_TYPE_SIZE} parts")));
    }
    Ok(ty)
}
