//! The firing rule as a few operations on whole words.

use mutrig_search::explore::Space;

use super::layout::{Field, Layout};
use crate::behaviour::original::Original;
use crate::firing::{Link, Rule};

/// A net whose markings have `WORDS` words or, where that is 0, as many as its layout says.
pub struct Packed<'a, const WORDS: usize> {
    original: &'a Original,
    layout: &'a Layout,
    /// One for each transition.
    firings: Vec<Firing>,
    /// For each word, the bits of the places under which transitions are filed.
    key_bits: Vec<u64>,
    /// For each bit of a marking, its field.
    keys: Vec<Key>,
    /// The transitions that are filed under each place.
    filed: Vec<&'a [u32]>,
}

/// Leads from a field that is not 0 to the transitions of its place, or of its group's marked one.
#[derive(Clone, Copy, Default)]
struct Key {
    mask: u64,
    /// The index in `filed` is `first` plus these bits, from the shift on.
    code: u64,
    shift: u32,
    first: u32,
}

struct Firing {
    guards: Box<[Test]>,
    /// These pass if the next marking fits into the layout.
    fits: Box<[Test]>,
    updates: Box<[Update]>,
}

/// Passes if the masked bits of a word lie from `low` to `low + span`.
struct Test {
    word: usize,
    mask: u64,
    low: u64,
    span: u64,
}

struct Update {
    word: usize,
    keep: u64,
    add: u64,
}

impl Test {
    const NEVER: Self = Self { word: 0, mask: 0, low: 1, span: 0 };

    /// Tests that each field lies in its range. Those for exact values in one word become one.
    fn all(ranges: impl Iterator<Item = (Field, i64, i64)>) -> Box<[Self]> {
        let mut tests: Vec<Self> = Vec::new();
        for (field, least, most) in ranges {
            let Some(Self { word, mask, low, span }) = Self::of(field, least, most) else {
                return [Self::NEVER].into();
            };
            match tests.iter_mut().rev().take_while(|it| it.word == word).find(|it| it.span == 0) {
                _ if span == mask => {}
                Some(exact) if span == 0 && exact.mask & mask == 0 => {
                    (exact.mask, exact.low) = (exact.mask | mask, exact.low | low)
                }
                _ => tests.push(Self { word, mask, low, span }),
            }
        }
        tests.into()
    }

    /// `None` if it can never pass.
    fn of(field: Field, least: i64, most: i64) -> Option<Self> {
        let most = most.min(if field.code.is_some() { 1 } else { field.most as i64 });
        let (word, mask, step) = (field.word, field.mask(), 1 << field.shift);
        let (low, span) = match (field.code, least, most) {
            _ if least > most => return None,
            (None, ..) => (least as u64 * step, (most - least) as u64 * step),
            (Some(_), 0, 1) => (0, mask),
            // The range goes all the way round, and ends just before the place's code.
            (Some(_), 0, _) => (field.unit().wrapping_add(step), !step),
            (Some(_), ..) => (field.unit(), 0),
        };
        Some(Self { word, mask, low, span })
    }

    #[inline(always)]
    fn pass(tests: &[Self], state: &[u64]) -> bool {
        tests.iter().all(|it| (state[it.word] & it.mask).wrapping_sub(it.low) <= it.span)
    }
}

impl Firing {
    fn new(rule: &Rule, layout: &Layout) -> Self {
        let field = |place: u32| layout.fields[place as usize];
        let guards = Test::all(rule.links.iter().map(|it| (field(it.place), it.least, it.most)));
        let may_overflow = |link: &&Link| link.delta > 0 && field(link.place).code.is_none();
        let fits = Test::all(rule.changes().filter(may_overflow).map(|link| {
            let room = field(link.place).most as i64 - link.delta;
            (field(link.place), 0, if link.clears && room >= 0 { i64::MAX } else { room })
        }));
        let mut updates: Vec<Update> = Vec::new();
        for link in rule.changes() {
            let field = field(link.place);
            let keep = if link.clears { !field.mask() } else { !0 };
            let add = (link.delta as u64).wrapping_mul(field.unit());
            match updates.iter_mut().find(|last| last.word == field.word) {
                Some(last) => {
                    (last.keep, last.add) = (last.keep & keep, last.add.wrapping_add(add))
                }
                None => updates.push(Update { word: field.word, keep, add }),
            }
        }
        Self { guards, fits, updates: updates.into() }
    }

