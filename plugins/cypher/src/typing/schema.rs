//! What values seen at run time show of the data.

use std::collections::BTreeMap;

use mutrig_sdk::{Datum, Fields, Samples};

use super::common;
use crate::view::{Owner, Schema, Slot, Type};

pub fn sampled(samples: &Samples) -> Schema {
    let mut schema = Schema::default();
    for node in &samples.graph.nodes {
        let ty = Type::Node(node.labels.clone());
        ty.owners()
            .into_iter()
            .for_each(|owner| sample_fields(&mut schema, owner, &node.properties));
    }
    for it in &samples.graph.relationships {
        sample_fields(&mut schema, Owner::Relationship(Some(it.kind.clone())), &it.properties);
    }
    for (name, value) in samples.parameters.iter().flatten() {
        sample(&mut schema, Slot::Parameter(name.clone()), value);
    }
    schema
}

fn sample_fields(schema: &mut Schema, owner: Owner, fields: &Fields) {
    schema.keys.entry(owner).or_default().extend(fields.keys().cloned());
    for (key, value) in fields {
        sample(schema, Slot::Key(key.clone()), value);
    }
}

fn sample(schema: &mut Schema, slot: Slot, value: &Datum) {
    let ty = match value {
        Datum::Null => return,
        Datum::List(all) => {
            let element = Slot::Element(Box::new(slot.clone()));
            all.iter().for_each(|value| sample(schema, element.clone(), value));
            Type::list(Type::Open(element))
        }
        Datum::Map(fields) => {
            sample_fields(schema, Owner::Map(slot.clone()), fields);
            Type::Map(Some(slot.clone()))
        }
        _ => type_of(value),
    };
    let ty = schema.types.remove(&slot).into_iter().fold(ty, common);
    schema.types.insert(slot, ty);
}

pub fn type_of(value: &Datum) -> Type {
    match value {
        Datum::Null | Datum::Bytes(_) => Type::Any,
        Datum::Bool(_) => Type::Bool,
        Datum::Int(_) => Type::Int,
        Datum::Float(_) => Type::Float,
        Datum::Text(_) => Type::Text,
        Datum::List(all) => Type::list(all.first().map_or(Type::Any, type_of)),
        Datum::Map(_) => Type::Map(None),
        Datum::Node(_) => Type::Node(Vec::new()),
        Datum::Relationship(_) => Type::Relationship(None),
        Datum::Path(_) => Type::Path,
        Datum::Date(_) => Type::Date,
        Datum::Time { .. } => Type::Time,
        Datum::DateTime { zone: Some(_), .. } => Type::DateTime,
        Datum::DateTime { zone: None, .. } => Type::LocalDateTime,
        Datum::Duration { .. } => Type::Duration,
        Datum::Point { .. } => Type::Point,
    }
}

/// Adds one statement's names to those of a script, and its types where they are new.
pub fn absorb(script: &mut Schema, statement: &Schema) {
    for (owner, keys) in &statement.keys {
        script.keys.entry(owner.clone()).or_default().extend(keys.iter().cloned());
    }
    let resolved = statement.types.keys().map(|slot| (slot.clone(), statement.type_of(slot)));
    let settled = |ty: &Type| match ty {
        Type::List(element) => element.is_known() && !matches!(**element, Type::List(_)),
        _ => ty.is_known(),
    };
    let mut types: BTreeMap<_, _> = resolved.filter(|(_, ty)| settled(ty)).collect();
    types.append(&mut script.types);
    script.types = types;
}
