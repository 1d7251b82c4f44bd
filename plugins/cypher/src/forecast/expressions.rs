use itertools::Itertools;
use mutrig_sdk::Datum::{self, Bool, Int, List, Null};
use mutrig_sdk::Fields;

use super::clauses::with;
use super::operators::{all, any, arithmetic, compare, equal, from_truth, test, truth};
use super::{Machine, Outcome, Row, Stop, elements, time};
use crate::text::literal;
use crate::view::{Arm, Binary, Entry, Expr, ExprKind, Loop, Precedence, SubqueryForm, Test, Type};

impl<'a> Machine<'a> {
    pub fn value(&mut self, expr: &'a Expr, row: &Row<'a>) -> Outcome<Datum> {
        let value = self.compute(expr, row)?;
        let (size, event) = match &value {
            Bool(truth) => (1, Some(8 + u8::from(*truth))),
            Null => (1, Some(10)),
            List(all) => (1 + all.len(), None),
            Datum::Text(text) => (1 + text.len() / 16, None),
            _ => (1, None),
        };
        self.trace.events.extend(event.map(|event| (expr.span, event)));
        self.spend(size).map(|()| value)
    }

    fn values(&mut self, all: &'a [Expr], row: &Row<'a>) -> Outcome<Vec<Datum>> {
        all.iter().map(|expr| self.value(expr, row)).collect()
    }

