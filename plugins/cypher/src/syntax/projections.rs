use mutrig_input::Result;

use super::cursor::Parser;
use crate::view::{Bound, ClauseKind, Item, Projection, SortKey};

impl Parser<'_> {
    pub fn projection(&mut self, returns: bool) -> Result<ClauseKind> {
        let distinct = self.take("DISTINCT");
        let star = self.eat("*");
        let items = match !star || self.eat(",") {
            true => self.separated(",", Self::item)?,
            false => Vec::new(),
        };
        self.ordering(Projection { returns, distinct, star, items, ..Projection::default() })
    }

    /// An `ORDER BY`, `SKIP` or `LIMIT` that acts as if it followed `WITH *`.
    pub fn bare_ordering(&mut self) -> Result<ClauseKind> {
        self.ordering(Projection { star: true, ..Projection::default() })
    }

    fn ordering(&mut self, mut projection: Projection) -> Result<ClauseKind> {
        if let Some(keywords) = self.take("ORDER BY") {
            projection.keys = self.separated(",", Self::sort_key)?;
            projection.order = Some(self.since(keywords.start));
        }
        projection.skip = self.bound(&["SKIP", "OFFSET"])?;
        projection.limit = self.bound(&["LIMIT"])?;
        if !projection.returns {
            projection.filter = self.filter()?;
        }
        Ok(ClauseKind::Project(Box::new(projection)))
    }

    fn item(&mut self) -> Result<Item> {
        let value = self.expression()?;
        let name = match self.after("AS", Self::name)? {
            Some(alias) => alias.text,
            None => value.variable().unwrap_or(self.text(value.span)).into(),
        };
        Ok(Item { span: self.since(value.span.start), value, name })
    }

    fn sort_key(&mut self) -> Result<SortKey> {
        let value = self.expression()?;
        let ascending = self.eat_any(&["ASC", "ASCENDING"]);
        let descending = !ascending && self.eat_any(&["DESC", "DESCENDING"]);
        Ok(SortKey { span: self.since(value.span.start), value, descending })
    }

    fn bound(&mut self, keywords: &[&str]) -> Result<Option<Bound>> {
        let start = self.start();
        let count = self.eat_any(keywords).then(|| self.expression()).transpose()?;
        Ok(count.map(|count| Bound { span: self.since(start), count }))
    }
}
