//! Small random nets, and their mutants.

use fastrand::Rng;
use mutrig_pn::{Format, OPERATORS};
use mutrig_sdk::views::net::{Action, Arc, ArcKind, Edit, Net, Place, Transition};
use mutrig_sdk::{File, Mutation, Operator};

/// Most transitions give as many tokens as they take, so that most nets are bounded. A net for a
/// format has only what the format can hold.
pub fn net(rng: &mut Rng, format: Format) -> Net {
    let extended = format != Format::Lola && rng.u8(..3) > 0;
    let of_pnml = format == Format::Pnml && rng.bool();
    let mut net = Net { name: "random".into(), ..Net::default() };
    for index in 0..rng.u32(2..=5) {
        let tokens = rng.choice([0, 0, 0, 1, 1, 2]).unwrap().max((index == 0).into());
        let capacity = (of_pnml && rng.u8(..3) == 0).then(|| tokens.max(rng.u32(1..=2)));
        let id = format!("p{index}");
        net.places.push(Place { name: id.clone(), id, tokens, capacity, ..Place::default() });
    }
    let prioritised = extended && rng.u8(..3) == 0;
    let mut levels = Vec::new();
    for index in 0..rng.u32(2..=6) {
        let id = format!("t{index}");
        let shares = format != Format::Lola && index > 0 && rng.u8(..6) == 0;
        if !shares {
            net.actions.push(Action { name: id.clone(), silent: of_pnml && rng.u8(..6) == 0 });
        }
        let action = net.actions.len() as u32 - 1;
        let mut kinds = vec![ArcKind::Input, ArcKind::Output];
        kinds.extend(match rng.u8(..12) {
            0 | 1 => &[ArcKind::Input, ArcKind::Output][..],
            2 => &[ArcKind::Input],
            3 if rng.u8(..3) == 0 => &[ArcKind::Output],
            4 | 5 if extended => &[ArcKind::Read],
            6 | 7 if extended => &[ArcKind::Inhibitor],
            8 if of_pnml => &[ArcKind::Reset],
            _ => &[],
        });
        let arcs = arcs(rng, &kinds, net.places.len() as u32);
        net.transitions.push(Transition {
            name: id.clone(),
            id,
            action,
            arcs,
            ..Transition::default()
        });
        levels.push(prioritised && rng.u8(..3) == 0);
    }
    for (transition, &level) in net.transitions.iter_mut().zip(&levels) {
        transition.yields_to =
            (0..).zip(&levels).filter(|it| *it.1 && !level).map(|it| it.0).collect();
    }
    net
}

/// Two or three rings of places with a token each, which watch each other. Unlike most of what
/// [`net`] makes, it stays alive.
pub fn controller(rng: &mut Rng) -> Net {
    let mut net = Net::default();
    let rings = Vec::from_iter((0..rng.u8(2..=3)).map(|_| rng.u32(2..=3)));
    let places: u32 = rings.iter().sum();
    for size in rings {
        let first = net.places.len() as u32;
        for index in first..first + size {
            let (id, tokens) = (format!("p{index}"), (index == first).into());
            net.places.push(Place { name: id.clone(), id, tokens, ..Place::default() });
            let id = format!("t{index}");
            net.actions.push(Action { name: id.clone(), silent: false });
            let action = if rng.u8(..5) == 0 { rng.u32(..=index) } else { index };
            let next = first + (index - first + 1) % size;
            let mut links = vec![(index, ArcKind::Input), (next, ArcKind::Output)];
            let (other, kind) =
                (rng.u32(..places), rng.choice([ArcKind::Read, ArcKind::Inhibitor]));
            links.extend(
                kind.filter(|_| !(first..first + size).contains(&other)).map(|it| (other, it)),
            );
            let arc = |(place, kind)| Arc { place, kind, weight: 1, span: Default::default() };
            let arcs = links.into_iter().map(arc).collect();
            net.transitions.push(Transition { id, action, arcs, ..Transition::default() });
        }
    }
    net
}

/// Up to three nets side by side, which some more arcs may tie together.
pub fn compound(rng: &mut Rng) -> Net {
    let mut whole = Net::default();
    for _ in 0..rng.u8(1..=3) {
        let part = if rng.u8(..3) == 0 { controller(rng) } else { net(rng, Format::Pnml) };
        let [places, first] = [whole.places.len(), whole.transitions.len()].map(|it| it as u32);
        let prioritised = rng.u8(..3) == 0;
        for (place, index) in part.places.into_iter().zip(places..) {
            whole.places.push(Place {
                name: format!("p{index}"),
                id: format!("p{index}"),
                ..place
            });
        }
        for (mut transition, action) in part.transitions.into_iter().zip(first..) {
            let id = format!("t{action}");
            whole.actions.push(Action { name: id.clone(), silent: false });
            transition.arcs.iter_mut().for_each(|arc| arc.place += places);
            transition.yields_to.retain(|_| prioritised);
            transition.yields_to.iter_mut().for_each(|other| *other += first);
            whole.transitions.push(Transition { name: id.clone(), id, action, ..transition });
        }
    }
    for _ in 0..rng.u8(..3) {
        let kind = rng.choice([ArcKind::Input, ArcKind::Output, ArcKind::Read]).unwrap();
        let [transition, place] =
            [whole.transitions.len(), whole.places.len()].map(|it| rng.u32(..it as u32));
        whole =
            mutrig_pn::edit::apply(&whole, &[Edit::SetArc { transition, place, kind, weight: 1 }])
                .unwrap();
    }
    whole
}

fn arcs(rng: &mut Rng, kinds: &[ArcKind], places: u32) -> Vec<Arc> {
    let flow = rng.choice([1, 1, 1, 1, 1, 2]).unwrap();
    let mut arcs: Vec<Arc> = Vec::new();
    for &kind in kinds {
        let weight = match kind {
            ArcKind::Input | ArcKind::Output => flow,
            ArcKind::Read | ArcKind::Inhibitor => rng.choice([1, 1, 2]).unwrap(),
            ArcKind::Reset => 1,
        };
        let place = rng.u32(..places);
        if !arcs.iter().any(|arc| (arc.place, arc.kind) == (place, kind)) {
            arcs.push(Arc { place, kind, weight, span: Default::default() });
        }
    }
    arcs
}

pub fn file(rng: &mut Rng, format: Format) -> File {
    mutrig_pn::write(&net(rng, format), format)
}

pub fn mutations(net: &Net) -> Vec<Mutation<Vec<Edit>>> {
    OPERATORS.iter().flat_map(|operator| operator.mutate(net).unwrap()).collect()
}
