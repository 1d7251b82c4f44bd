//! One part of a query, what is around it, and ways to change it.

use mutrig_sdk::{Mutation, Span, Splice};

use super::description::describe;
use crate::syntax::is_word;
use crate::text::{quoted, repeated_columns, slice};
use crate::view::{
    Clause, ClauseKind, Expr, ExprKind, Filter, Part, Precedence, Script, Statement,
};

pub struct Site<'a> {
    pub script: &'a Script,
    pub statement: &'a Statement,
    /// Every part of the statement.
    pub parts: Vec<Part<'a>>,
    pub part: Part<'a>,
    /// What contains the part, the outermost first.
    ancestors: Vec<Part<'a>>,
    found: Vec<Mutation<Vec<Splice>>>,
}

impl<'a> Site<'a> {
    pub fn visit(
        script: &'a Script,
        statement: &'a Statement,
        operator: fn(&mut Site),
    ) -> Vec<Mutation<Vec<Splice>>> {
        let Some(part) = statement.query().map(Part::Query) else { return Vec::new() };
        let parts = part.descendants().collect();
        let mut site =
            Self { script, statement, parts, part, ancestors: Vec::new(), found: Vec::new() };
        site.descend(part, operator);
        site.found
    }

    fn descend(&mut self, part: Part<'a>, operator: fn(&mut Site)) {
        // No mutant may fetch another address than the original does.
        if matches!(part, Part::Clause(Clause { kind: ClauseKind::LoadCsv { .. }, .. })) {
            return;
        }
        self.part = part;
        operator(self);
        self.ancestors.push(part);
        part.children().into_iter().for_each(|child| self.descend(child, operator));
        self.ancestors.pop();
    }

