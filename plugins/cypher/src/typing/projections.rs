use itertools::Itertools;
use mutrig_sdk::Datum;

use super::{Checker, Flaw, Scope, Variable};
use crate::text::slice;
use crate::view::{Expr, ExprKind, Part, Projection, Type};

impl Checker<'_> {
    pub fn projection(&mut self, projection: &mut Projection) {
        projection.inputs = self.scope.keys().cloned().collect();
        let columns = self.items(projection);
        if projection.merges_rows() {
            self.scope.clone_from(&self.imported);
            let computed = projection.items.iter().filter(|item| !item.passes_on());
            self.columns = computed.map(|it| (self.wording(&it.value), it.name.clone())).collect();
        }
        self.scope.extend(columns.clone());
        projection.keys.iter_mut().for_each(|key| self.expr(&mut key.value));
        self.filter(&mut projection.filter);
        self.columns.clear();
        self.scope.retain(|name, _| columns.contains_key(name));
        if !projection.returns {
            self.scope = self.imported.clone().into_iter().chain(self.scope.clone()).collect();
        }
        for bound in projection.skip.iter_mut().chain(&mut projection.limit) {
            self.scoped(|this| {
                this.scope.clear();
                this.expect(&mut bound.count, &Type::Int);
            });
            let negative = matches!(bound.count.literal(), Some(Datum::Int(..0)));
            self.require(!negative && bound.count.ty != Type::Float, Flaw::BadArgument);
        }
    }

    fn items(&mut self, projection: &mut Projection) -> Scope {
        let mut columns = Scope::new();
        columns.extend(projection.starred().map(|name| (name.into(), self.scope[name].clone())));
        let keys = projection.items.iter().filter(|item| !item.value.aggregates());
        let mut keys = keys.map(|item| self.wording(&item.value)).collect_vec();
        keys.extend(columns.keys().cloned());
        for item in &mut projection.items {
            self.grouped = !keys.is_empty();
            self.expr(&mut item.value);
            let grouped =
                !item.value.aggregates() || self.is_grouped(Part::Expr(&item.value), &keys);
            self.require(grouped, Flaw::ImplicitGrouping);
            let named = projection.returns || item.aliased() || item.passes_on();
            let passed = item.value.variable().and_then(|name| self.scope.get(name)).cloned();
            let column = passed.unwrap_or_else(|| {
                let Expr { ty, nullable, least, .. } = &item.value;
                Variable { least: *least, ..Variable::new(ty.clone(), *nullable) }
            });
            let fresh = columns.insert(item.name.clone(), column).is_none();
            self.require(named && fresh, Flaw::BadColumns);
        }
        self.require(!(projection.returns && columns.is_empty()), Flaw::BadColumns);
        columns
    }

    /// Whether each variable that stands beside an aggregate is, or is within, a grouping key.
    fn is_grouped(&self, part: Part, keys: &[String]) -> bool {
        match part.expr() {
            Some(expr) if expr.is_aggregate() || keys.contains(&self.wording(expr)) => true,
            Some(Expr { kind: ExprKind::Variable(name), .. }) => {
                !self.scope.contains_key(name) || self.imported.contains_key(name)
            }
            _ => part.children().into_iter().all(|child| self.is_grouped(child, keys)),
        }
    }

    /// The text of an expression, apart from spaces and the case of its function's name.
    pub fn wording(&self, expr: &Expr) -> String {
        let text: String = slice(self.text, expr.span).split_whitespace().collect();
        match (expr.call(), text.split_once('(')) {
            (Some((name, _)), Some((_, arguments))) => format!("{name}({arguments}"),
            _ => text,
        }
    }
}
