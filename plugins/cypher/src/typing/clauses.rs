use super::patterns::Usage;
use super::{Checker, Flaw, Scope, Variable, common, pads};
use crate::view::{
    Change, Clause, ClauseKind, Expr, Filter, Imports, Name, Part, Query, Type, Update,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Statement,
    /// A `CALL` whose branches import with `WITH`.
    Importing,
    /// A `CALL` that lists its variables.
    Listing,
    /// `EXISTS`, `COUNT` or `COLLECT`, which need not end with `RETURN`.
    Expression,
}

impl Checker<'_> {
    /// Returns its columns.
    pub fn query(&mut self, query: &mut Query, outer: &Scope, context: Context) -> Scope {
        let mut results = Vec::new();
        for branch in &mut query.branches {
            let imports = branch[0].projection().is_some_and(|first| !first.returns);
            let (scope, imported) = match context {
                Context::Importing if imports => (outer.clone(), Scope::new()),
                Context::Importing => (Scope::new(), Scope::new()),
                _ => (outer.clone(), outer.clone()),
            };
            let scope = std::mem::replace(&mut self.scope, scope);
            let imported = std::mem::replace(&mut self.imported, imported);
            self.clauses(branch);
            let last = &branch[branch.len() - 1];
            self.require(context == Context::Expression || can_end(last), Flaw::MisplacedClause);
            let columns = std::mem::replace(&mut self.scope, scope);
            self.imported = imported;
            results.push(if returns(last) { columns } else { Scope::new() });
        }
        results.into_iter().reduce(|one, other| self.unite(one, other)).unwrap_or_default()
    }

    fn unite(&mut self, one: Scope, other: Scope) -> Scope {
        self.require(one.keys().eq(other.keys()), Flaw::BadColumns);
        let unite = |((name, one), other): ((String, Variable), Variable)| {
            (name, Variable::new(common(one.ty, other.ty), one.nullable || other.nullable))
        };
        one.into_iter().zip(other.into_values()).map(unite).collect()
    }

    fn clauses(&mut self, clauses: &mut [Clause]) {
        let mut wrote = false;
        for index in 0..clauses.len() {
            let (pads, clause) = (pads(&clauses[index..]), &mut clauses[index]);
            let reads = matches!(clause.kind, ClauseKind::Match { .. } | ClauseKind::Unwind { .. });
            self.require(!(wrote && reads), Flaw::MisplacedClause);
            wrote = clause.writes();
            if Part::Clause(clause).descendants().any(|part| matches!(part, Part::Update(_))) {
                let variables = self.scope.values_mut().chain(self.imported.values_mut());
                variables.for_each(|variable| variable.present.clear());
            }
            self.clause(clause, pads);
        }
    }

    fn clause(&mut self, clause: &mut Clause, pads: bool) {
        match &mut clause.kind {
            ClauseKind::Match { paths, filter, .. } => self.optionally(pads, |this| {
                this.paths(paths, Usage::Match);
                this.filter(filter);
            }),
            ClauseKind::Unwind { list, variable } => {
                let element = self.each_of(list);
                self.declare(&variable.text, element);
            }
            ClauseKind::Project(projection) => self.projection(projection),
            ClauseKind::Create(paths) => self.paths(paths, Usage::Create),
            ClauseKind::Merge { path, actions } => {
                self.paths(std::slice::from_mut(path), Usage::Merge);
                actions.iter_mut().flat_map(|it| &mut it.updates).for_each(|it| self.update(it));
            }
            ClauseKind::Update(updates) => updates.iter_mut().for_each(|it| self.update(it)),
            ClauseKind::Delete { targets, .. } => {
                for target in targets {
                    self.expr(target);
                    let fits = target.ty.is_entity() || target.ty.fits(&Type::Path);
                    self.require(fits, Flaw::WrongType);
                }
            }
            ClauseKind::Foreach { variable, list, body } => self.scoped(|this| {
                let element = this.each_of(list);
                this.scope.insert(variable.text.clone(), element);
                this.clauses(body);
            }),
            ClauseKind::Subquery { optional, imports, query, .. } => {
                self.optionally(*optional, |this| this.subquery(imports, query));
            }
            ClauseKind::Procedure { arguments, yields, filter, .. } => {
                arguments.iter_mut().for_each(|argument| self.expr(argument));
                yields.iter().for_each(|it| self.declare(&it.text, Variable::new(Type::Any, true)));
                self.filter(filter);
            }
            ClauseKind::LoadCsv { url, variable } => {
                self.expect(url, &Type::Text);
                self.declare(&variable.text, Variable::new(Type::Any, false));
            }
            ClauseKind::Use | ClauseKind::Finish => {}
        }
    }

    /// An optional clause shows nothing of the old variables, and its new ones may be null.
    fn optionally(&mut self, optional: bool, check: impl FnOnce(&mut Self)) {
        let before = optional.then(|| self.scope.clone());
        check(self);
        if let Some(before) = before {
            self.scope.values_mut().for_each(|it| *it = Variable::new(it.ty.clone(), true));
            self.scope.extend(before);
        }
    }

    pub fn filter(&mut self, filter: &mut Option<Filter>) {
        if let Some(Filter { condition, .. }) = filter {
            self.expect(condition, &Type::Bool);
            self.assume(condition);
        }
    }

    /// Checks a list, and returns the variable that runs over it.
    pub fn each_of(&mut self, list: &mut Expr) -> Variable {
        self.expr(list);
        let dense = ["collect", "keys", "labels", "nodes", "range", "relationships", "split"];
        let dense = list.call().is_some_and(|(name, _)| dense.contains(&name));
        Variable::new(self.element(&list.ty), !dense)
    }

    fn subquery(&mut self, imports: &Imports, query: &mut Query) {
        let mut outer = self.scope.clone();
        if let Imports::Listed(names) = imports {
            let defined = |name: &Name| outer.contains_key(&name.text);
            self.require(names.iter().all(defined), Flaw::UndefinedVariable);
            outer.retain(|variable, _| names.iter().any(|name| name.text == *variable));
        }
        let by_with = matches!(imports, Imports::ByWith);
        let context = if by_with { Context::Importing } else { Context::Listing };
        for (name, column) in self.query(query, &outer, context) {
            self.declare(&name, column);
        }
    }

    fn update(&mut self, Update { target, change, .. }: &mut Update) {
        self.expr(target);
        self.require(target.ty.is_entity() || !target.ty.is_known(), Flaw::WrongType);
        match change {
            Change::Property { key, value } => {
                let property = self.property(&target.ty, &key.text);
                if let Some(value) = value {
                    self.expr(value);
                    self.store(&property, value);
                }
            }
            Change::Dynamic { key, value } => {
                self.expect(key, &Type::Text);
                value.iter_mut().for_each(|value| self.expr(value));
            }
            Change::Properties { value, .. } => self.properties(&target.ty, value),
            Change::Labels { labels, .. } => {
                self.agree(&target.ty, &Type::Node(Vec::new()));
                self.labels(labels, &target.ty);
            }
        }
    }
}

fn returns(clause: &Clause) -> bool {
    clause.projection().is_some_and(|projection| projection.returns)
}

fn can_end(clause: &Clause) -> bool {
    match &clause.kind {
        ClauseKind::Subquery { query, .. } => query.returned().is_none(),
        ClauseKind::Procedure { .. } | ClauseKind::Finish => true,
        _ => returns(clause) || clause.writes(),
    }
}
