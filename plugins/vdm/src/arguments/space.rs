//! Tuples of arguments as points with integer coordinates.

use crate::check::Module;
use crate::{Data, Parameter, Type};

/// The most elements of a collection that is an argument.
const MAX_LENGTH: i64 = 64;
/// A set of so few possible elements has one axis for each.
const MAX_MEMBERS: i64 = 8;

pub type Point = Vec<i64>;

#[derive(Clone, Copy)]
pub struct Axis {
    pub low: i64,
    pub high: i64,
    /// Otherwise it numbers booleans or quotes, which have no boundaries between them.
    pub ordered: bool,
}

pub struct Space<'a> {
    module: &'a Module,
    pub parameters: &'a [Parameter],
    pub axes: Vec<Axis>,
    /// Every tuple has a point.
    whole: bool,
}

impl<'a> Space<'a> {
    pub fn new(module: &'a Module, parameters: &'a [Parameter]) -> Self {
        let mut space = Self { module, parameters, axes: Vec::new(), whole: true };
        parameters.iter().for_each(|parameter| space.add(&parameter.ty));
        space
    }

    fn add(&mut self, ty: &Type) {
        if let Some(axis) = scalar(ty) {
            return self.axes.push(axis);
        }
        match (ty.shape(), members(ty)) {
            (Type::Record(record), _) => record.fields.iter().for_each(|field| self.add(&field.1)),
            (_, Some(members)) => members.for_each(|_| self.add(&Type::Bool)),
            (shape, None) => {
                self.whole = false;
                self.add(&Type::Int(0, MAX_LENGTH));
                self.add(ty.element());
                if let Type::Map(pair) = shape {
                    self.add(&pair[1]);
                }
            }
        }
    }

    /// Whether each parameter has just one axis.
    pub fn is_flat(&self) -> bool {
        self.parameters.iter().all(|parameter| scalar(&parameter.ty).is_some())
    }

    /// The points of all tuples, unless they are more than the limit.
    pub fn all(&self, limit: usize) -> Option<Vec<Point>> {
        self.axes.iter().try_fold(self.whole.then(|| vec![Point::new()])?, |points, axis| {
            let longer =
                |point: Point| (axis.low..=axis.high).map(move |it| [&point[..], &[it]].concat());
            (axis.high.abs_diff(axis.low) < (limit / points.len()) as u64)
                .then(|| points.into_iter().flat_map(longer).collect())
        })
    }

    /// The point whose numbers are all so far from their value nearest to 0.
    pub fn plain(&self, distance: i64) -> Point {
        let along = |axis: &Axis| match axis.ordered {
            true if axis.high <= 0 => axis.high.saturating_sub(distance),
            true => axis.low.max(0).saturating_add(distance),
            false => 0,
        };
        self.axes.iter().map(|axis| along(axis).clamp(axis.low, axis.high)).collect()
    }

    pub fn tuple(&self, point: &[i64]) -> Vec<Data> {
        let mut rest = point;
        self.parameters.iter().map(|parameter| build(&parameter.ty, &mut rest, 0)).collect()
    }

    /// A point may still break an invariant of a type.
    pub fn admits(&self, tuple: &[Data]) -> bool {
        self.parameters.iter().zip(tuple).all(|(it, value)| self.module.admits(&it.ty, value))
    }
}

/// Orders points by their distance from 0, and positive before negative.
pub fn plainness(point: &Point) -> (u128, Vec<(u64, bool)>) {
    let parts: Vec<_> = point.iter().map(|it| (it.unsigned_abs(), *it < 0)).collect();
    (parts.iter().map(|part| u128::from(part.0)).sum(), parts)
}

fn scalar(ty: &Type) -> Option<Axis> {
    match *ty.shape() {
        Type::Bool => Some(Axis { low: 0, high: 1, ordered: false }),
        Type::Quotes(ref all) => Some(Axis { low: 0, high: all.len() as i64 - 1, ordered: false }),
        Type::Int(low, high) => Some(Axis { low, high, ordered: true }),
        _ => None,
    }
}

fn members(ty: &Type) -> Option<std::ops::RangeInclusive<i64>> {
    let axis = scalar(ty.element()).filter(|_| matches!(ty.shape(), Type::Set(_)))?;
    (axis.high.abs_diff(axis.low) < MAX_MEMBERS as u64).then_some(axis.low..=axis.high)
}

/// Takes a value's coordinates off the front. The elements of a collection count up from its
/// first, by `shift`.
fn build(ty: &Type, point: &mut &[i64], shift: i64) -> Data {
    let mut next = || point.split_off_first().copied().unwrap_or(0);
    if let Some(axis) = scalar(ty) {
        let at = next().saturating_add(shift).min(axis.high);
        return match ty.shape() {
            Type::Bool => Data::Bool(at == 1),
            Type::Quotes(all) => Data::Quote(all[at as usize]),
            _ => Data::Int(at),
        };
    }
    if let Some(members) = members(ty) {
        return Data::set(
            members.filter(|_| next() == 1).map(|it| build(ty.element(), &mut &[it][..], 0)),
        );
    }
    if let Type::Record(record) = ty.shape() {
        return record.make(record.fields.iter().map(|field| build(&field.1, point, shift)));
    }
    let length = next();
    let mut column = |ty| {
        let start = *point;
        build(ty, point, 0);
        (0..length).map(|shift| build(ty, &mut { start }, shift)).collect::<Vec<_>>()
    };
    match ty.shape() {
        Type::Map(pair) => Data::map(column(&pair[0]).into_iter().zip(column(&pair[1]))),
        Type::Set(element) => Data::set(column(element)),
        _ => Data::seq(column(ty.element())),
    }
}
