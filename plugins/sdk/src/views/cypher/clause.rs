use serde::{Deserialize, Serialize};

use super::{Expr, ExprKind, Labels, Name, Path};
use crate::Span;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Query {
    pub span: Span,
    /// None is empty.
    pub branches: Vec<Vec<Clause>>,
    /// The `UNION` or `UNION ALL` between each two branches.
    pub unions: Vec<Span>,
    /// Its unions drop duplicates.
    pub distinct: bool,
}

impl Query {
    /// The `RETURN` that ends its first branch.
    pub fn returned(&self) -> Option<&Projection> {
        self.branches[0].last()?.projection().filter(|projection| projection.returns)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Clause {
    pub span: Span,
    /// Such as `OPTIONAL MATCH`. Empty where the syntax leaves it out, as in `EXISTS { (a)--() }`.
    pub keywords: Span,
    pub kind: ClauseKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ClauseKind {
    Match {
        optional: bool,
        paths: Vec<Path>,
        filter: Option<Filter>,
    },
    Unwind {
        list: Expr,
        variable: Name,
    },
    /// `RETURN`, `WITH`, or an `ORDER BY`, `SKIP` or `LIMIT` that stands alone.
    Project(Box<Projection>),
    Create(Vec<Path>),
    Merge {
        path: Path,
        actions: Vec<MergeAction>,
    },
    /// `SET` or `REMOVE`.
    Update(Vec<Update>),
    Delete {
        detach: bool,
        targets: Vec<Expr>,
    },
    Foreach {
        variable: Name,
        list: Expr,
        body: Vec<Clause>,
    },
    Subquery {
        optional: bool,
        imports: Imports,
        query: Query,
        in_transactions: bool,
    },
    Procedure {
        name: Name,
        arguments: Vec<Expr>,
        yields: Vec<Name>,
        filter: Option<Filter>,
    },
    LoadCsv {
        url: Expr,
        variable: Name,
    },
    Use,
    Finish,
}

impl Clause {
    pub fn projection(&self) -> Option<&Projection> {
        match &self.kind {
            ClauseKind::Project(projection) => Some(projection),
            _ => None,
        }
    }

    /// Whether it is itself a write, whatever its subqueries do.
    pub fn writes(&self) -> bool {
        use ClauseKind::{Create, Delete, Foreach, Merge, Update};
        matches!(self.kind, Create(_) | Merge { .. } | Update(_) | Delete { .. } | Foreach { .. })
    }
}

/// A `WHERE`. The span includes the keyword.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Filter {
    pub span: Span,
    pub condition: Box<Expr>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Projection {
    pub returns: bool,
    pub distinct: Option<Span>,
    pub star: bool,
    pub items: Vec<Item>,
    /// The whole `ORDER BY`.
    pub order: Option<Span>,
    pub keys: Vec<SortKey>,
    pub skip: Option<Bound>,
    pub limit: Option<Bound>,
    pub filter: Option<Filter>,
    /// The variables in scope before it, in alphabetical order.
    pub inputs: Vec<String>,
}

impl Projection {
    pub fn aggregates(&self) -> bool {
        self.items.iter().any(|item| item.value.aggregates())
    }

    /// Whether rows are merged, so that its keys and filter see only its columns.
    pub fn merges_rows(&self) -> bool {
        self.distinct.is_some() || self.aggregates()
    }

    pub fn cuts(&self) -> bool {
        self.skip.is_some() || self.limit.is_some()
    }

    /// The inputs that no item hides.
    pub fn unshadowed(&self) -> impl Iterator<Item = &str> {
        let inputs = self.inputs.iter().map(String::as_str);
        inputs.filter(|input| self.items.iter().all(|item| item.name != *input))
    }

    /// The inputs that its `*` passes on.
    pub fn starred(&self) -> impl Iterator<Item = &str> {
        self.unshadowed().filter(|_| self.star)
    }

    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.starred().chain(self.items.iter().map(|item| item.name.as_str()))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub span: Span,
    pub value: Expr,
    /// The alias, or else the text of the value.
    pub name: String,
}

impl Item {
    pub fn aliased(&self) -> bool {
        self.span != self.value.span
    }

    /// Whether it passes a variable on under the same name.
    pub fn passes_on(&self) -> bool {
        matches!(&self.value.kind, ExprKind::Variable(name) if *name == self.name)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SortKey {
    pub span: Span,
    pub value: Expr,
    pub descending: bool,
}

/// A `SKIP` or a `LIMIT`. The span includes the keyword.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bound {
    pub span: Span,
    pub count: Expr,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MergeAction {
    pub span: Span,
    /// `ON CREATE` or `ON MATCH`.
    pub keywords: Span,
    pub on_create: bool,
    pub updates: Vec<Update>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Update {
    pub span: Span,
    /// The node or relationship that changes.
    pub target: Expr,
    pub change: Change,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Change {
    /// `REMOVE` gives no value.
    Property {
        key: Name,
        value: Option<Expr>,
    },
    /// `SET n[key] = value`
    Dynamic {
        key: Expr,
        value: Option<Expr>,
    },
    /// `=` replaces all properties, and `+=` does not.
    Properties {
        operator: Span,
        replace: bool,
        value: Expr,
    },
    Labels {
        labels: Labels,
        remove: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Imports {
    /// `CALL { … }`, whose branches import with a leading `WITH`.
    ByWith,
    All,
    Listed(Vec<Name>),
}
