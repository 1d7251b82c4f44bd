//! Whether the original can follow each firing of a mutant, and be at fault whenever it is.

use mutrig_sdk::views::net::PlaceId;
use mutrig_vdm::Formula;

use crate::behaviour::variant::Variant;
use crate::firing::{CAPS, Link, Rule};

/// The places at which the original cannot keep up with a mutant, some of them more than once.
/// Everywhere else it keeps the same count, or more where more does no harm. The net must have no
/// priorities.
pub fn leads(mutant: &Variant, fault: &Formula) -> impl Iterator<Item = PlaceId> {
    let (net, rules) = (mutant.original.net(), mutant.original.rules());
    let may_lack = move |place: PlaceId| {
        rules.users[place as usize].iter().all(|(_, uses)| uses & CAPS == 0)
            && survives_more(fault, place)
    };
    let follows = move |(before, after): &(Link, Link)| {
        let leaves_fewer = match (before.clears, after.clears) {
            (true, false) => false,
            (false, true) => after.delta <= after.least + before.delta,
            _ => after.delta <= before.delta,
        };
        after.least >= before.least
            && after.most <= before.most
            && (after.acts_like(before) || leaves_fewer && may_lack(before.place))
    };
    let starts_with_fewer = move |&&(place, count): &&(PlaceId, i64)| {
        count <= net.places[place as usize].tokens.into() && may_lack(place)
    };
    let differences = mutant.pairs().filter_map(|(before, after)| Some(before.differences(after?)));
    let by_rules = differences.flatten().filter(move |it| !follows(it)).map(|it| it.0.place);
    by_rules.chain(mutant.tokens.iter().filter(move |it| !starts_with_fewer(it)).map(|it| it.0))
}

/// The original's rule, but with the mutant's links to the places where it leads.
pub fn lenient(before: &Rule, after: &Rule, leads: &[PlaceId]) -> Rule {
    let kept = before.links.iter().copied().filter(|link| !leads.contains(&link.place));
    let taken = after.links.iter().copied().filter(|link| leads.contains(&link.place));
    let mut links: Box<[Link]> = kept.chain(taken).collect();
    links.sort_unstable_by_key(|link| link.place);
    Rule { action: before.action, links }
}

/// True only if the formula stays true when the place gains tokens.
fn survives_more(formula: &Formula, place: PlaceId) -> bool {
    match formula {
        Formula::All(parts) | Formula::Any(parts) => {
            parts.iter().all(|part| survives_more(part, place))
        }
        Formula::Within(sum, intervals) if sum.others.is_empty() => {
            let factor = sum.linear.iter().find(|term| term.0 == place);
            factor.is_none_or(|&(_, factor)| {
                intervals.iter().all(|it| if factor > 0 { it.high } else { it.low }.is_none())
            })
        }
        _ => !formula.variables().contains(&place),
    }
}
