//! Finds where the value of a local can no longer matter.

use super::effects::{Effects, inputs};
use crate::spec::{Expr, FRAME_HEADER, Spec};

/// For each statement, the cells to clear after it. Only a frame's first 128 are followed.
pub fn dead_cells(spec: &Spec, effects: &Effects) -> Vec<u128> {
    let bits = |cells: std::ops::Range<u32>| {
        (cells.start..cells.end.min(128)).fold(0, |bits, cell| bits | 1u128 << cell)
    };
    let reads = |expr: &Expr| {
        let mut read = 0;
        expr.walk(&mut |part| match part {
            &Expr::Local(cell) => read |= bits(cell..cell + 1),
            Expr::Element(place) if place.local => read |= bits(place.reach()),
            _ => {}
        });
        read
    };
    let count = spec.locations.len();
    let [mut read, mut replaced, mut written, mut live, mut dead] =
        [(); 5].map(|()| vec![0u128; count]);
    for proctype in spec.runnable() {
        if effects.inspected[spec.location(proctype.start).proctype as usize] {
            continue;
        }
        let locations = proctype.locations.start as usize..proctype.locations.end as usize;
        for at in locations.clone() {
            let action = &spec.statement(at as u32).action;
            read[at] = inputs(action).into_iter().fold(0, |read, expr| read | reads(expr));
            for place in action.stores().into_iter().filter(|place| place.local) {
                written[at] |= bits(place.reach());
                replaced[at] |= if place.indices.is_empty() { bits(place.reach()) } else { 0 };
            }
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for at in locations.clone().rev() {
                let needed = spec.offered(at as u32).fold(0, |needed, (number, statement)| {
                    let number = number as usize;
                    needed | read[number] | live[statement.target as usize] & !replaced[number]
                });
                changed |= std::mem::replace(&mut live[at], needed) != needed;
            }
        }
        let kept = bits(0..FRAME_HEADER) | proctype.provided.as_ref().map_or(0, reads);
        for at in locations {
            let held =
                if at as u32 == proctype.start { given(proctype, bits) } else { 0 } | live[at];
            for (number, statement) in spec.offered(at as u32) {
                dead[number as usize] |=
                    (held | written[number as usize]) & !live[statement.target as usize] & !kept;
            }
        }
    }
    dead
}

/// The cells that a process starts with values in.
fn given(proctype: &crate::spec::Proctype, bits: impl Fn(std::ops::Range<u32>) -> u128) -> u128 {
    let initialised = proctype.frame.initials.iter().map(|(place, _)| place);
    initialised.chain(&proctype.parameters).fold(0, |given, place| given | bits(place.reach()))
}
