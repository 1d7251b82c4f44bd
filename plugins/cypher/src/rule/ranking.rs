//! The rows that reach an `ORDER BY`, `SKIP` or `LIMIT`, in groups of ties.

use std::ops::Range;

use itertools::Itertools;
use mutrig_sdk::Datum;

use super::Rows;

/// How many rows past a `LIMIT` a probe shows.
pub const LOOKAHEAD: usize = 10_000;

pub struct Ranking {
    groups: Vec<Rows>,
    /// The positions that the query keeps.
    window: Range<usize>,
    /// The last group may have more rows than the probe showed.
    endless: bool,
}

impl Ranking {
    /// Reads `[skip, limit, [[keys, row], …]]`. Only so many keys are trusted, and as `tie` shows them.
    pub fn read(probe: &Datum, mut trusted: usize, tie: impl Fn(&Datum) -> String) -> Option<Self> {
        let [skip, limit, entries] = list(probe)? else { return None };
        let entry =
            |entry| if let [keys, row] = list(entry)? { list(keys).zip(list(row)) } else { None };
        let entries: Vec<_> = list(entries)?.iter().map(entry).collect::<Option<_>>()?;
        for (keys, _) in &entries {
            trusted = trusted.min(keys.iter().take_while(|key| !sorts_by_id(key)).count());
        }
        let skip = count(skip)?;
        let end = count(limit).map_or(usize::MAX, |limit| skip.saturating_add(limit));
        let groups =
            entries.iter().chunk_by(|(keys, _)| keys[..trusted].iter().map(&tie).collect_vec());
        let groups = groups
            .into_iter()
            .map(|(_, group)| group.map(|(_, row)| row.to_vec()).collect())
            .collect();
        Some(Self {
            groups,
            window: skip..end,
            endless: entries.len() >= end.saturating_add(LOOKAHEAD),
        })
    }

    /// Each group that the window meets, how many of its rows it takes, and whether it is all known.
    fn chosen(&self) -> impl Iterator<Item = (&Rows, usize, bool)> {
        let mut start = 0;
        self.groups.iter().enumerate().filter_map(move |(index, group)| {
            let taken =
                (start.max(self.window.start)..self.window.end.min(start + group.len())).len();
            start += group.len();
            (taken > 0).then_some((group, taken, !self.endless || index + 1 < self.groups.len()))
        })
    }

    /// Whether the window holds the same rows however the ties fall.
    pub fn is_clean_cut(&self) -> bool {
        self.chosen().all(|(group, taken, known)| {
            known && (taken == group.len() || group.iter().all_equal())
        })
    }

    /// Whether they are also in the same order.
    pub fn is_total(&self) -> bool {
        self.chosen().all(|(group, _, known)| known && group.iter().all_equal())
    }

    /// Whether the ties could fall so as to give these rows, if that can be told.
    pub fn allows(&self, mut rows: &[String], text: impl Fn(&[Datum]) -> String) -> Option<bool> {
        for (group, taken, known) in self.chosen() {
            let available = group.iter().map(|row| text(row)).counts();
            let wanted = rows.split_off(..taken)?.iter().counts();
            if wanted.iter().any(|(row, count)| available.get(*row).is_none_or(|have| have < count))
            {
                return known.then_some(false);
            }
        }
        rows.is_empty().then_some(true)
    }
}

fn list(value: &Datum) -> Option<&[Datum]> {
    if let Datum::List(all) = value { Some(all) } else { None }
}

fn count(value: &Datum) -> Option<usize> {
    if let Datum::Int(count) = value { usize::try_from(*count).ok() } else { None }
}

fn sorts_by_id(key: &Datum) -> bool {
    match key {
        Datum::List(all) => all.iter().any(sorts_by_id),
        Datum::Map(fields) => fields.values().any(sorts_by_id),
        _ => matches!(key, Datum::Node(_) | Datum::Relationship(_) | Datum::Path(_)),
    }
}
