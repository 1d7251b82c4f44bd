//! Finds the statements that a counterexample runs in an order that could be forbidden.

use std::slice::from_ref;

use super::Counterexample;
use crate::repair::edit::Edit;
use crate::repair::outline::{Access, Outline, Place, is_assertion, is_atomic};
use crate::syntax::{Process, Statement, StatementKind, descendants};

/// Makes a statement that ran wait for one of another process that uses the same data.
pub fn rendezvous(counterexample: &Counterexample) -> Vec<Edit> {
    let (outline, run) = (counterexample.outline, counterexample.statements());
    let shared = |id| outline.shared(from_ref(outline.place(id).statement()));
    let processes =
        || outline.program.processes().filter(|it| it.span.file == 0 && outline.instances(it) > 0);
    let mut edits = Vec::new();
    for (waiter, other) in
        processes().flat_map(|waiter| processes().map(move |other| (waiter, other)))
    {
        // To make others wait for a process that only checks would only make it miss the error.
        if waiter.span == other.span || outline.is_observer(other) {
            continue;
        }
        let (own, others) = (outline.shared(&waiter.body), outline.shared(&other.body));
        let leaves = |process| simple(process).map(|it| (it, shared(it.id)));
        let signals =
            leaves(other).filter(|(it, access)| !is_assertion(it) && access.conflicts(&own));
        let waits = Vec::from_iter(leaves(waiter).filter(|(_, access)| access.conflicts(&others)));
        let written = |name| {
            run.iter().any(|&id| {
                outline.place(id).process.span == other.span && shared(id).writes.contains(name)
            })
        };
        // A check may wait for a value that is yet to be set, but not for a bad one to go away.
        let may_check_later = own.reads.intersection(&others.writes).any(|name| !written(name));
        for (signal, _) in signals {
            for (wait, _) in waits.iter().filter(|(wait, _)| overtakes(&run, wait.id, signal.id)) {
                if may_check_later || !(is_assertion(wait) || outline.is_observer(waiter)) {
                    for before in
                        spots(outline, wait.id, |place| place.index > 0 || place.parent.is_none())
                    {
                        let afters = spots(outline, signal.id, |_| true);
                        edits.extend(afters.map(|after| Edit::Rendezvous { before, after }));
                    }
                }
            }
        }
    }
    edits
}

fn simple(process: &Process) -> impl Iterator<Item = &Statement> {
    descendants(&process.body).filter(|statement| statement.bodies().is_empty())
}

/// Whether one statement has at some point run more often than the other.
fn overtakes(run: &[u32], one: u32, other: u32) -> bool {
    let mut lead = 0;
    run.iter().any(|&id| {
        lead += i32::from(id == one) - i32::from(id == other);
        lead > 0
    })
}

/// The statements around this one that another can be put beside: the nearest, and the outermost.
fn spots(outline: &Outline, id: u32, suits: fn(&Place) -> bool) -> impl Iterator<Item = u32> {
    let places = Vec::from_iter(outline.outwards(id));
    // An inline may serve other processes too, and a rendezvous would break an atomic sequence.
    let is_closed = |place: &Place| {
        let statement = place.statement();
        statement.is_call()
            || is_atomic(statement)
            || matches!(statement.kind, StatementKind::Unless { .. })
    };
    let open = &places[places.iter().rposition(is_closed).unwrap_or(0)..];
    let mut spots =
        open.iter().filter(|place| is_own_text(place) && suits(place)).map(|it| it.statement().id);
    [spots.next(), spots.next_back()].into_iter().flatten()
}

fn is_own_text(place: &Place) -> bool {
    let span = place.statement().span;
    span.file == 0 && span.is_exact()
}

/// Swaps two neighbours that share nothing, so that each process by itself does what it did.
pub fn swaps(counterexample: &Counterexample) -> Vec<Edit> {
    let outline = counterexample.outline;
    let is_movable = |statement: &Statement| {
        let stays = |it: &Statement| {
            let jumps = matches!(it.kind, StatementKind::Goto(_) | StatementKind::Break);
            jumps || is_assertion(it) || !it.labels.is_empty()
        };
        let is_simple =
            statement.bodies().is_empty() && !matches!(statement.kind, StatementKind::Declare(_));
        (is_simple || statement.is_call() || is_atomic(statement))
            && is_own_text(&outline.place(statement.id))
            && !outline.shared(from_ref(statement)).is_empty()
            && !descendants(from_ref(statement)).any(stays)
    };
    let swap = |place: Place| {
        let [first, second] = place.siblings.get(place.index..place.index + 2)? else {
            return None;
        };
        // The first statement of a loop's only option chooses nothing.
        let may_choose = |parent: &Statement| match &parent.kind {
            StatementKind::Do(options) => options.len() > 1,
            _ => !parent.is_call(),
        };
        let is_guard = place.index == 0 && place.parent.is_some_and(may_choose);
        let are_bound = Access::of(from_ref(first)).conflicts(&Access::of(from_ref(second)));
        let swaps = is_movable(first)
            && is_movable(second)
            && !is_guard
            && !are_bound
            && !outline.is_in_atomic(first.id);
        swaps.then(|| Edit::Swap(outline.first_like(first)))
    };
    let mut ran = counterexample.statements();
    ran.extend(counterexample.awaited().into_iter().flatten());
    ran.sort();
    ran.dedup();
    ran.into_iter().flat_map(|id| outline.outwards(id)).filter_map(swap).collect()
}
