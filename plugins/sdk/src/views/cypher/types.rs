use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// What a value is when it is not null. For data, this is what its use or its samples suggest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    #[default]
    Any,
    /// That of a slot of which nothing is known.
    Open(Slot),
    Bool,
    Int,
    Float,
    /// An integer or a float.
    Number,
    Text,
    List(Box<Type>),
    /// With the slot that holds it, if any.
    Map(Option<Slot>),
    /// With the labels that it was matched by.
    Node(Vec<String>),
    /// With its type, if that is known.
    Relationship(Option<String>),
    Path,
    Date,
    Time,
    DateTime,
    LocalDateTime,
    Duration,
    Point,
}

impl Type {
    pub fn list(element: Self) -> Self {
        Self::List(Box::new(element))
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Any | Self::Open(_))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Float | Self::Number)
    }

    pub fn is_instant(&self) -> bool {
        matches!(self, Self::Date | Self::Time | Self::DateTime | Self::LocalDateTime)
    }

    pub fn is_entity(&self) -> bool {
        matches!(self, Self::Node(_) | Self::Relationship(_))
    }

    /// Whether a value could have both types.
    pub fn fits(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(one), Self::List(other)) => one.fits(other),
            _ if !self.is_known() || !other.is_known() => true,
            _ if self.is_number() => other.is_number(),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Whose properties a value of this type has.
    pub fn owners(&self) -> Vec<Owner> {
        match self {
            Self::Node(labels) if labels.is_empty() => vec![Owner::Node(None)],
            Self::Node(labels) => labels.iter().cloned().map(Some).map(Owner::Node).collect(),
            Self::Relationship(kind) => vec![Owner::Relationship(kind.clone())],
            Self::Map(Some(slot)) | Self::Open(slot) => vec![Owner::Map(slot.clone())],
            _ => Vec::new(),
        }
    }
}

/// A place where data enters a query.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Slot {
    Parameter(String),
    /// A property or an entry of a map, whatever has it.
    Key(String),
    Element(Box<Slot>),
}

/// What has properties: the nodes of a label, the relationships of a type, or the maps of a slot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Owner {
    Node(Option<String>),
    Relationship(Option<String>),
    Map(Slot),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schema {
    pub types: BTreeMap<Slot, Type>,
    pub keys: BTreeMap<Owner, BTreeSet<String>>,
}

impl Schema {
    pub fn type_of(&self, slot: &Slot) -> Type {
        self.resolve(&Type::Open(slot.clone()))
    }

    /// The type, with all that is known of its slots.
    pub fn resolve(&self, ty: &Type) -> Type {
        match ty {
            Type::Open(slot) => self.types.get(slot).map_or(ty.clone(), |ty| self.resolve(ty)),
            Type::List(element) => Type::list(self.resolve(element)),
            _ => ty.clone(),
        }
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.keys.keys().filter_map(|owner| match owner {
            Owner::Node(label) => label.as_deref(),
            _ => None,
        })
    }

    pub fn relationship_types(&self) -> impl Iterator<Item = &str> {
        self.keys.keys().filter_map(|owner| match owner {
            Owner::Relationship(kind) => kind.as_deref(),
            _ => None,
        })
    }

    /// The keys that a value of the type is known to have.
    pub fn keys_of(&self, ty: &Type) -> BTreeSet<&str> {
        let keys = ty.owners().into_iter().filter_map(|owner| self.keys.get(&owner));
        keys.flatten().map(String::as_str).collect()
    }
}