    pub fn text(&self, span: Span) -> &'a str {
        slice(&self.script.text, span)
    }

    /// The text of an expression, in parentheses if it is looser than its new place allows.
    pub fn operand(&self, expr: &Expr, place: Precedence) -> String {
        parenthesised(self.text(expr.span), expr.precedence() < place)
    }

    /// The innermost first.
    pub fn ancestors(&self) -> impl Iterator<Item = Part<'a>> {
        self.ancestors.iter().rev().copied()
    }

    pub fn parent(&self) -> Option<Part<'a>> {
        self.ancestors().next()
    }

    pub fn parent_expr(&self) -> Option<&'a Expr> {
        self.parent()?.expr()
    }

    /// The innermost clause that contains the part, or is it.
    pub fn clause(&self) -> Option<&'a Clause> {
        self.part.clause().or_else(|| self.ancestors().find_map(Part::clause))
    }

    /// For a clause, the clauses before it and after it.
    pub fn neighbours(&self) -> (&'a [Clause], &'a [Clause]) {
        let lists = match self.parent() {
            Some(Part::Query(query)) => &query.branches[..],
            Some(Part::Clause(Clause { kind: ClauseKind::Foreach { body, .. }, .. })) => {
                std::slice::from_ref(body)
            }
            _ => &[],
        };
        let split = |list: &'a Vec<Clause>| {
            let index = list.iter().position(|clause| clause.span == self.part.span())?;
            Some((&list[..index], &list[index + 1..]))
        };
        lists.iter().find_map(split).unwrap_or_default()
    }

    /// For a part of a pattern, whether that pattern is one of `CREATE` or `MERGE`.
    pub fn is_written(&self) -> bool {
        let owner = self.ancestors().find(|part| matches!(part, Part::Clause(_) | Part::Expr(_)));
        owner.and_then(Part::clause).is_some_and(Clause::writes)
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.edit([Splice::new(span, text)]);
    }

    pub fn swap(&mut self, one: Span, other: Span) {
        self.edit([Splice::new(one, self.text(other)), Splice::new(other, self.text(one))]);
    }

    pub fn remove(&mut self, span: Span) {
        self.edit([self.removal(span)]);
    }

    /// Removes the span with the spaces before it.
    pub fn removal(&self, span: Span) -> Splice {
        let before = self.script.text[..span.start as usize].trim_end_matches([' ', '\t']);
        Splice::new(Span { start: before.len() as u32, ..span }, "")
    }

    /// One mutant for each element of a list, without that element.
    pub fn remove_each(&mut self, elements: impl IntoIterator<Item = Span>) {
        let elements = Vec::from_iter(elements);
        (0..elements.len()).for_each(|index| self.edit([removal_from(&elements, index)]));
    }

    /// Puts another expression in the place of this one.
    pub fn put(&mut self, text: impl AsRef<str>, precedence: Precedence) {
        let Some(this) = self.part.expr() else { return };
        let place = match self.parent_expr().map(|parent| (parent, &parent.kind)) {
            _ if this.tests_subject() || matches!(this.kind, ExprKind::Subject) => return,
            Some((parent, _))
                if parent.chained().is_some() && this.span.start == parent.span.start =>
            {
                return;
            }
            Some((parent, ExprKind::Binary { operator, .. })) => {
                let left = this.span.start == parent.span.start && !operator.compares();
                if left { operator.precedence() } else { operator.precedence().tighter() }
            }
            Some((parent, ExprKind::Not(_) | ExprKind::Negate(_) | ExprKind::Is { .. })) => {
                parent.precedence()
            }
            Some((parent, _)) if parent.span.start == this.span.start => Precedence::Atom,
            _ => Precedence::Or,
        };
        self.replace(this.span, parenthesised(text.as_ref(), precedence < place));
    }

    pub fn put_expr(&mut self, expr: &Expr) {
        self.put(self.text(expr.span), expr.precedence());
    }

    /// Makes a clause's filter, which it may lack, also demand the condition.
    pub fn tightening(&self, clause: &Clause, filter: Option<&Filter>, condition: &Expr) -> Splice {
        let more = self.operand(condition, Precedence::And);
        match filter {
            None => after(clause.span, format!(" WHERE {more}")),
            Some(Filter { condition, .. }) => {
                let old = self.operand(condition, Precedence::And);
                Splice::new(condition.span, format!("{old} AND {more}"))
            }
        }
    }

    pub fn edit(&mut self, splices: impl IntoIterator<Item = Splice>) {
        let mut edits: Vec<_> = splices.into_iter().map(|splice| self.spaced(splice)).collect();
        let context = self.clause().map_or(edits[0].span, |clause| clause.span);
        let change = describe(&self.script.text, context, &edits);
        let name = self.statement.name.iter().map(|name| format!("{name}: "));
        let (description, span) = (name.chain([change]).collect(), edits[0].span);
        self.keep_column(&mut edits);
        self.found.push(Mutation { description, span, edits });
    }

    /// Keeps the new text from running into the words around it.
    fn spaced(&self, Splice { span, text }: Splice) -> Splice {
        let before = self.script.text[..span.start as usize].ends_with(is_word);
        let after = self.script.text[span.end as usize..].starts_with(is_word);
        let leading = before && (text.starts_with(is_word) || text.is_empty() && after);
        let trailing = after && text.ends_with(is_word);
        let space = |needed: bool| " ".repeat(needed.into());
        Splice::new(span, format!("{}{text}{}", space(leading), space(trailing)))
    }

    /// A changed column keeps its name, or a program that reads it would fail for that alone.
    fn keep_column(&self, edits: &mut Vec<Splice>) {
        let changed: Vec<_> = edits.iter().map(|edit| edit.span).collect();
        let clauses = self.ancestors().chain([self.part]).filter_map(Part::clause);
        for projection in clauses.filter_map(Clause::projection) {
            // An item that is removed has its comma removed too, and so does not count.
            let holds_edits = |span: Span| changed.iter().all(|&edit| span.contains(edit));
            let Some(item) = projection.items.iter().find(|it| holds_edits(it.value.span)) else {
                continue;
            };
            if !item.aliased() {
                edits.push(after(item.span, format!(" AS {}", quoted(&item.name))));
            }
            let filter = projection.filter.iter().map(|filter| &*filter.condition);
            let users = projection.keys.iter().map(|key| &key.value).chain(filter);
            let repeats = users.flat_map(|user| repeated_columns(&self.script.text, user));
            let repeats = repeats.filter(|(_, name)| *name == item.name);
            edits.extend(repeats.map(|(span, name)| Splice::new(span, quoted(name))));
        }
    }
}

fn parenthesised(text: &str, needed: bool) -> String {
    if needed { format!("({text})") } else { text.into() }
}

pub fn before(span: Span, text: impl Into<String>) -> Splice {
    Splice::new(Span { end: span.start, ..span }, text)
}

pub fn after(span: Span, text: impl Into<String>) -> Splice {
    Splice::new(Span { start: span.end, ..span }, text)
}

pub fn between(one: Span, other: Span) -> Span {
    Span { start: one.end, end: other.start }
}

/// Removes an element of a list, with the separator next to it.
pub fn removal_from(elements: &[Span], index: usize) -> Splice {
    let element = elements[index];
    let span = match (index.checked_sub(1), elements.get(index + 1)) {
        (Some(previous), _) => Span { start: elements[previous].end, ..element },
        (None, Some(next)) => Span { end: next.start, ..element },
        (None, None) => element,
    };
    Splice::new(span, "")
}
