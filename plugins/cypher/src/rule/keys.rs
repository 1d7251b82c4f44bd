//! The properties, and entries of maps, whose values are in doubt.

use std::collections::BTreeMap;

use super::doubt::Doubt;
use crate::view::{Entity, Slot, Type};

/// A new order's random `id` leaves that of a user in no doubt, so writes are kept with the labels
/// of what they write to. A node that has the labels of both makes the original differ from itself.
#[derive(Default)]
pub struct Keys {
    /// Maps may copy any property, so this has the most doubt of each key.
    anywhere: BTreeMap<String, Doubt>,
    stored: Vec<Stored>,
}

struct Stored {
    key: String,
    /// The labels or the type of the element. With none, it may be any element.
    owner: Vec<String>,
    doubt: Doubt,
}

/// The labels or the type that an element is known to have.
pub fn owner(ty: &Type) -> &[String] {
    match ty {
        Type::Node(labels) => labels,
        Type::Relationship(kind) => kind.as_slice(),
        _ => &[],
    }
}

pub fn required(entity: &Entity) -> Vec<String> {
    entity.labels().into_iter().flat_map(|it| it.required()).map(String::from).collect()
}

fn is_given(slot: &Slot) -> bool {
    match slot {
        Slot::Parameter(_) => true,
        Slot::Key(_) => false,
        Slot::Element(list) => is_given(list),
    }
}

impl Keys {
    pub fn is_empty(&self) -> bool {
        self.anywhere.is_empty()
    }

    pub fn enter(&mut self, key: &str, doubt: Doubt) {
        if doubt > self.of_map(key) {
            self.anywhere.insert(key.into(), doubt);
        }
    }

    pub fn store(&mut self, owner: &[String], key: &str, doubt: Doubt) {
        self.enter(key, doubt);
        if doubt != Doubt::None {
            self.stored.push(Stored { key: key.into(), owner: owner.into(), doubt });
        }
    }

    /// A whole map is written, which may have any of the entries so far.
    pub fn store_all(&mut self, owner: &[String]) {
        self.anywhere.clone().iter().for_each(|(key, doubt)| self.store(owner, key, *doubt));
    }

    pub fn of_map(&self, key: &str) -> Doubt {
        self.anywhere.get(key).copied().unwrap_or_default()
    }

    pub fn of_element(&self, owner: &[String], key: &str) -> Doubt {
        let may_be_it = |it: &&Stored| {
            it.owner.is_empty() || owner.is_empty() || it.owner.iter().any(|it| owner.contains(it))
        };
        let writes = self.stored.iter().filter(|it| it.key == key).filter(may_be_it);
        writes.map(|it| it.doubt).max().unwrap_or_default()
    }

    pub fn of(&self, subject: &Type, key: &str) -> Doubt {
        match subject {
            _ if subject.is_entity() => self.of_element(owner(subject), key),
            Type::Map(Some(slot)) | Type::Open(slot) if is_given(slot) => Doubt::None,
            _ => self.of_map(key),
        }
    }
}
