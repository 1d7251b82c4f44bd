//! Whether the original can follow each firing of a mutant, and be at fault whenever it is.

use mutrig_sdk::views::net::PlaceId;
use mutrig_vdm::Formula;

use crate::behaviour::variant::Variant;
use crate::firing::{CAPS, Link, Rule};

/// The original keeps the same count in each place, or more where more does no harm. Only the
/// places that `matter` count.
pub fn dominated(mutant: &Variant, fault: &Formula, matter: impl Fn(PlaceId) -> bool) -> bool {
    let (net, rules) = (mutant.original.net(), mutant.original.rules());
    let may_lack = |place: PlaceId| {
        rules.users[place as usize].iter().all(|(_, uses)| uses & CAPS == 0)
            && survives_more(fault, place)
    };
    let follows = |(before, after): (Link, Link)| {
        let leaves_fewer = match (before.clears, after.clears) {
            (true, false) => false,
            (false, true) => after.delta <= after.least + before.delta,
            _ => after.delta <= before.delta,
        };
        after.least >= before.least
            && after.most <= before.most
            && (after.acts_like(&before) || leaves_fewer && may_lack(before.place))
    };
    let followed = |(before, after): (&Rule, Option<&Rule>)| {
        after.is_none_or(|after| {
            before.differences(after).filter(|it| matter(it.0.place)).all(follows)
        })
    };
    let starts_with_fewer = |&(place, count): &(PlaceId, i64)| {
        count <= net.places[place as usize].tokens.into() && may_lack(place)
    };
    !rules.prioritised
        && mutant.tokens.iter().filter(|it| matter(it.0)).all(starts_with_fewer)
        && mutant.pairs().all(followed)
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