    fn compute(&mut self, expr: &'a Expr, row: &Row<'a>) -> Outcome<Datum> {
        Ok(match &expr.kind {
            ExprKind::Literal(value) => value.clone(),
            ExprKind::Parameter(name) => self.parameters.get(name).cloned().unwrap_or_default(),
            ExprKind::Variable(name) => {
                row.get(name.as_str()).cloned().unwrap_or_else(|| self.guess(Null))
            }
            ExprKind::Subject => self.subject.clone(),
            ExprKind::Parenthesised(inner) => self.value(inner, row)?,
            ExprKind::List(all) => List(self.values(all, row)?),
            ExprKind::Map { subject, all, entries } => {
                self.map(subject.as_deref(), *all, entries, row)?
            }
            ExprKind::Property(subject, key) => {
                self.value(subject, row).and_then(|it| self.property(it, &key.text))?
            }
            ExprKind::Index(subject, index) => {
                match (self.value(subject, row)?, self.value(index, row)?) {
                    (Null, _) | (_, Null) => Null,
                    (List(all), Int(index)) => {
                        let index = if index < 0 { index + all.len() as i64 } else { index };
                        all.get(index as usize).cloned().unwrap_or_default()
                    }
                    (subject, Datum::Text(key)) => self.property(subject, &key)?,
                    _ => return Err(Stop::WrongType),
                }
            }
            ExprKind::Slice { list, from, to } => {
                let mut bound = |it: &'a Option<Box<Expr>>, default| {
                    it.as_ref().map_or(Ok(Int(default)), |it| self.value(it, row))
                };
                match (bound(from, 0)?, bound(to, i64::MAX)?, self.value(list, row)?) {
                    (Int(from), Int(to), List(all)) => {
                        let count = all.len() as i64;
                        let [from, to] = [from, to].map(
                            |at| if at < 0 { (at + count).max(0) } else { at.min(count) } as usize,
                        );
                        List(all.get(from..to).unwrap_or_default().to_vec())
                    }
                    _ => Null,
                }
            }
            ExprKind::HasLabels(subject, labels) => match self.value(subject, row)? {
                Null => Null,
                subject => Bool(self.has(&subject, labels)),
            },
            ExprKind::Not(operand) => from_truth(truth(&self.value(operand, row)?)?.map(|it| !it)),
            ExprKind::Negate(operand) => {
                arithmetic(self.value(operand, row)?, Binary::Multiply, Int(-1))?
            }
            ExprKind::Binary { left, operator, right, .. } => match expr.chained() {
                Some(middle) => {
                    let first = self.value(left, row)?;
                    let second = self.binary(middle, *operator, right, row)?;
                    from_truth(all([truth(&first)?, truth(&second)?]))
                }
                None => self.binary(left, *operator, right, row)?,
            },
            ExprKind::Is { subject, negated, test, .. } => {
                Bool(passes(&self.value(subject, row)?, test) != *negated)
            }
            ExprKind::Call { .. } if expr.is_aggregate() => {
                let known = self.aggregated.iter().find(|(span, _)| *span == expr.span);
                known.ok_or(Stop::WrongType)?.1.clone()
            }
            ExprKind::Call { name, arguments, .. } => {
                let values = self.values(arguments, row)?;
                match (self.function(&name.text, &values)?, &arguments[..]) {
                    (_, [Expr { kind: ExprKind::Pattern { .. }, .. }]) if name.text == "exists" => {
                        values[0].clone()
                    }
                    (Some(value), _) => value,
                    // Differences in the arguments are passed on, since the true function may keep them.
                    _ => {
                        self.guess(Datum::Text(format!("{}{}", name.text, literal(&List(values)))))
                    }
                }
            }
            ExprKind::Case { subject, arms, otherwise } => {
                match self.arm(subject.as_deref(), arms, row)?.or(otherwise.as_deref()) {
                    Some(result) => self.value(result, row)?,
                    None => Null,
                }
            }
            ExprKind::Loop(each) => self.each(each, row)?,
            ExprKind::Pattern { path, filter, result } => {
                let rows = self.matches(std::slice::from_ref(path), filter.as_ref(), row)?;
                match result {
                    Some(result) => {
                        List(rows.iter().map(|row| self.value(result, row)).try_collect()?)
                    }
                    None if path.selector.is_some() => self.guess(Null),
                    None => Bool(!rows.is_empty()),
                }
            }
            ExprKind::Subquery { form, query, .. } => {
                let rows = self.query(query, row, false)?;
                match form {
                    SubqueryForm::Exists => Bool(!rows.is_empty()),
                    SubqueryForm::Count => Int(rows.len() as i64),
                    SubqueryForm::Collect => {
                        List(rows.into_iter().flat_map(Row::into_values).collect())
                    }
                }
            }
        })
    }

    fn property(&mut self, subject: Datum, key: &str) -> Outcome<Datum> {
        match subject {
            Null => Ok(Null),
            Datum::Map(mut fields) => Ok(fields.remove(key).unwrap_or_default()),
            Datum::Node(_) | Datum::Relationship(_) if !self.exists(&subject) => Err(Stop::Failure),
            Datum::Date(_)
            | Datum::DateTime { .. }
            | Datum::Duration { .. }
            | Datum::Time { .. } => {
                Ok(time::part(&subject, key).map_or_else(|| self.guess(Int(0)), Int))
            }
            Datum::Point { coordinates, .. } => {
                Ok(Datum::Float(coordinates[usize::from(["y", "latitude"].contains(&key))]))
            }
            _ => Ok(self
                .properties(&subject)
                .ok_or(Stop::WrongType)?
                .get(key)
                .cloned()
                .unwrap_or_default()),
        }
    }

    fn map(
        &mut self,
        subject: Option<&'a Expr>,
        all: bool,
        entries: &'a [Entry],
        row: &Row<'a>,
    ) -> Outcome<Datum> {
        let own = match subject.map(|subject| self.value(subject, row)).transpose()? {
            Some(Null) => return Ok(Null),
            subject => subject.map_or(Ok(Fields::new()), |subject| self.fields(subject))?,
        };
        let mut fields = if all { own.clone() } else { Fields::new() };
        for Entry { key, value, .. } in entries {
            let copied = || Ok(own.get(&key.text).cloned().unwrap_or_default());
            fields.insert(
                key.text.clone(),
                value.as_ref().map_or_else(copied, |it| self.value(it, row))?,
            );
        }
        Ok(Datum::Map(fields))
    }

    fn binary(
        &mut self,
        left: &'a Expr,
        operator: Binary,
        right: &'a Expr,
        row: &Row<'a>,
    ) -> Outcome<Datum> {
        let one = self.value(left, row)?;
        if matches!((operator, &one), (Binary::And, Bool(false)) | (Binary::Or, Bool(true))) {
            return Ok(one);
        }
        let other = self.value(right, row)?;
        Ok(from_truth(match operator {
            Binary::And => all([truth(&one)?, truth(&other)?]),
            Binary::Or => any([truth(&one)?, truth(&other)?]),
            Binary::Xor => truth(&one)?.zip(truth(&other)?).map(|(one, other)| one != other),
            _ if operator.precedence() > Precedence::Test => {
                return arithmetic(one, operator, other);
            }
            _ => {
                [&one, &other].into_iter().for_each(|operand| self.note_operand(operand));
                self.trace.events.extend(
                    compare(&one, &other).map(|order| (right.span, (order as i8 + 12) as u8)),
                );
                test(&one, operator, &other)?
            }
        }))
    }

    /// The result of the first `WHEN` that holds.
    fn arm(
        &mut self,
        subject: Option<&'a Expr>,
        arms: &'a [Arm],
        row: &Row<'a>,
    ) -> Outcome<Option<&'a Expr>> {
        let subject = subject.map_or(Ok(Bool(true)), |subject| self.value(subject, row))?;
        for arm in arms {
            for condition in &arm.conditions {
                self.subject = subject.clone();
                let value = self.value(condition, row)?;
                if equal(&value, if condition.tests_subject() { &Bool(true) } else { &subject })
                    == Some(true)
                {
                    self.note_count(arm.span, 1);
                    return Ok(Some(&arm.result));
                }
            }
        }
        Ok(None)
    }

    fn each(&mut self, each: &'a Loop, row: &Row<'a>) -> Outcome<Datum> {
        let list = self.value(&each.list, row)?;
        if list == Null {
            return Ok(Null);
        }
        let mut total =
            each.accumulator.as_ref().map(|(_, first)| self.value(first, row)).transpose()?;
        let (mut truths, mut results) = (Vec::new(), Vec::new());
        for element in elements(list) {
            let mut row = with(row, &each.variable, element.clone());
            row.extend(
                each.accumulator
                    .iter()
                    .zip(total.take())
                    .map(|((name, _), total)| (name.text.as_str(), total)),
            );
            let passed = truth(
                &each
                    .filter
                    .as_ref()
                    .map_or(Ok(Bool(true)), |it| self.value(&it.condition, &row))?,
            )?;
            truths.push(passed);
            if passed == Some(true) {
                results.push(each.result.as_ref().map_or(Ok(element), |it| self.value(it, &row))?);
            }
            total = each.accumulator.as_ref().and(results.last().cloned());
        }
        self.note_count(each.variable.span, truths.len());
        Ok(match each.quantifier.as_ref().map(|name| name.text.as_str()) {
            Some("all") => from_truth(all(truths)),
            Some("any") => from_truth(any(truths)),
            Some("none") => from_truth(any(truths).map(|any| !any)),
            Some(_) => from_truth(
                (results.len() > 1 || !truths.contains(&None)).then_some(results.len() == 1),
            ),
            None => total.unwrap_or(List(results)),
        })
    }
}

fn passes(value: &Datum, test: &Test) -> bool {
    let Test::Type { name, not_null } = test else {
        return (*value == Null) == matches!(test, Test::Null);
    };
    let word = match crate::typing::type_of(value) {
        Type::Any => return not_null.is_none(),
        Type::Text => "STRING".into(),
        Type::List(_) => "LIST".into(),
        other => format!("{other:?}").to_uppercase(),
    };
    let word = word.split('(').next().unwrap_or_default();
    name.text.split('|').any(|option| option.trim().starts_with(word) || option.trim() == "ANY")
}
