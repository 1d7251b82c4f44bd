use itertools::Itertools;
use mutrig_sdk::{Span, Splice};

use super::site::Site;
use crate::view::{Choice, ClauseKind, Element, Link, Part, Path, Repeat, Selector};

pub fn change_length(site: &mut Site) {
    let Part::Link(Link { length: Some(length), .. }) = site.part else { return };
    for (min, max) in other_ranges(length) {
        let range = match max {
            Some(max) if max == min => format!("*{min}"),
            _ => format!("*{min}..{}", max.iter().join("")),
        };
        site.replace(length.span, range);
    }
    site.remove(length.span);
}

pub fn change_quantifier(site: &mut Site) {
    let Part::Path(path) = site.part else { return };
    let quantifiers = path.elements.iter().filter_map(|element| match element {
        Element::Link(Link { quantifier, .. }) | Element::Group { quantifier, .. } => *quantifier,
        Element::Node(_) => None,
    });
    for quantifier in quantifiers {
        for (min, max) in other_ranges(&quantifier) {
            site.replace(quantifier.span, format!("{{{min},{}}}", max.iter().join("")));
        }
    }
}

fn other_ranges(&Repeat { min, max, .. }: &Repeat) -> impl Iterator<Item = (u64, Option<u64>)> {
    let mins = [0, 1, min.saturating_sub(1), min + 1].into_iter().chain(max);
    let near = max.into_iter().flat_map(|max| [max.saturating_sub(1), max + 1]);
    let maxes = [None, Some(min)].into_iter().chain(near.map(Some));
    let ranges = mins.map(move |min| (min, max)).chain(maxes.map(move |max| (min, max)));
    let possible = |(min, max): &(u64, Option<u64>)| max.is_none_or(|max| max >= *min.max(&1));
    ranges.filter(possible).filter(move |range| *range != (min, max)).unique()
}

pub fn swap_shortest(site: &mut Site) {
    let Part::Path(path) = site.part else { return };
    let in_match = matches!(site.parent(), Some(Part::Clause(_))) && !site.is_written();
    let body = site.text(path.body);
    match (&path.selector, &path.elements[..]) {
        (Some(Selector { span, function: true, choice }), _) if in_match => {
            let all = *choice == Choice::Groups(1);
            site.replace(*span, if all { "shortestPath" } else { "allShortestPaths" });
            site.replace(Span { start: span.start, end: path.span.end }, body);
        }
        (None, [_, Element::Link(Link { length: Some(_), .. }), _])
            if in_match && path.variable.is_some() =>
        {
            site.replace(path.body, format!("shortestPath({body})"));
        }
        _ => {}
    }
}

pub fn change_selector(site: &mut Site) {
    let Part::Path(Path { selector: Some(Selector { span, function: false, choice }), .. }) =
        site.part
    else {
        return;
    };
    let (count, others) = match *choice {
        Choice::Any(count) => (count, vec![]),
        Choice::Shortest(count) => (count, vec![Choice::Groups(1), Choice::Groups(count)]),
        Choice::Groups(count) => (count, vec![Choice::Shortest(count)]),
    };
    let near = [count + 1, count.saturating_sub(1)].into_iter().filter(|count| *count > 0);
    let near = near.map(|count| match choice {
        Choice::Any(_) => Choice::Any(count),
        Choice::Shortest(_) => Choice::Shortest(count),
        Choice::Groups(_) => Choice::Groups(count),
    });
    for other in near.chain(others) {
        let words = match other {
            Choice::Any(count) => format!("ANY {count}"),
            Choice::Shortest(count) => format!("SHORTEST {count}"),
            Choice::Groups(1) => "ALL SHORTEST".into(),
            Choice::Groups(count) => format!("SHORTEST {count} GROUPS"),
        };
        site.replace(*span, words);
    }
    site.replace(*span, "ALL");
}

pub fn change_inline_where(site: &mut Site) {
    let Part::Filter(inline) = site.part else { return };
    let Some(owner @ (Part::Node(_) | Part::Link(_) | Part::Path(_))) = site.parent() else {
        return;
    };
    site.remove(inline.span);
    let selects = |part| match part {
        // A condition on an end chooses no path, so it does the same in either place.
        Part::Path(Path { selector: Some(_), body, .. }) => {
            let at_an_end = owner.span().start == body.start || owner.span().end == body.end;
            matches!(owner, Part::Path(_)) || !at_an_end
        }
        _ => false,
    };
    if site.ancestors().any(selects)
        && let Some(clause) = site.clause()
        && let ClauseKind::Match { filter, .. } = &clause.kind
    {
        let late: Splice = site.tightening(clause, filter.as_ref(), &inline.condition);
        site.edit([site.removal(inline.span), late]);
    }
}
