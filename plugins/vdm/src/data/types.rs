use std::fmt;
use std::sync::Arc;

use super::{Data, Quote};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    /// Both ends are included.
    Int(i64, i64),
    /// In the order of declaration, with no repeats.
    Quotes(Arc<[Quote]>),
    Set(Arc<Type>),
    Seq(Arc<Type>),
    Map(Arc<[Type; 2]>),
    /// `set1` or `seq1`.
    NonEmpty(Arc<Type>),
    Record(Arc<Record>),
    Named(Arc<Named>),
    /// That of the elements of `{}` and `[]`.
    Any,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Record {
    pub name: Quote,
    pub fields: Vec<(String, Type)>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Named {
    pub name: String,
    pub base: Type,
    /// The index of the function that its values satisfy.
    pub invariant: Option<u32>,
}

impl Type {
    pub const INT: Self = Self::Int(i64::MIN, i64::MAX);
    pub const NAT: Self = Self::Int(0, i64::MAX);
    pub const NAT1: Self = Self::Int(1, i64::MAX);

    pub fn quotes<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self::union(names.into_iter().map(Quote::new))
    }

    pub fn seq(element: Self) -> Self {
        Self::Seq(element.into())
    }

    pub fn set(element: Self) -> Self {
        Self::Set(element.into())
    }

    pub(crate) fn map(key: Self, value: Self) -> Self {
        Self::Map([key, value].into())
    }

    pub(crate) fn union(quotes: impl IntoIterator<Item = Quote>) -> Self {
        let mut seen = std::collections::HashSet::new();
        Self::Quotes(quotes.into_iter().filter(|quote| seen.insert(*quote)).collect())
    }

    /// The type without its names and invariants.
    pub fn shape(&self) -> &Self {
        match self {
            Self::Named(named) => named.base.shape(),
            Self::NonEmpty(base) => base.shape(),
            _ => self,
        }
    }

    /// The type of a set's or a sequence's elements, or of a map's keys.
    pub(crate) fn element(&self) -> &Self {
        match self.shape() {
            Self::Set(element) | Self::Seq(element) => element,
            Self::Map(pair) => &pair[0],
            _ => &Self::Any,
        }
    }

    /// The type of a map's values.
    pub(crate) fn image(&self) -> &Self {
        if let Self::Map(pair) = self.shape() { &pair[1] } else { &Self::Any }
    }

    /// A type that has the values of both, if they are of one kind.
    pub(crate) fn join(&self, other: &Self) -> Option<Self> {
        Some(match (self.shape(), other.shape()) {
            (Self::Any, _) => other.clone(),
            (_, Self::Any) | (Self::Bool, Self::Bool) => self.clone(),
            (Self::Record(a), Self::Record(b)) if a.name == b.name => self.clone(),
            (Self::Int(a, b), Self::Int(c, d)) => Self::Int(*a.min(c), *b.max(d)),
            (Self::Quotes(a), Self::Quotes(b)) => Self::union(a.iter().chain(&**b).copied()),
            (Self::Set(a), Self::Set(b)) => Self::set(a.join(b)?),
            (Self::Seq(a), Self::Seq(b)) => Self::seq(a.join(b)?),
            (Self::Map(a), Self::Map(b)) => Self::map(a[0].join(&b[0])?, a[1].join(&b[1])?),
            _ => return None,
        })
    }

    /// Whether a value might be of both. As in VDM, ranges and invariants wait until run time.
    pub(crate) fn meets(&self, other: &Self) -> bool {
        match (self.shape(), other.shape()) {
            (Self::Quotes(a), Self::Quotes(b)) => a.iter().any(|quote| b.contains(quote)),
            (Self::Set(a), Self::Set(b)) | (Self::Seq(a), Self::Seq(b)) => a.meets(b),
            (Self::Map(a), Self::Map(b)) => a[0].meets(&b[0]) && a[1].meets(&b[1]),
            _ => self.join(other).is_some(),
        }
    }

    /// How many types it is written with, once its names are spelled out.
    pub(crate) fn size(&self) -> usize {
        1 + match self {
            Self::Set(part) | Self::Seq(part) | Self::NonEmpty(part) => part.size(),
            Self::Map(pair) => pair[0].size() + pair[1].size(),
            Self::Record(record) => record.fields.iter().map(|field| field.1.size()).sum(),
            Self::Named(named) => named.base.size(),
            _ => 0,
        }
    }

    /// What a variable starts with if its declaration does not say.
    pub(crate) fn default_value(&self) -> Data {
        match self.shape() {
            Self::Int(low, high) => Data::Int(0.min(*high).max(*low)),
            Self::Quotes(quotes) => quotes.first().map_or(Data::Bool(false), |it| Data::Quote(*it)),
            Self::Set(_) => Data::set([]),
            Self::Seq(_) => Data::seq([]),
            Self::Map(_) => Data::map([]),
            Self::Record(record) => {
                record.make(record.fields.iter().map(|it| it.1.default_value()))
            }
            _ => Data::Bool(false),
        }
    }
}

impl Record {
    pub(crate) fn make(&self, fields: impl IntoIterator<Item = Data>) -> Data {
        Data::Record((self.name, fields.into_iter().collect()).into())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "bool"),
            Self::Int(i64::MIN, i64::MAX) => write!(f, "int"),
            Self::Int(0, i64::MAX) => write!(f, "nat"),
            Self::Int(1, i64::MAX) => write!(f, "nat1"),
            Self::Int(low, high) => write!(f, "{low}..{high}"),
            Self::Quotes(quotes) => {
                let quotes: Vec<_> = quotes.iter().map(|it| Data::Quote(*it).to_string()).collect();
                write!(f, "{}", quotes.join(" | "))
            }
            Self::Set(element) => write!(f, "set of {element}"),
            Self::Seq(element) => write!(f, "seq of {element}"),
            Self::Map(pair) => write!(f, "map {} to {}", pair[0], pair[1]),
            Self::NonEmpty(base) => write!(f, "{}", base.to_string().replacen(' ', "1 ", 1)),
            Self::Record(record) => write!(f, "{}", record.name.name()),
            Self::Named(named) => write!(f, "{}", named.name),
            Self::Any => write!(f, "?"),
        }
    }
}
