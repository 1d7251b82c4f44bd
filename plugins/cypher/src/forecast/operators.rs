//! Equality, order and arithmetic on values.

use std::cmp::Ordering;
use std::mem::discriminant;

use mutrig_sdk::Datum::{self, *};

use super::{Outcome, Stop, elements, time};
use crate::text::literal;
use crate::view::Binary;

pub fn number(value: &Datum) -> Option<f64> {
    match value {
        Int(value) => Some(*value as f64),
        Float(value) => Some(*value),
        _ => None,
    }
}

pub fn truth(value: &Datum) -> Outcome<Option<bool>> {
    match value {
        Bool(value) => Ok(Some(*value)),
        Null => Ok(None),
        _ => Err(Stop::WrongType),
    }
}

pub fn from_truth(truth: Option<bool>) -> Datum {
    truth.map_or(Null, Bool)
}

/// `OR` in three-valued logic.
pub fn any(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let strength = |truth: &Option<bool>| truth.map_or(1, |truth| 2 * u8::from(truth));
    truths.into_iter().max_by_key(strength).unwrap_or(Some(false))
}

pub fn all(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    any(truths.into_iter().map(|truth| truth.map(|it| !it))).map(|it| !it)
}

pub fn equal(one: &Datum, other: &Datum) -> Option<bool> {
    match (one, other) {
        (Null, _) | (_, Null) => None,
        (List(one), List(other)) if one.len() == other.len() => {
            all(one.iter().zip(other).map(|(a, b)| equal(a, b)))
        }
        (Map(one), Map(other)) if one.keys().eq(other.keys()) => {
            all(one.values().zip(other.values()).map(|(a, b)| equal(a, b)))
        }
        (Int(_), Float(_)) | (Float(_), Int(_)) => Some(number(one) == number(other)),
        _ => Some(one == other),
    }
}

/// The order of `<`, which values of different types do not have.
pub fn compare(one: &Datum, other: &Datum) -> Option<Ordering> {
    match (one, other) {
        (Null | Map(_) | Duration { .. } | Point { .. }, _) => None,
        (Float(_), _) | (_, Float(_)) => number(one)?.partial_cmp(&number(other)?),
        (DateTime { zone, .. }, DateTime { zone: its, .. }) if zone.is_some() != its.is_some() => {
            None
        }
        _ => (discriminant(one) == discriminant(other)).then(|| order(one, other)),
    }
}

/// The order of `ORDER BY`.
pub fn order(one: &Datum, other: &Datum) -> Ordering {
    let rank = |value: &Datum| match value {
        Map(_) => (0, 0),
        Node(node) => (1, node.id),
        Relationship(relationship) => (2, relationship.id),
        List(_) | Bytes(_) => (3, 0),
        Path(_) => (4, 0),
        Point { .. } => (5, 0),
        DateTime { seconds, .. } => (6, *seconds),
        Date(days) => (7, *days),
        Time { nanos, .. } => (8, *nanos),
        Duration { months, days, seconds, .. } => (9, time::roughly(*months, *days, *seconds)),
        Text(_) => (10, 0),
        Bool(value) => (11, (*value).into()),
        Int(_) | Float(_) => (12, 0),
        Null => (13, 0),
    };
    rank(one).cmp(&rank(other)).then_with(|| match (one, other) {
        (Text(one), Text(other)) => one.cmp(other),
        (List(one), List(other)) | (Path(one), Path(other)) => order_all(one, other),
        (Map(one), Map(other)) => one.keys().cmp(other.keys()).then_with(|| {
            order_all(
                &Vec::from_iter(one.values().cloned()),
                &Vec::from_iter(other.values().cloned()),
            )
        }),
        (Point { .. }, _) => literal(one).cmp(&literal(other)),
        _ => number(one)
            .zip(number(other))
            .map_or(Ordering::Equal, |(a, b)| (a + 0.0).total_cmp(&(b + 0.0))),
    })
}

pub fn order_all(one: &[Datum], other: &[Datum]) -> Ordering {
    let mut orders = one.iter().zip(other).map(|(one, other)| order(one, other));
    orders.find(|order| order.is_ne()).unwrap_or(one.len().cmp(&other.len()))
}

/// A comparison, a test of a string, or `IN`.
pub fn test(left: &Datum, operator: Binary, right: &Datum) -> Outcome<Option<bool>> {
    Ok(match (operator, left, right) {
        (Binary::Equal, ..) => equal(left, right),
        (Binary::Unequal, ..) => equal(left, right).map(|equal| !equal),
        (Binary::Less, ..) => compare(left, right).map(Ordering::is_lt),
        (Binary::AtMost, ..) => compare(left, right).map(Ordering::is_le),
        (Binary::Greater, ..) => compare(left, right).map(Ordering::is_gt),
        (Binary::AtLeast, ..) => compare(left, right).map(Ordering::is_ge),
        (Binary::In, _, List(all)) => any(all.iter().map(|element| equal(left, element))),
        (Binary::In, _, list) if *list != Null => return Err(Stop::WrongType),
        (Binary::StartsWith, Text(text), Text(part)) => Some(text.starts_with(part)),
        (Binary::EndsWith, Text(text), Text(part)) => Some(text.ends_with(part)),
        (Binary::Contains, Text(text), Text(part)) => Some(text.contains(part)),
        (Binary::Matches, Text(text), Text(pattern)) => Some(
            regex_lite::Regex::new(&format!("^(?:{pattern})$"))
                .map_err(|_| Stop::WrongType)?
                .is_match(text),
        ),
        _ => None,
    })
}

pub fn plain_text(value: Datum) -> Outcome<String> {
    match value {
        Text(text) => Ok(text),
        Bool(_) | Int(_) | Float(_) => Ok(literal(&value)),
        List(_) | Map(_) | Node(_) | Relationship(_) | Path(_) => Err(Stop::WrongType),
        _ => Ok(literal(&value).split('\'').nth(1).map_or(literal(&value), String::from)),
    }
}

pub fn arithmetic(left: Datum, operator: Binary, right: Datum) -> Outcome<Datum> {
    let joins = matches!(operator, Binary::Add | Binary::Concatenate);
    match (&left, &right) {
        (Null, _) | (_, Null) => Ok(Null),
        (List(_), _) | (_, List(_)) if joins => {
            Ok(List([elements(left), elements(right)].concat()))
        }
        (Text(_), _) | (_, Text(_)) if joins => Ok(Text(plain_text(left)? + &plain_text(right)?)),
        (Duration { .. }, _) | (_, Duration { .. }) => {
            time::arithmetic(&left, operator, &right).ok_or(Stop::WrongType)
        }
        (&Int(left), &Int(right)) if operator != Binary::Power => {
            let result = match operator {
                Binary::Subtract => left.checked_sub(right),
                Binary::Multiply => left.checked_mul(right),
                Binary::Divide => left.checked_div(right),
                Binary::Modulo => left.checked_rem(right),
                _ => left.checked_add(right),
            };
            result.map(Int).ok_or(Stop::Failure)
        }
        _ => {
            let (left, right) = number(&left).zip(number(&right)).ok_or(Stop::WrongType)?;
            Ok(Float(match operator {
                Binary::Subtract => left - right,
                Binary::Multiply => left * right,
                Binary::Divide => left / right,
                Binary::Modulo => left % right,
                Binary::Power => left.powf(right),
                _ => left + right,
            }))
        }
    }
}
