//! A mutant as the searches see it, whole, abstracted or focused on one question.

use std::ops::Deref;

use mutrig_sdk::Role;
use mutrig_sdk::views::net::{Edit, PlaceId};
use mutrig_search::{Guide, Move, Moves, Mutant, Question, System};
use mutrig_vdm::{Interval, MAX_VALUE};

use super::ceilings::Ceilings;
use super::fault::Fault;
use super::original::Original;
use super::pursuit::{Compass, Focus, stubborn};
use crate::firing::{Edited, Marking, Rule};

#[derive(Clone)]
pub struct Variant<'a> {
    pub original: &'a Original,
    edited: Edited<'a>,
    /// Present in an abstraction.
    ceilings: Option<Ceilings>,
    /// Present if it makes only the moves that one question needs.
    focus: Option<Focus>,
}

impl<'a> Deref for Variant<'a> {
    type Target = Edited<'a>;

    fn deref(&self) -> &Self::Target {
        &self.edited
    }
}

impl<'a> Variant<'a> {
    /// The edits must be valid.
    pub fn new(original: &'a Original, edits: &[Edit]) -> Self {
        let edited = Edited::new(original.net(), original.rules(), edits);
        Self { original, edited, ceilings: None, focus: None }
    }

    pub fn with_focus(&self, focus: Focus) -> Self {
        Self { focus: Some(focus), ..self.clone() }
    }

    /// Whether the place takes part in its moves.
    #[inline]
    pub fn sees(&self, place: PlaceId) -> bool {
        self.focus.as_ref().is_none_or(|focus| focus.sees(place))
    }

    pub fn is_abstract(&self) -> bool {
        self.ceilings.is_some()
    }

    /// The counts that a place may really have.
    pub fn counts(&self, marking: Marking, place: PlaceId) -> Interval {
        match &self.ceilings {
            None => Interval::exactly(marking.count(place).into()),
            Some(ceilings) => ceilings.counts(marking, place),
        }
    }

    #[inline]
    fn fire(&self, marking: Marking, made: Move, rule: &Rule, moves: &mut Moves) {
        let changes = rule.changes().filter(|link| self.sees(link.place));
        let Some(ceilings) = &self.ceilings else {
            return moves.push(made, |bytes| marking.fire(changes, bytes));
        };
        let silent = self.focus.is_none()
            && self.original.scenario.roles[made.action as usize] == Role::Silent;
        let Some(guesses) = ceilings.fire(marking, changes, silent) else { return moves.give_up() };
        for guess in guesses {
            moves.extra_work += 2 + guess.len() as u64 / 16;
            moves.push(made, |bytes| Marking::write(&guess, bytes));
        }
    }
}

impl System for Variant<'_> {
    fn initial(&self) -> Vec<u8> {
        Marking::bytes(&self.initial_counts())
    }

    fn moves(&self, state: &[u8], moves: &mut Moves) {
        let marking = self.original.marking(state);
        let Some(focus) = &self.focus else {
            return self.for_each_enabled(
                marking,
                |_| true,
                |made, rule| self.fire(marking, made, rule, moves),
            );
        };
        for transition in stubborn(self, marking, focus, &mut moves.extra_work) {
            let rule = self.rule(transition).expect("an enabled transition is there");
            self.fire(marking, Move { action: rule.action, transition }, rule, moves);
        }
    }

    fn answers(&self, state: &[u8], question: Question) -> bool {
        let marking = self.original.marking(state);
        let Question::Fault(fault) = question else {
            let mut dead = true;
            self.for_each_enabled(marking, |_| true, |_, _| dead = false);
            return dead;
        };
        let fault = &self.original.faults[fault as usize];
        if self.is_abstract() {
            fault.may_hold(|place| self.counts(marking, place))
        } else {
            fault.holds(|place| marking.count(place))
        }
    }

    fn gap(&self, state: &[u8], question: Question) -> u64 {
        let marking = self.original.marking(state);
        let Question::Fault(fault) = question else {
            let mut enabled = 0;
            self.for_each_enabled(marking, |_| true, |_, _| enabled += 1);
            return enabled;
        };
        let Fault { formula, places, .. } = &self.original.faults[fault as usize];
        let distance = formula.distance(&|place| marking.count(place).min(MAX_VALUE));
        self.edited.gap(marking, distance, places.iter().copied(), |_| 0)
    }

    fn pumped(&self, earlier: &[u8], later: &[u8], transitions: &[u32]) -> Vec<u32> {
        let [earlier, later] = [earlier, later].map(|state| self.original.marking(state));
        if self.is_abstract() { Vec::new() } else { self.grown(earlier, later, transitions) }
    }
}

impl Mutant for Variant<'_> {
    fn differs(&self, state: &[u8]) -> bool {
        self.fires_otherwise(self.original.marking(state))
    }

    fn altered_actions(&self) -> Option<Vec<u32>> {
        Some(self.touched_actions(&[]))
    }

    fn avoids(&self, question: Question) -> bool {
        matches!(question, Question::Fault(it) if self.original.faults[it as usize].spares(self))
    }

    fn guide(&self, question: Question) -> impl Guide {
        Compass::new(self, question)
    }

    fn focused(&self, question: Question) -> Option<Self> {
        let sketch = match question {
            Question::Fault(fault) => self.original.faults[fault as usize].safety.sketch.as_deref(),
            Question::Deadlock => None,
        };
        let focused = || self.with_focus(Focus::new(self, question, sketch, 0));
        (!self.original.rules().prioritised).then(focused)
    }

    fn refined(&self, way: Option<&[u32]>) -> Option<Self> {
        Some(self.with_focus(self.focus.as_ref()?.refined(self, way)?))
    }

    fn abstraction(&self, level: usize, faithful: bool) -> Option<Self> {
        Some(Self { ceilings: Some(Ceilings::new(self, level, faithful)?), ..self.clone() })
    }
}
