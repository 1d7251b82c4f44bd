//! Values close to a given one, such as the next number or a longer string.

use itertools::Itertools;
use mutrig_sdk::Datum;

use super::values::Values;
use crate::forecast::time::{self, DAY};
use crate::view::Type;

impl Values<'_> {
    /// The value itself or one close to it, as a value of the type.
    pub fn around(&mut self, value: Datum, ty: &Type) -> Datum {
        let step = if self.chance(0.55) { 0 } else { self.rng.choice([-1, 1]).unwrap_or(1) };
        match value {
            Datum::Text(text) if step != 0 => Datum::Text(self.variation(&text)),
            Datum::Int(_) | Datum::Float(_) => self.number(value, step, ty),
            Datum::Date(_) | Datum::DateTime { .. } => {
                let model = match ty {
                    Type::Date => Datum::Date(0),
                    Type::DateTime => time::utc(0),
                    Type::LocalDateTime => Datum::DateTime { seconds: 0, nanos: 0, zone: None },
                    _ => value.clone(),
                };
                let unit =
                    self.rng.choice([DAY, DAY, DAY, 3600, 31 * DAY, 366 * DAY]).unwrap_or(DAY);
                time::moved(&model, time::seconds(&value).unwrap_or(0) + step * unit)
            }
            _ => value,
        }
    }

    fn number(&mut self, value: Datum, step: i64, ty: &Type) -> Datum {
        let sign = if self.chance(0.06) { -1 } else { 1 };
        let fraction = *ty != Type::Int
            && self.chance(if *ty == Type::Float || self.wild { 0.3 } else { 0.05 });
        let fraction = fraction
            .then(|| self.rng.choice([0.5, 0.25, 0.75, -0.25, 0.004, 0.123_456]).unwrap_or(0.5));
        match (value, fraction) {
            (Datum::Int(value), None) if *ty != Type::Float => {
                Datum::Int(value.saturating_add(step).saturating_mul(sign))
            }
            (Datum::Float(value), _) if *ty == Type::Int => {
                Datum::Int((value as i64).saturating_add(step))
            }
            (value, fraction) => match as_float(value) {
                Datum::Float(value) => {
                    Datum::Float((value + fraction.unwrap_or(step as f64)) * sign as f64)
                }
                other => other,
            },
        }
    }

    fn variation(&mut self, text: &str) -> String {
        let other = self.pick(
            self.constants
                .iter()
                .filter_map(|it| if let Datum::Text(it) = it { Some(it.clone()) } else { None })
                .collect_vec(),
        );
        match self.rng.u8(..11) {
            _ if text.len() > 60 => text.into(),
            0 | 1 => format!("{text}x"),
            2 | 3 => format!("x{text}"),
            4 => format!("x{text}x"),
            5 => {
                if text == text.to_uppercase() {
                    text.to_lowercase()
                } else {
                    text.to_uppercase()
                }
            }
            6 => format!(" {text} "),
            7 => text.chars().take(text.chars().count().saturating_sub(1)).collect(),
            8 => format!("{text}{}y", other.unwrap_or_default()),
            9 if self.wild => self.rng.choice([".*", ".", ""]).unwrap_or_default().into(),
            _ => matching(text),
        }
    }
}

/// A string that a simple regular expression matches.
fn matching(pattern: &str) -> String {
    let samples = [
        ("(?i)", ""),
        (r"\.", "\0"),
        (".*", "x"),
        (".+", "x"),
        (r"\d", "1"),
        (r"\w", "a"),
        (r"\s", " "),
    ];
    let text = samples
        .iter()
        .fold(pattern.to_string(), |text, (class, sample)| text.replace(class, sample));
    let classes = regex_lite::Regex::new(r"\[(.)[^\]]*\]|\|[^)]*|\{[^}]*\}|[()^$+*?\\]")
        .expect("the pattern is valid");
    classes.replace_all(&text, "$1").replace('\0', ".")
}

pub fn whole(value: &Datum) -> Option<i64> {
    if let Datum::Int(value) = value { Some(*value) } else { None }
}

pub fn as_float(value: Datum) -> Datum {
    whole(&value).map_or(value, |value| Datum::Float(value as f64))
}
