//! Draws values: small ones, and ones at and around what the queries compare with.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itertools::Itertools;
use mutrig_sdk::{Datum, Fields};

use super::case::Case;
use super::nearby::{as_float, whole};
use crate::forecast::time::{self, DAY};
use crate::typing::{absorb, type_of};
use crate::view::{Expr, ExprKind, Owner, Part, Schema, Slot, Statement, Type};

const MAX_CONSTANTS: usize = 48;
/// The most copies that are made of one element to reach a count in the query.
pub const MAX_COPIES: i64 = 130;
/// A property that no query reads. It tells elements apart, and shows whether a write keeps it.
const EXTRA_KEY: &str = "tag";
pub const OTHER_TYPE: &str = "OTHER";

#[derive(Clone)]
pub struct Values<'a> {
    pub rng: Rng,
    pub schema: Schema,
    /// Null parameters and values of unusual types are drawn too.
    pub wild: bool,
    parameters: BTreeSet<&'a str>,
    /// Those of the text, and then the values that forecasts have compared.
    pub constants: Vec<Datum>,
    /// How many of those are of the text.
    written: usize,
    /// The constants that stand in one small expression with a key or a parameter.
    neighbours: BTreeMap<Slot, Vec<Datum>>,
}

impl<'a> Values<'a> {
    pub fn new(script: &Schema, statements: [&'a Statement; 2], seed: u64) -> Self {
        let mut schema = Schema::default();
        statements.iter().for_each(|statement| absorb(&mut schema, &statement.schema));
        // The types that the other statements show fill the gaps.
        schema.types = script
            .types
            .clone()
            .into_iter()
            .chain(statements[0].schema.types.clone())
            .chain(schema.types)
            .collect();
        let parts = statements
            .iter()
            .filter_map(|it| it.query())
            .flat_map(|it| Part::Query(it).descendants());
        let mut values = Self {
            rng: Rng::with_seed(seed),
            schema,
            wild: false,
            parameters: statements.into_iter().flat_map(Statement::parameters).collect(),
            constants: Vec::new(),
            written: 0,
            neighbours: BTreeMap::new(),
        };
        for expr in parts.filter_map(Part::expr) {
            values.learn(expr.literal().cloned());
            values.note_neighbours(expr);
        }
        values.written = values.constants.len();
        values
    }

    fn note_neighbours(&mut self, expr: &Expr) {
        let is_test = expr
            .binary()
            .is_some_and(|(_, it, _)| it.precedence() >= crate::view::Precedence::Comparison);
        let inner = || Part::Expr(expr).descendants().filter_map(Part::expr);
        for slot in inner().filter(|_| is_test).filter_map(slot) {
            self.neighbours
                .entry(slot)
                .or_default()
                .extend(inner().filter_map(Expr::literal).cloned());
        }
        for entry in expr.entries() {
            let constant = entry.value.as_ref().and_then(Expr::literal).cloned();
            self.neighbours.entry(Slot::Key(entry.key.text.clone())).or_default().extend(constant);
        }
    }

    pub fn learn(&mut self, values: impl IntoIterator<Item = Datum>) {
        for value in values {
            let usable =
                !matches!(value, Datum::Float(it) if !it.is_finite()) && value != Datum::Null;
            if usable && self.constants.len() < MAX_CONSTANTS && !self.constants.contains(&value) {
                self.constants.push(value);
            }
        }
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.rng.f32() < probability
    }

    pub fn pick<T: Clone>(&mut self, all: impl IntoIterator<Item = T>) -> Option<T> {
        self.rng.choice(all.into_iter().collect_vec())
    }

    pub fn relationship_type(&mut self) -> String {
        let all = self.schema.relationship_types().chain([OTHER_TYPE]).collect_vec();
        self.rng.choice(all).unwrap_or_default().into()
    }

    /// Most cases share their parameters, so that those of several mutants can be merged.
    pub fn empty_case(&mut self) -> Case {
        let (usual, mut case) = (self.chance(0.8), Case::default());
        for (name, number) in self.parameters.clone().into_iter().zip(1..) {
            let value = match self.schema.type_of(&Slot::Parameter(name.into())) {
                Type::Text | Type::Open(_) if usual => Datum::Text(name.into()),
                Type::Int | Type::Number if usual => Datum::Int(number),
                _ => self.parameter(name),
            };
            case.parameters.insert(name.into(), value);
        }
        case
    }

    pub fn parameter(&mut self, name: &str) -> Datum {
        if self.wild && self.chance(0.1) {
            Datum::Null
        } else {
            self.draw(&Slot::Parameter(name.into()))
        }
    }

    /// How many copies to make of something: one, or enough to meet a count in the query.
    pub fn copies(&mut self) -> usize {
        let count = |it: &Datum| {
            if let Datum::Int(count @ 2..=MAX_COPIES) = it { Some(*count) } else { None }
        };
        match self.pick(self.constants[..self.written].iter().filter_map(count).collect_vec()) {
            Some(count) if self.chance(0.3) => (count + self.rng.i64(-2..=1)).max(1) as usize,
            _ => 1,
        }
    }

    /// Most of the properties that the queries may read from an element of this type.
    pub fn properties(&mut self, ty: &Type) -> Fields {
        let unlabelled =
            if let Type::Node(_) = ty { Type::Node(Vec::new()) } else { Type::Relationship(None) };
        let keys = self.schema.keys_of(ty).into_iter().chain(self.schema.keys_of(&unlabelled));
        let keys = keys.map(String::from).collect_vec();
        let mut properties = self.fields(keys);
        properties.retain(|_, value| crate::forecast::is_storable(value));
        properties
    }

    fn fields(&mut self, keys: Vec<String>) -> Fields {
        let mut fields = Fields::new();
        for key in keys.into_iter().chain(self.chance(0.5).then(|| EXTRA_KEY.into())) {
            if self.chance(0.9) {
                fields.insert(key.clone(), self.draw(&Slot::Key(key)));
            }
        }
        fields
    }

    pub fn draw(&mut self, slot: &Slot) -> Datum {
        self.draw_within(slot, &self.schema.type_of(slot), 0)
    }

    fn draw_within(&mut self, slot: &Slot, ty: &Type, depth: u32) -> Datum {
        match ty {
            Type::List(_) | Type::Map(_) if depth > 3 => Datum::Null,
            Type::List(element) => {
                let count = if self.chance(0.1) {
                    0
                } else {
                    self.rng.usize(1..=2) + self.copies().min(12) - self.rng.usize(0..=1)
                };
                let mut all =
                    (0..count).map(|_| self.draw_within(slot, element, depth + 1)).collect_vec();
                // A stored list holds one type.
                if all.iter().any(|it| matches!(it, Datum::Float(_))) {
                    all.iter_mut().for_each(|it| *it = as_float(it.clone()));
                }
                Datum::List(all)
            }
            Type::Map(holder) => {
                let owner = Owner::Map(holder.clone().unwrap_or(slot.clone()));
                let own = self.schema.keys.get(&owner).filter(|keys| !keys.is_empty());
                // A map that is stored whole may hold any property.
                let keys = own.map_or_else(
                    || {
                        self.schema
                            .keys
                            .values()
                            .flatten()
                            .filter(|key| self.is_plain(key))
                            .cloned()
                            .collect()
                    },
                    BTreeSet::clone,
                );
                let mut fields = Fields::new();
                for key in keys.into_iter().chain(self.chance(0.5).then(|| EXTRA_KEY.into())) {
                    let slot = Slot::Key(key.clone());
                    let value = self.draw_within(&slot, &self.schema.type_of(&slot), depth + 1);
                    fields.extend(self.chance(0.93).then_some((key, value)));
                }
                Datum::Map(fields)
            }
            _ => self.scalar(slot, ty),
        }
    }

    fn is_plain(&self, key: &str) -> bool {
        !matches!(self.schema.type_of(&Slot::Key(key.into())), Type::Map(_) | Type::List(_))
    }

    fn scalar(&mut self, slot: &Slot, ty: &Type) -> Datum {
        let ty = match ty {
            _ if ty.is_known() => ty.clone(),
            _ if self.wild && self.chance(0.3) => {
                self.rng.choice([Type::Int, Type::Float, Type::Bool]).unwrap_or_default()
            }
            _ => Type::Text,
        };
        let known = if self.rng.bool() { self.written } else { self.constants.len() };
        let fitting =
            |all: &[Datum]| all.iter().filter(|it| is_like(it, &ty)).cloned().collect_vec();
        let (close, any) = (
            fitting(self.neighbours.get(slot).map_or(&[], Vec::as_slice)),
            fitting(&self.constants[..known]),
        );
        let pool = if !close.is_empty() && self.chance(0.7) {
            close
        } else if self.chance(0.3) {
            any
        } else {
            Vec::new()
        };
        let value = self.pick(pool).unwrap_or_else(|| self.small(&ty));
        self.around(value, &ty)
    }

    fn small(&mut self, ty: &Type) -> Datum {
        let step = self.rng.i64(0..=3);
        match ty {
            Type::Bool => Datum::Bool(step > 1),
            Type::Text => Datum::Text(["a", "b", "c", "1"][step as usize].into()),
            Type::Duration => time::duration(0, step, 0),
            Type::Time => Datum::Time { nanos: step * 3_600_000_000_000, offset: Some(0) },
            Type::Point => Datum::Point {
                srid: 4326,
                coordinates: vec![0.0, step as f64 * 10f64.powi(-self.rng.i32(0..5))],
            },
            _ if ty.is_instant() => {
                let days = self
                    .pick(
                        self.constants
                            .iter()
                            .filter_map(whole)
                            .chain([0, 1, 40, 400])
                            .collect_vec(),
                    )
                    .unwrap_or(0);
                time::utc(time::now() + days.clamp(-20_000, 20_000) * (step - 2) * DAY)
            }
            // Small numbers vanish when they are divided and rounded.
            _ if self.wild && self.chance(0.3) => {
                Datum::Int(10f64.powf(self.rng.f64() * 9.0) as i64)
            }
            _ => Datum::Int(step),
        }
    }
}

fn slot(expr: &Expr) -> Option<Slot> {
    match &expr.kind {
        ExprKind::Property(_, key) => Some(Slot::Key(key.text.clone())),
        ExprKind::Parameter(name) => Some(Slot::Parameter(name.clone())),
        _ => None,
    }
}

pub fn is_like(value: &Datum, ty: &Type) -> bool {
    let own = type_of(value);
    own.is_known()
        && (own.fits(ty)
            || own.is_instant() && ty.is_instant() && (own == Type::Time) == (*ty == Type::Time))
}
