//! Binds a model's places, states and variables to the firmware's variables.

use mutrig_debug::survey::{Family, Holds, Slot, Survey};
use mutrig_sdk::Value;
use mutrig_target::{match_names, pieces};

use super::actions::Bound;
use super::draft::{Draft, quoted, table};
use super::likeness::{Choice, Likeness, likeness};
use super::needs::{Needs, Observable};

struct Observer<'a> {
    families: &'a [Family],
    slots: Vec<&'a Slot>,
    words: Vec<&'a str>,
}

pub fn write(draft: &mut Draft, needs: &Needs, survey: &Survey, bound: &Bound) {
    draft.section("[bind.observe]");
    draft
        .comment("A C expression for each value. What is left out is not compared with the model.");
    if let Some(slot) = bound.sampled {
        draft.set("output", quoted(&slot.expression()));
    }
    let slots =
        survey.slots.iter().filter(|it| !bound.written.contains(it) && bound.sampled != Some(it));
    let observer =
        Observer { families: &survey.families, slots: slots.collect(), words: needs.words() };
    let observables = needs.observables(&bound.outputs);
    let mut choices = Vec::from_iter(observables.iter().map(|it| observer.expressions(it)));
    // Of two names for one expression, the closer has it.
    let claims = Vec::from_iter(choices.iter().filter_map(Choice::settled).cloned());
    for choice in &mut choices {
        if let Choice::Settled((likeness, own)) = &choice
            && claims.iter().filter(|it| it.1 == *own && it.0 >= *likeness).count() > 1
        {
            *choice = choice.clone().into_open();
        }
    }
    for (observable, choice) in observables.iter().zip(choices) {
        if !observable.is_optional || choice.settled().is_some() {
            choose(draft, observable, choice.map(|it| it.1));
        }
    }
}

pub fn choose(draft: &mut Draft, observable: &Observable, expression: Choice<String>) {
    let words = observable.words();
    let example = match words.is_empty() {
        true => quoted(&pieces(&observable.name).join("_")),
        false => table(words.iter().map(|word| (word, quoted("a condition")))),
    };
    let question = "what tells this value? Delete the line if nothing does";
    draft.choose_like(&observable.name, expression, question, &example);
}

impl Observable {
    /// Its values, if they are names.
    fn words(&self) -> Vec<&str> {
        let words = self.values.iter().filter_map(|value| match value {
            Value::Text(word) if word.starts_with(char::is_alphabetic) => Some(word.as_str()),
            _ => None,
        });
        words.collect()
    }

    fn is_flag(&self) -> bool {
        self.values.iter().all(|it| matches!(it, Value::Bool(_) | Value::Int(0 | 1)))
    }
}

impl Observer<'_> {
    fn expressions(&self, observable: &Observable) -> Choice<(Option<Likeness>, String)> {
        let candidates = match observable.words() {
            words if !words.is_empty() => self.enumerated(observable, &words),
            _ if observable.is_optional => Vec::new(),
            _ => self.numbers(observable),
        };
        Choice::best(candidates.into_iter().map(|it| (it.0, it)))
    }

    /// Variables whose constants name all its values, with their own names to break a tie.
    fn enumerated(
        &self,
        observable: &Observable,
        values: &[&str],
    ) -> Vec<(Option<Likeness>, String)> {
        let named = |family: &Family| {
            let names = Vec::from_iter(family.names.iter().map(String::as_str));
            let matches = match_names(&names, &self.words);
            let name = |value: &&str| {
                matches.iter().position(|it| it.is_some_and(|it| self.words[it] == *value))
            };
            Vec::from_iter(values.iter().filter_map(name).map(|it| family.names[it].clone()))
        };
        let named = Vec::from_iter(self.families.iter().map(named));
        let prefixes =
            named.iter().filter(|it| it.len() == values.len()).map(|it| common_prefix(it));
        let prefixes = Vec::from_iter(prefixes);
        let candidates = |slot: &&Slot| {
            let (by_name, plain) = (by_name(&observable.name, slot), quoted(&slot.expression()));
            match slot.holds {
                Holds::Enumerator(family) if named[family].len() == values.len() => {
                    vec![(by_name.max(Some(Likeness::Within)), plain)]
                }
                Holds::Enumerator(family) if !named[family].is_empty() => {
                    vec![(Some(Likeness::Near), plain)]
                }
                Holds::Number => {
                    let prefixed = |prefix: &&str| {
                        table([("value", plain.clone()), ("prefix", quoted(prefix))])
                    };
                    prefixes.iter().map(|prefix| (by_name, prefixed(prefix))).collect()
                }
                _ => Vec::new(),
            }
        };
        self.slots.iter().flat_map(candidates).collect()
    }

    /// Variables that are named like it, and for a flag the enumerators that are.
    fn numbers(&self, observable: &Observable) -> Vec<(Option<Likeness>, String)> {
        let (word, mut candidates) = (&observable.name, Vec::new());
        for slot in &self.slots {
            let (by_name, expression) = (by_name(word, slot), slot.expression());
            let Holds::Enumerator(family) = slot.holds else {
                let fits = observable.is_flag() || slot.holds == Holds::Number;
                candidates.push((
                    if fits { by_name } else { by_name.min(Some(Likeness::Near)) },
                    quoted(&expression),
                ));
                continue;
            };
            let Family { qualifier, names } = &self.families[family];
            let prefix = common_prefix(names);
            for name in names.iter().filter(|_| observable.is_flag()) {
                let short = &name[prefix.len()..];
                let aliases = [name.clone(), short.into(), format!("{}_{short}", slot.name())];
                let by_name = aliases.iter().map(|it| likeness(word, it)).max().flatten();
                candidates.push((by_name, quoted(&format!("{expression} == {qualifier}{name}"))));
            }
            let matches =
                match_names(&Vec::from_iter(names.iter().map(String::as_str)), &self.words);
            let may_be_named = observable.values.is_empty() && matches.iter().flatten().count() > 1;
            let by_name = if may_be_named { by_name } else { by_name.min(Some(Likeness::Near)) };
            candidates.push((by_name, quoted(&expression)));
        }
        candidates
    }
}

/// Against the slot's own name, and that with more and more of what holds it.
fn by_name(word: &str, slot: &Slot) -> Option<Likeness> {
    let path = slot.path();
    let whole = (0..path.len()).filter_map(|start| likeness(word, &path[start..].join("_"))).max();
    // A word that only the holder has says nothing about this member.
    whole.filter(|it| *it == Likeness::Same || likeness(word, slot.name()).is_some())
}

/// The pieces that all the names start with.
fn common_prefix(names: &[String]) -> &str {
    let Some(first) = names.first() else { return "" };
    let starts_piece = |name: &str, at: usize| {
        name.get(at..).is_some_and(|rest| {
            !rest.is_empty()
                && (name[..at].ends_with('_')
                    || rest.starts_with(char::is_uppercase)
                        && name[..at].ends_with(char::is_lowercase))
        })
    };
    let is_shared = |&end: &usize| {
        names.iter().all(|it| starts_piece(it, end) && it.get(..end) == first.get(..end))
    };
    &first[..(1..first.len()).rfind(is_shared).unwrap_or(0)]
}
