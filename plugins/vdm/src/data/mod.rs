//! Values, their types, and their bytes.

mod bytes;
mod quote;
mod types;

use std::fmt;
use std::sync::Arc;

use mutrig_sdk::Value;

pub use quote::Quote;
pub use types::{Named, Record, Type};

/// A value of the language. Each has one form, so equal values compare and hash as equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Data {
    Bool(bool),
    Int(i64),
    Quote(Quote),
    /// Ascending, with no repeats.
    Set(Arc<Vec<Data>>),
    Seq(Arc<Vec<Data>>),
    /// Ascending, with no key repeated.
    Map(Arc<Vec<(Data, Data)>>),
    /// The name of its type, and its fields.
    Record(Arc<(Quote, Vec<Data>)>),
}

impl Data {
    pub fn quote(name: &str) -> Self {
        Self::Quote(Quote::new(name))
    }

    pub fn seq(elements: impl IntoIterator<Item = Self>) -> Self {
        Self::Seq(Arc::new(elements.into_iter().collect()))
    }

    pub fn set(elements: impl IntoIterator<Item = Self>) -> Self {
        let mut elements: Vec<_> = elements.into_iter().collect();
        elements.sort();
        elements.dedup();
        Self::Set(elements.into())
    }

    /// Of two pairs with one key, the first counts.
    pub(crate) fn map(pairs: impl IntoIterator<Item = (Self, Self)>) -> Self {
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        pairs.dedup_by(|a, b| a.0 == b.0);
        Self::Map(pairs.into())
    }

    /// As an argument or an observation. A quote is its name, and a collection or a record is the
    /// text that writes it.
    pub fn to_value(&self) -> Value {
        match self {
            Self::Bool(truth) => Value::Bool(*truth),
            Self::Int(number) => Value::Int(*number),
            Self::Quote(quote) => Value::Text(quote.name().into()),
            _ => Value::Text(self.to_string()),
        }
    }

    /// A boolean counts as 0 or 1. The type checker lets nothing else come here.
    #[inline]
    pub(crate) fn int(&self) -> i64 {
        match self {
            Self::Int(number) => *number,
            Self::Bool(truth) => (*truth).into(),
            _ => 0,
        }
    }

    /// The elements of a set or a sequence, or the fields of a record.
    pub(crate) fn items(&self) -> &[Self] {
        match self {
            Self::Set(items) | Self::Seq(items) => items,
            Self::Record(record) => &record.1,
            _ => &[],
        }
    }

    pub(crate) fn pairs(&self) -> &[(Self, Self)] {
        match self {
            Self::Map(pairs) => pairs,
            _ => &[],
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.items().len() + self.pairs().len()
    }

    /// Whether this set has the element.
    pub(crate) fn has(&self, element: &Self) -> bool {
        self.items().binary_search(element).is_ok()
    }

    /// The text that writes it, with `name` writing the name of each quote or record.
    pub(crate) fn spelled(&self, name: &mut dyn FnMut(&Self, &str) -> String) -> String {
        let mut parts = Vec::from_iter(self.items().iter().map(|it| it.spelled(name)));
        parts
            .extend(self.pairs().iter().map(|(a, b)| a.spelled(name) + " |-> " + &b.spelled(name)));
        let parts = parts.join(", ");
        match self {
            Self::Bool(truth) => truth.to_string(),
            Self::Int(number) => number.to_string(),
            Self::Quote(quote) => format!("<{}>", name(self, quote.name())),
            Self::Map(pairs) if pairs.is_empty() => "{|->}".into(),
            Self::Set(_) | Self::Map(_) => format!("{{{parts}}}"),
            Self::Seq(_) => format!("[{parts}]"),
            Self::Record(record) => format!("mk_{}({parts})", name(self, record.0.name())),
        }
    }
}

impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(&mut |_, name| crate::quote(name)))
    }
}
