use mutrig_input::Result;

use super::cursor::Parser;
use crate::view::{Change, ClauseKind, ExprKind, MergeAction, Update};

impl Parser<'_> {
    pub fn merge(&mut self) -> Result<ClauseKind> {
        let path = self.path()?;
        let mut actions = Vec::new();
        loop {
            let on_create = self.at("ON CREATE");
            let Some(keywords) = self.take("ON CREATE").or_else(|| self.take("ON MATCH")) else {
                return Ok(ClauseKind::Merge { path, actions });
            };
            self.expect("SET")?;
            let updates = self.updates(false)?;
            let span = self.since(keywords.start);
            actions.push(MergeAction { span, keywords, on_create, updates });
        }
    }

    pub fn delete(&mut self, detach: bool) -> Result<ClauseKind> {
        Ok(ClauseKind::Delete { detach, targets: self.separated(",", Self::expression)? })
    }

    pub fn foreach(&mut self) -> Result<ClauseKind> {
        self.expect("(")?;
        let variable = self.name()?;
        self.expect("IN")?;
        let list = self.expression()?;
        self.expect("|")?;
        let body = self.clauses()?;
        self.expect(")")?;
        Ok(ClauseKind::Foreach { variable, list, body })
    }

    pub fn updates(&mut self, remove: bool) -> Result<Vec<Update>> {
        self.separated(",", |parser| parser.nested(2, |parser| parser.update(remove)))
    }

    fn update(&mut self, remove: bool) -> Result<Update> {
        let left = self.postfix()?;
        let start = left.span.start;
        let value = |parser: &mut Self| {
            (!remove).then(|| parser.expect("=").and_then(|_| parser.expression())).transpose()
        };
        let (target, change) = match left.kind {
            ExprKind::Property(target, key) => {
                (*target, Change::Property { key, value: value(self)? })
            }
            ExprKind::Index(target, key) => {
                (*target, Change::Dynamic { key: *key, value: value(self)? })
            }
            ExprKind::HasLabels(target, labels) => (*target, Change::Labels { labels, remove }),
            _ if remove => return Err(self.expected("a property or a label")),
            _ => {
                let replace = self.at("=");
                let operator = self.take("+=").map_or_else(|| self.expect("="), Ok)?;
                (left, Change::Properties { operator, replace, value: self.expression()? })
            }
        };
        Ok(Update { span: self.since(start), target, change })
    }
}
