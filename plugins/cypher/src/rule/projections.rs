use itertools::Itertools;

use super::doubt::Doubt;
use super::flow::{Flow, Order};
use super::ranking::Ranking;
use crate::text::quoted;
use crate::view::{Part, Projection};

/// A column that does not aggregate.
struct Key<'a> {
    text: String,
    doubt: Doubt,
    /// The variables that it reads.
    inputs: Vec<&'a str>,
}

impl<'a> Flow<'a> {
    pub fn projection(&mut self, projection: &'a Projection, last: bool) {
        let plain = || projection.items.iter().filter(|item| !item.value.aggregates());
        let texts = plain().map(|item| self.source(item.value.span).into());
        self.grouping = texts.chain(projection.starred().map(quoted)).collect();
        let columns = projection
            .items
            .iter()
            .map(|it| (it.name.as_str(), self.value(&it.value)))
            .collect_vec();
        let mut keys = Vec::new();
        let names =
            plain().map(|item| item.name.as_str()).chain(projection.starred()).collect_vec();
        for (item, (name, doubt)) in projection.items.iter().zip(&columns) {
            let mut inputs = Part::Expr(&item.value).variables().into_iter().collect_vec();
            inputs.retain(|input| projection.inputs.iter().any(|known| known == input));
            if item.value.aggregates() {
                self.sources.insert(name, names.clone());
                continue;
            }
            if !item.passes_on() {
                self.sources.insert(name, inputs.clone());
            }
            keys.push(Key { text: self.source(item.value.span).into(), doubt: *doubt, inputs });
        }
        let starred = projection.starred();
        keys.extend(starred.map(|name| Key {
            text: quoted(name),
            doubt: self.variable(name),
            inputs: vec![name],
        }));
        if projection.merges_rows() {
            self.merge_rows(&keys, &projection.inputs);
        }
        self.variables.extend(columns);
        self.arrange(projection, last);
        if let Some(filter) = &projection.filter {
            self.place.reached.end = filter.span.start;
        }
        let doubt = self.filter(&projection.filter);
        self.decide(doubt);
    }

    /// Whether two rows merge must not depend on what is in doubt, so the keys that are sure must
    /// tell apart all rows that the others could.
    fn merge_rows(&mut self, keys: &[Key<'a>], scope: &[String]) {
        self.rule.order = if keys.is_empty() { Order::Fixed } else { Order::Unspecified };
        // Two rows have the same random value only if it was drawn once for both.
        let (unsure, sure): (Vec<_>, Vec<_>) = keys
            .iter()
            .partition(|it| it.doubt != Doubt::Random && it.doubt.spread() == Doubt::All);
        if unsure.is_empty() {
            return;
        }
        let source = |input: &&'a str| match self.variable(input) {
            Doubt::None => Some(vec![*input]),
            _ => self
                .sources
                .get(input)
                .filter(|all| all.iter().all(|it| scope.contains(&it.to_string())))
                .cloned(),
        };
        let sources: Option<Vec<_>> =
            unsure.iter().flat_map(|key| &key.inputs).map(source).collect();
        let repeatable = unsure.iter().all(|key| key.doubt <= Doubt::InnerOrder);
        let sure = sure.iter().map(|key| key.text.clone()).collect_vec();
        self.rule.open |= sources.is_none_or(|sources| {
            self.may_vary(&sure, &sources.concat().into_iter().map(quoted).collect_vec())
        }) || !repeatable;
    }

    fn arrange(&mut self, projection: &'a Projection, last: bool) {
        let bounds =
            self.values(projection.skip.iter().chain(&projection.limit).map(|it| &it.count));
        self.decide(bounds);
        let cuts_blindly = projection.cuts() && self.rule.order == Order::Unspecified;
        if projection.keys.is_empty() && !cuts_blindly {
            return;
        }
        let trusted =
            projection.keys.iter().take_while(|key| self.value(&key.value) == Doubt::None).count();
        let mut rankings = self.rankings(projection, trusted);
        self.rule.order = Order::Unspecified;
        if last && let Some(ranking) = rankings.as_mut().and_then(Vec::pop) {
            self.rule.ranking = Some(ranking);
            return;
        }
        let all = |holds| rankings.as_ref().is_some_and(|all| all.iter().all(holds));
        if all(Ranking::is_total as fn(&_) -> _) {
            self.rule.order = Order::Sorted;
        }
        if projection.cuts() && !all(Ranking::is_clean_cut) {
            let doubt = self.because("which of several tied rows SKIP or LIMIT keeps", Doubt::All);
            let names = projection.inputs.iter().map(String::as_str).chain(projection.columns());
            self.variables.extend(names.map(|name| (name, doubt)));
        }
    }
}
