use itertools::Itertools;
use mutrig_sdk::Datum;

use super::clauses::groups;
use super::operators::{arithmetic, number, order};
use super::{Machine, Outcome, Row, Stop};
use crate::view::{Binary, Expr, ExprKind};

impl<'a> Machine<'a> {
    pub(super) fn aggregate(&mut self, call: &'a Expr, rows: &[Row<'a>]) -> Outcome<Datum> {
        let ExprKind::Call { name, distinct, arguments } = &call.kind else {
            return Err(Stop::WrongType);
        };
        self.note_count(name.span, rows.len());
        let Some(argument) = arguments.first() else { return Ok(Datum::Int(rows.len() as i64)) };
        let mut values: Vec<_> = rows.iter().map(|row| self.value(argument, row)).try_collect()?;
        values.retain(|value| *value != Datum::Null);
        if distinct.is_some() {
            values = groups(values, |value| vec![value.clone()])
                .map(|mut same| same.remove(0))
                .collect();
        }
        match name.text.as_str() {
            "count" => Ok(Datum::Int(values.len() as i64)),
            "collect" => Ok(Datum::List(values)),
            "min" => Ok(values.into_iter().min_by(order).unwrap_or_default()),
            "max" => Ok(values.into_iter().max_by(order).unwrap_or_default()),
            name => {
                let numbers: Option<Vec<_>> = values.iter().map(number).collect();
                let numbers = numbers
                    .ok_or(Stop::WrongType)?
                    .into_iter()
                    .sorted_by(f64::total_cmp)
                    .collect_vec();
                if name == "sum" {
                    return values
                        .into_iter()
                        .try_fold(Datum::Int(0), |sum, it| arithmetic(sum, Binary::Add, it));
                }
                let share = arguments
                    .get(1)
                    .zip(rows.first())
                    .map(|(it, row)| self.value(it, row))
                    .transpose()?;
                statistic(name, &numbers, share.as_ref().and_then(number).unwrap_or(0.0))
            }
        }
    }
}

fn statistic(name: &str, sorted: &[f64], share: f64) -> Outcome<Datum> {
    let count = sorted.len() as f64;
    let mean = sorted.iter().sum::<f64>() / count;
    let squares: f64 = sorted.iter().map(|it| (it - mean).powi(2)).sum();
    Ok(Datum::Float(match name {
        "stdev" | "stdevp" if sorted.len() < 2 => 0.0,
        "stdev" => (squares / (count - 1.0)).sqrt(),
        "stdevp" => (squares / count).sqrt(),
        _ if sorted.is_empty() => return Ok(Datum::Null),
        _ if !(0.0..=1.0).contains(&share) => return Err(Stop::Failure),
        "percentiledisc" => sorted[((share * count).ceil() as usize).saturating_sub(1)],
        "percentilecont" => {
            let at = share * (count - 1.0);
            sorted[at as usize] + at.fract() * (sorted[at.ceil() as usize] - sorted[at as usize])
        }
        _ => mean,
    }))
}
