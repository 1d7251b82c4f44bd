//! The types that operators take and give.

use mutrig_input::Result;

use super::{fits, mismatch};
use crate::Type;
use crate::syntax::{Binary, Node, Relation, Unary};

pub fn relation(relation: Relation, left: &Node, right: &Node) -> Result<Type> {
    match relation {
        Relation::Equal | Relation::Unequal => fits(right, &left.ty),
        Relation::In | Relation::NotIn => fits(right, &Type::set(left.ty.clone())),
        Relation::Subset | Relation::ProperSubset => {
            fits(left, &Type::set(Type::Any)).and(fits(right, &left.ty))
        }
        _ => fits(left, &Type::INT).and(fits(right, &Type::INT)),
    }?;
    Ok(Type::Bool)
}

pub fn unary(operator: Unary, operand: &Node) -> Result<Type> {
    let element = operand.ty.element().clone();
    let (set, seq) = (Type::set(Type::Any), Type::seq(Type::Any));
    let (wanted, result) = match operator {
        Unary::Plus | Unary::Minus | Unary::Abs => (Type::INT, Type::INT),
        Unary::Card => (set, Type::NAT),
        Unary::Dunion => (Type::set(set), Type::set(element.element().clone())),
        Unary::Len => (seq, Type::NAT),
        Unary::Head => (seq, element),
        Unary::Tail | Unary::Reverse => (seq, Type::seq(element)),
        Unary::Elems => (seq, Type::set(element)),
        Unary::Inds => (seq, Type::set(Type::NAT1)),
        Unary::Conc => (Type::seq(seq), Type::seq(element.element().clone())),
        Unary::Dom => (any_map(), Type::set(element)),
        Unary::Rng => (any_map(), Type::set(operand.ty.image().clone())),
    };
    fits(operand, &wanted).map(|()| result)
}

pub fn binary(operator: Binary, left: &Node, right: &Node) -> Result<Type> {
    let alike = |kind| {
        fits(left, &kind)?;
        let joined = left.ty.join(&right.ty).and_then(|it| it.join(&kind));
        joined.ok_or_else(|| mismatch(right, &left.ty))
    };
    let restricted = |map: &Node, set: &Node, by: &Type| {
        fits(map, &any_map()).and(fits(set, &Type::set(by.clone())))?;
        Ok(map.ty.shape().clone())
    };
    match operator {
        Binary::Union | Binary::Inter | Binary::Difference => alike(Type::set(Type::Any)),
        Binary::Concat => alike(Type::seq(Type::Any)),
        Binary::Override if matches!(left.ty.shape(), Type::Seq(_)) => {
            let wanted = Type::map(Type::INT, left.ty.element().clone());
            let joined = wanted.join(&right.ty).ok_or_else(|| mismatch(right, &wanted))?;
            Ok(Type::seq(joined.image().clone()))
        }
        Binary::Munion | Binary::Override => alike(any_map()),
        Binary::KeepKeys | Binary::DropKeys => restricted(right, left, right.ty.element()),
        Binary::KeepValues | Binary::DropValues => restricted(left, right, left.ty.image()),
        _ => alike(Type::INT).map(|_| Type::INT),
    }
}

fn any_map() -> Type {
    Type::map(Type::Any, Type::Any)
}
