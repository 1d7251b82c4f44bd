use mutrig_sdk::Datum;

use super::clauses::Context;
use super::patterns::Usage;
use super::{Checker, Flaw, Variable, common, type_of};
use crate::view::{Arm, Binary, Expr, ExprKind, Loop, Part, Slot, SubqueryForm, Test, Type};

const DATE_PARTS: [&str; 6] = ["year", "quarter", "month", "week", "day", "dayOfWeek"];
const TIME_PARTS: [&str; 5] = ["hour", "minute", "second", "epochSeconds", "epochMillis"];

/// A type, and whether the value can be null.
pub type Typing = (Type, bool);

impl Checker<'_> {
    pub fn expr(&mut self, expr: &mut Expr) {
        if !self.columns.is_empty() {
            let wording = self.wording(expr);
            if let Some((_, name)) = self.columns.iter().find(|(text, _)| *text == wording) {
                expr.kind = ExprKind::Variable(name.clone());
            }
        }
        let (ty, nullable) = self.kind(&mut expr.kind);
        (expr.ty, expr.nullable) = (self.schema.resolve(&ty), nullable);
        expr.least = self.least(expr);
    }

    fn least(&self, expr: &Expr) -> Option<i64> {
        match (&expr.kind, expr.call()) {
            (ExprKind::Parenthesised(inner), _) => inner.least,
            (ExprKind::Variable(name), _) => self.scope.get(name)?.least,
            (ExprKind::Subquery { form: SubqueryForm::Count, .. }, _)
            | (_, Some(("length" | "size", _))) => Some(0),
            (_, Some(("count", counted))) => {
                Some((self.grouped && counted.iter().all(|it| !it.nullable)).into())
            }
            _ => None,
        }
    }

    fn kind(&mut self, kind: &mut ExprKind) -> Typing {
        match kind {
            ExprKind::Literal(value) => (type_of(value), *value == Datum::Null),
            ExprKind::Parameter(name) => (Type::Open(Slot::Parameter(name.clone())), true),
            ExprKind::Variable(name) => {
                self.require(self.scope.contains_key(name), Flaw::UndefinedVariable);
                self.scope.get(name).map_or((Type::Any, true), |it| (it.ty.clone(), it.nullable))
            }
            ExprKind::Subject => (self.subject.clone(), true),
            ExprKind::Parenthesised(inner) => {
                self.expr(inner);
                (inner.ty.clone(), inner.nullable)
            }
            ExprKind::List(all) => {
                all.iter_mut().for_each(|element| self.expr(element));
                let types = all.iter().map(|element| element.ty.clone());
                (Type::list(types.reduce(common).unwrap_or_default()), false)
            }
            ExprKind::Map { subject, entries, .. } => {
                subject.iter_mut().for_each(|subject| self.expr(subject));
                for entry in entries {
                    match (&mut entry.value, &subject) {
                        (Some(value), _) => self.expr(value),
                        (_, Some(subject)) => drop(self.property(&subject.ty, &entry.key.text)),
                        _ => {}
                    }
                }
                (Type::Map(None), subject.as_ref().is_some_and(|subject| subject.nullable))
            }
            ExprKind::Property(subject, key) => {
                self.expr(subject);
                let variable = subject.variable().and_then(|name| self.scope.get(name));
                let present = variable.is_some_and(|it| it.present.contains(&key.text));
                (self.property(&subject.ty, &key.text), !present)
            }
            ExprKind::Index(subject, index) => (self.index(subject, index), true),
            ExprKind::Slice { list, from, to } => {
                self.expect(list, &Type::list(Type::Any));
                let mut nullable = list.nullable;
                for bound in from.iter_mut().chain(to) {
                    self.expect(bound, &Type::Int);
                    nullable |= bound.nullable;
                }
                (list.ty.clone(), nullable)
            }
            ExprKind::HasLabels(subject, labels) => {
                self.expr(subject);
                self.require(subject.ty.is_entity() || !subject.ty.is_known(), Flaw::WrongType);
                self.labels(labels, &subject.ty);
                (Type::Bool, subject.nullable)
            }
            ExprKind::Not(operand) => {
                self.expect(operand, &Type::Bool);
                (Type::Bool, operand.nullable)
            }
            ExprKind::Negate(operand) => {
                self.expect(operand, &Type::Number);
                (operand.ty.clone(), operand.nullable)
            }
            ExprKind::Binary { left, operator, right, .. } => self.binary(left, *operator, right),
            ExprKind::Is { subject, test, .. } => {
                self.expr(subject);
                (Type::Bool, matches!(test, Test::Normalized(_)))
            }
            ExprKind::Call { name, arguments, .. } => self.call(&name.text, arguments),
            ExprKind::Case { subject, arms, otherwise } => {
                self.case(subject.as_deref_mut(), arms, otherwise.as_deref_mut())
            }
            ExprKind::Loop(each) => self.scoped(|this| this.each(each)),
            ExprKind::Pattern { path, filter, result } => self.scoped(|this| {
                let names = Part::Path(path).variables();
                let nullable =
                    names.iter().any(|name| this.scope.get(*name).is_some_and(|it| it.nullable));
                let usage = if result.is_some() { Usage::Match } else { Usage::Test };
                this.paths(std::slice::from_mut(path), usage);
                this.filter(filter);
                result.iter_mut().for_each(|result| this.expr(result));
                match result {
                    Some(result) => (Type::list(result.ty.clone()), nullable),
                    None if path.selector.is_some() => (Type::Any, true),
                    None => (Type::Bool, nullable),
                }
            }),
            ExprKind::Subquery { form, query, .. } => {
                let outer = (std::mem::take(&mut self.columns), self.grouped);
                let mut columns = self.query(query, &self.scope.clone(), Context::Expression);
                (self.columns, self.grouped) = outer;
                let ty = match form {
                    SubqueryForm::Exists => Type::Bool,
                    SubqueryForm::Count => Type::Int,
                    SubqueryForm::Collect => {
                        Type::list(columns.pop_first().unwrap_or_default().1.ty)
                    }
                };
                (ty, false)
            }
        }
    }

    pub fn property(&mut self, subject: &Type, key: &str) -> Type {
        let subject = self.schema.resolve(subject);
        let (of_date, of_time) = (DATE_PARTS.contains(&key), TIME_PARTS.contains(&key));
        match subject {
            Type::Open(Slot::Key(_)) if of_date || of_time => {
                self.hints.push((subject, if of_date { Type::Date } else { Type::DateTime }));
                return Type::Int;
            }
            Type::Open(_) => self.agree(&subject, &Type::Map(None)),
            Type::Any | Type::Map(Some(_)) | Type::Node(_) | Type::Relationship(_) => {}
            Type::Map(None) => return Type::Any,
            Type::Point => return Type::Number,
            _ => {
                self.require(subject.is_instant() || subject == Type::Duration, Flaw::WrongType);
                return if of_date || of_time || subject == Type::Duration {
                    Type::Int
                } else {
                    Type::Any
                };
            }
        }
        // What is read from a value of no known type is most likely a node's.
        let subject = if subject == Type::Any { Type::Node(Vec::new()) } else { subject };
        for owner in subject.owners() {
            self.schema.keys.entry(owner).or_default().insert(key.into());
        }
        Type::Open(Slot::Key(key.into()))
    }

    fn index(&mut self, subject: &mut Expr, index: &mut Expr) -> Type {
        self.expr(subject);
        self.expr(index);
        if let Some(Datum::Text(key)) = index.literal() {
            return self.property(&subject.ty, key);
        }
        if subject.ty.is_entity() || matches!(subject.ty, Type::Map(_)) || index.ty == Type::Text {
            self.agree(&index.ty, &Type::Text);
            return Type::Any;
        }
        self.agree(&index.ty, &Type::Int);
        self.require(index.ty != Type::Float, Flaw::WrongType);
        self.element(&subject.ty)
    }

    fn binary(&mut self, left: &mut Expr, operator: Binary, right: &mut Expr) -> Typing {
        self.expr(left);
        self.expr(right);
        let nullable = left.nullable || right.nullable;
        if Binary::LOGICAL.contains(&operator) || Binary::TEXTUAL.contains(&operator) {
            let wanted = if Binary::LOGICAL.contains(&operator) { Type::Bool } else { Type::Text };
            self.agree(&left.ty, &wanted);
            self.agree(&right.ty, &wanted);
            return (Type::Bool, nullable || wanted == Type::Text);
        }
        if operator == Binary::In {
            let element = self.element(&right.ty);
            self.relate(&left.ty, &element);
            return (Type::Bool, true);
        }
        if !operator.compares() {
            return (self.arithmetic(&left.ty, operator, right), nullable);
        }
        let chained = left.binary().filter(|(_, inner, _)| inner.compares());
        let left = chained.map_or(&*left, |(.., middle)| middle);
        self.relate(&left.ty, &right.ty);
        let orders = !matches!(operator, Binary::Equal | Binary::Unequal);
        if orders {
            self.hints.push((left.ty.clone(), Type::Number));
        }
        // Values of different types have no order, and a list may hold a null.
        let certain = |it: &Expr| it.ty.is_entity() || it.least.is_some() || it.literal().is_some();
        (
            Type::Bool,
            nullable || !certain(left) || !certain(right) || orders && !left.ty.is_number(),
        )
    }

    fn arithmetic(&mut self, left: &Type, operator: Binary, right: &Expr) -> Type {
        use Binary::{Add, Concatenate, Divide, Modulo, Multiply, Power, Subtract};
        let by_zero =
            matches!(operator, Divide | Modulo) && right.literal() == Some(&Datum::Int(0));
        self.require(!by_zero, Flaw::BadArgument);
        let right = &right.ty;
        match (left, operator, right) {
            (list @ Type::List(element), Add | Concatenate, other)
            | (other, Add | Concatenate, list @ Type::List(element)) => {
                self.hints.push((other.clone(), list.clone()));
                let other = if let Type::List(other) = other { other } else { other };
                Type::list(common((**element).clone(), other.clone()))
            }
            (Type::Text, Add | Concatenate, other) | (other, Add | Concatenate, Type::Text) => {
                self.hints.push((other.clone(), Type::Text));
                if other.is_known() { Type::Text } else { other.clone() }
            }
            (other, Add | Subtract, Type::Duration) | (Type::Duration, Add, other) => {
                self.hints.push((other.clone(), Type::DateTime));
                let fits = other.is_instant() || other.fits(&Type::Duration);
                self.require(fits, Flaw::WrongType);
                other.clone()
            }
            (Type::Duration, Multiply | Divide, other) | (other, Multiply, Type::Duration) => {
                self.agree(other, &Type::Number);
                Type::Duration
            }
            (instant, Add | Subtract, other) if instant.is_instant() => {
                self.agree(other, &Type::Duration);
                instant.clone()
            }
            (_, Add | Concatenate, _) if !left.is_known() && !right.is_known() => {
                let likely = if operator == Add { Type::Number } else { Type::Text };
                self.hints.extend([(left.clone(), likely.clone()), (right.clone(), likely)]);
                left.clone()
            }
            _ => {
                self.agree(left, &Type::Number);
                self.agree(right, &Type::Number);
                match (left, right) {
                    _ if operator == Power => Type::Float,
                    (Type::Float, _) | (_, Type::Float) => Type::Float,
                    (Type::Int, Type::Int) => Type::Int,
                    _ => Type::Number,
                }
            }
        }
    }

    fn case(
        &mut self,
        mut subject: Option<&mut Expr>,
        arms: &mut [Arm],
        otherwise: Option<&mut Expr>,
    ) -> Typing {
        subject.iter_mut().for_each(|subject| self.expr(subject));
        let wanted = subject.map_or(Type::Bool, |subject| subject.ty.clone());
        for condition in arms.iter_mut().flat_map(|arm| &mut arm.conditions) {
            self.subject = wanted.clone();
            self.expr(condition);
            if !condition.tests_subject() {
                self.relate(&condition.ty, &wanted);
            }
        }
        let partial = otherwise.is_none();
        let mut results: Vec<_> =
            arms.iter_mut().map(|arm| &mut arm.result).chain(otherwise).collect();
        results.iter_mut().for_each(|result| self.expr(result));
        let ty = self.alike(results.iter().map(|result| &**result));
        (ty, partial || results.iter().any(|result| result.nullable))
    }

    /// The type of values that stand in for each other, and so are likely of one type.
    pub fn alike<'e>(&mut self, values: impl Iterator<Item = &'e Expr>) -> Type {
        let types = values.filter(|it| it.literal() != Some(&Datum::Null)).map(|it| it.ty.clone());
        let join = |one: Type, other: Type| {
            self.unify(&super::widened(&one), &super::widened(&other));
            common(self.schema.resolve(&one), self.schema.resolve(&other))
        };
        types.reduce(join).unwrap_or_default()
    }

    fn each(&mut self, each: &mut Loop) -> Typing {
        let element = self.each_of(&mut each.list);
        let mut ty = each.list.ty.clone();
        if let Some((name, first)) = &mut each.accumulator {
            self.expr(first);
            self.scope.insert(name.text.clone(), Variable::new(super::widened(&first.ty), true));
        }
        self.scope.insert(each.variable.text.clone(), element);
        self.filter(&mut each.filter);
        if let Some(result) = &mut each.result {
            self.expr(result);
            ty = Type::list(result.ty.clone());
        }
        match (&each.quantifier, &each.accumulator, &each.result) {
            (Some(_), ..) => {
                self.require(each.filter.is_some(), Flaw::BadArgument);
                (Type::Bool, true)
            }
            (_, Some((_, first)), Some(result)) => {
                self.relate(&first.ty, &result.ty);
                (common(first.ty.clone(), result.ty.clone()), true)
            }
            _ => (ty, each.list.nullable),
        }
    }
}