    #[inline(always)]
    fn apply(&self, state: &mut [u64]) {
        for update in &self.updates {
            state[update.word] = (state[update.word] & update.keep).wrapping_add(update.add);
        }
    }
}

impl<'a, const WORDS: usize> Packed<'a, WORDS> {
    pub fn new(original: &'a Original, layout: &'a Layout) -> Self {
        let rules = original.rules();
        let firings = rules.all.iter().map(|rule| Firing::new(rule, layout)).collect();
        let mut key_bits = vec![0; layout.words];
        let (mut keys, mut filed) = (vec![Key::default(); 64 * layout.words], Vec::new());
        for (field, keyed) in layout.fields.iter().zip(&rules.keyed).filter(|it| !it.1.is_empty()) {
            let (mask, shift) = (field.mask(), field.shift);
            let bits = &mut keys[64 * field.word + shift as usize..][..mask.count_ones() as usize];
            if key_bits[field.word] & mask == 0 {
                key_bits[field.word] |= mask;
                let code = field.code.map_or(0, |_| mask);
                bits.fill(Key { mask, code, shift, first: filed.len() as u32 });
                filed.resize(filed.len() + (code >> shift) as usize + 1, &[][..]);
            }
            filed[bits[0].first as usize + field.code.unwrap_or(0) as usize] = keyed;
        }
        Self { original, layout, firings, key_bits, keys, filed }
    }

    #[inline(always)]
    fn for_each_enabled(&self, state: &[u64], mut fire: impl FnMut(u32, &Firing)) {
        let prioritised = self.original.rules().prioritised;
        let allowed = |&it: &u32| Test::pass(&self.firings[it as usize].guards, state);
        let superiors = |it: u32| self.original.net().transitions[it as usize].yields_to.iter();
        let mut transitions = &self.original.rules().unkeyed[..];
        let (mut word, mut bits) = (0, state[0] & self.key_bits[0]);
        loop {
            for &transition in transitions {
                if allowed(&transition) && !(prioritised && superiors(transition).any(allowed)) {
                    fire(transition, &self.firings[transition as usize]);
                }
            }
            while bits == 0 {
                word += 1;
                if word == self.words() {
                    return;
                }
                bits = state[word] & self.key_bits[word];
            }
            let key = self.keys[64 * word + bits.trailing_zeros() as usize];
            transitions =
                self.filed[key.first as usize + ((bits & key.code) >> key.shift) as usize];
            bits &= !key.mask;
        }
    }
}

impl<const WORDS: usize> Space for Packed<'_, WORDS> {
    #[inline(always)]
    fn words(&self) -> usize {
        if WORDS == 0 { self.layout.words } else { WORDS }
    }

    fn initial(&self) -> Vec<u64> {
        self.layout.pack(&self.original.unchanged().initial_counts())
    }

    #[inline(always)]
    fn successors(&self, state: &[u64], out: &mut Vec<u64>) -> bool {
        let (state, mut fits) = (&state[..self.words()], true);
        self.for_each_enabled(state, |_, firing| {
            fits &= Test::pass(&firing.fits, state);
            let start = out.len();
            out.extend_from_slice(&state[..self.words()]);
            firing.apply(&mut out[start..]);
        });
        fits
    }

    fn at_fault(&self, state: &[u64], fault: u32) -> bool {
        self.original.faults[fault as usize].holds(|place| self.layout.count(state, place))
    }

    fn action(&self, from: &[u64], to: &[u64]) -> Option<u32> {
        let mut first = None;
        self.for_each_enabled(from, |transition, firing| {
            let arrives =
                |it: &Update| (from[it.word] & it.keep).wrapping_add(it.add) == to[it.word];
            let rest_same = || {
                let updated = |word| firing.updates.iter().any(|update| update.word == word);
                (0..self.words()).all(|word| from[word] == to[word] || updated(word))
            };
            if firing.updates.iter().all(arrives) && rest_same() {
                first = first.or(Some(self.original.rules().all[transition as usize].action));
            }
        });
        first
    }
}
