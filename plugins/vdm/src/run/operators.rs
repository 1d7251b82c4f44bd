//! What the operators do to values.

use std::sync::Arc;

use super::Cause;
use crate::syntax::{Binary, Unary};
use crate::{Data, Division};

#[inline]
pub fn arithmetic(operator: Binary, a: i64, b: i64) -> Result<i64, Cause> {
    let result = match operator {
        Binary::Add => a.checked_add(b),
        Binary::Subtract => a.checked_sub(b),
        Binary::Multiply => a.checked_mul(b),
        Binary::Divide(_) if b == 0 => return Err(Cause::DivisionByZero),
        Binary::Divide(division) => Division::apply(division, a.into(), b.into()).try_into().ok(),
        _ if b < 0 => return Err(Cause::NegativeExponent),
        // Past 63 only the exponent's parity matters, since all but 0, 1 and -1 overflow.
        _ => a.checked_pow(b.min(64 + b % 2) as u32),
    };
    result.ok_or(Cause::Overflow)
}

pub fn unary(operator: Unary, operand: &Data) -> Result<Data, Cause> {
    let (items, pairs) = (operand.items().iter(), operand.pairs().iter());
    Ok(match operator {
        Unary::Plus => operand.clone(),
        Unary::Minus => Data::Int(operand.int().checked_neg().ok_or(Cause::Overflow)?),
        Unary::Abs => Data::Int(operand.int().checked_abs().ok_or(Cause::Overflow)?),
        Unary::Card | Unary::Len => Data::Int(items.len() as i64),
        Unary::Dunion => Data::set(items.flat_map(Data::items).cloned()),
        Unary::Conc => Data::seq(items.flat_map(Data::items).cloned()),
        Unary::Head => operand.items().first().ok_or(Cause::Empty)?.clone(),
        Unary::Tail => Data::seq(operand.items().get(1..).ok_or(Cause::Empty)?.to_vec()),
        Unary::Elems => Data::set(items.cloned()),
        Unary::Inds => Data::set((1..=items.len() as i64).map(Data::Int)),
        Unary::Reverse => Data::seq(items.rev().cloned()),
        Unary::Dom => Data::set(pairs.map(|pair| pair.0.clone())),
        Unary::Rng => Data::set(pairs.map(|pair| pair.1.clone())),
    })
}

/// The operators on collections.
pub fn binary(operator: Binary, a: &Data, b: &Data) -> Result<Data, Cause> {
    let items = || a.items().iter().chain(b.items()).cloned();
    let pairs = || b.pairs().iter().chain(a.pairs()).cloned();
    let kept = matches!(operator, Binary::Inter | Binary::KeepKeys | Binary::KeepValues);
    Ok(match operator {
        Binary::Union => Data::set(items()),
        Binary::Inter | Binary::Difference => {
            Data::set(a.items().iter().filter(|item| b.has(item) == kept).cloned())
        }
        Binary::Munion => consistent(pairs().collect())?,
        Binary::Override if matches!(a, Data::Seq(_)) => {
            let mut changed = a.clone();
            for (index, value) in b.pairs() {
                *element_mut(&mut changed, index, false)? = value.clone();
            }
            changed
        }
        Binary::Override => Data::map(pairs()),
        Binary::KeepKeys | Binary::DropKeys => Data::map(pairs().filter(|it| a.has(&it.0) == kept)),
        Binary::KeepValues | Binary::DropValues => {
            Data::map(pairs().filter(|it| b.has(&it.1) == kept))
        }
        _ => Data::seq(items()),
    })
}

/// The map of keys and values that take turns.
pub fn map(values: &[Data]) -> Result<Data, Cause> {
    consistent(values.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect())
}

fn consistent(mut pairs: Vec<(Data, Data)>) -> Result<Data, Cause> {
    pairs.sort();
    pairs.dedup();
    match pairs.windows(2).find(|two| two[0].0 == two[1].0) {
        Some(two) => Err(Cause::Clash(two[0].0.clone())),
        None => Ok(Data::Map(pairs.into())),
    }
}

/// Where the index is among a sequence's elements, a record's fields or a map's pairs.
fn place(collection: &Data, index: &Data) -> Result<usize, Cause> {
    let found = match collection {
        Data::Map(pairs) => pairs.binary_search_by(|pair| pair.0.cmp(index)).ok(),
        _ => {
            (1..=collection.size() as i64).contains(&index.int()).then(|| index.int() as usize - 1)
        }
    };
    found.ok_or_else(|| Cause::BadIndex(index.clone()))
}

pub fn element<'a>(collection: &'a Data, index: &Data) -> Result<&'a Data, Cause> {
    let at = place(collection, index)?;
    Ok(collection.items().get(at).unwrap_or_else(|| &collection.pairs()[at].1))
}

/// With `adding`, a map gains the key if it lacks it.
pub fn element_mut<'a>(
    collection: &'a mut Data,
    index: &Data,
    adding: bool,
) -> Result<&'a mut Data, Cause> {
    if let Data::Map(pairs) = collection
        && let Err(at) = pairs.binary_search_by(|pair| pair.0.cmp(index))
        && adding
    {
        Arc::make_mut(pairs).insert(at, (index.clone(), Data::Bool(false)));
    }
    let at = place(collection, index)?;
    Ok(match collection {
        Data::Map(pairs) => &mut Arc::make_mut(pairs)[at].1,
        Data::Seq(items) => &mut Arc::make_mut(items)[at],
        Data::Record(record) => &mut Arc::make_mut(record).1[at],
        other => other,
    })
}
