//! How well a word of the model fits a name in the firmware, and when that settles a choice.

use std::cmp::Reverse;

use mutrig_target::{match_names, pieces};

/// Shorter pieces start too many others.
const MIN_STEM: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// They share a stem, as `buzz` and `buzzer_sound` do. That settles nothing.
    Near,
    /// The name has all of the word, as `alarm_sound` has `alarm`.
    Within,
    Same,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice<T> {
    Settled(T),
    /// The candidates, with the likeliest first.
    Open(Vec<T>),
}

pub fn likeness(word: &str, name: &str) -> Option<Likeness> {
    let (word, name) = (pieces(word), pieces(name));
    let letters = word.concat();
    let is_run = |start| (start..name.len()).any(|end| name[start..=end].concat() == letters);
    let is_stem = |stem: &String, of: &String| stem.len() >= MIN_STEM && of.starts_with(stem);
    if word.is_empty() {
        None
    } else if letters == name.concat() {
        Some(Likeness::Same)
    } else if word.iter().all(|it| name.contains(it)) || (0..name.len()).any(is_run) {
        Some(Likeness::Within)
    } else {
        let is_near = word.iter().any(|a| name.iter().any(|b| is_stem(a, b) || is_stem(b, a)));
        is_near.then_some(Likeness::Near)
    }
}

/// Whether any piece of the name is one of these.
pub fn mentions(name: &str, hints: &[&str]) -> bool {
    pieces(name).iter().any(|piece| hints.contains(&piece.as_str()))
}

impl<T> Choice<T> {
    /// Settled only if one candidate is better than all others, and more than near.
    pub fn best(candidates: impl IntoIterator<Item = (Option<Likeness>, T)>) -> Self {
        let mut ranked =
            Vec::from_iter(candidates.into_iter().filter_map(|(it, own)| Some((it?, own))));
        ranked.sort_by_key(|(likeness, _)| Reverse(*likeness));
        let runner_up = ranked.get(1).map_or(Likeness::Near, |it| it.0);
        if ranked.first().is_some_and(|it| it.0 > runner_up) {
            return Self::Settled(ranked.swap_remove(0).1);
        }
        Self::Open(ranked.into_iter().map(|it| it.1).collect())
    }

    pub fn only(mut candidates: Vec<T>) -> Self {
        if candidates.len() == 1 {
            Self::Settled(candidates.remove(0))
        } else {
            Self::Open(candidates)
        }
    }

    pub fn settled(&self) -> Option<&T> {
        if let Self::Settled(it) = self { Some(it) } else { None }
    }

    pub fn candidates(self) -> Vec<T> {
        match self {
            Self::Settled(it) => vec![it],
            Self::Open(candidates) => candidates,
        }
    }

    pub fn into_open(self) -> Self {
        Self::Open(self.candidates())
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Choice<U> {
        self.and_then(|it| Choice::Settled(convert(it)))
    }

    /// Settled only if both steps are.
    pub fn and_then<U>(self, mut next: impl FnMut(T) -> Choice<U>) -> Choice<U> {
        match self {
            Self::Settled(it) => next(it),
            Self::Open(all) => {
                Choice::Open(all.into_iter().flat_map(|it| next(it).candidates()).collect())
            }
        }
    }
}

/// For each word, the index of its name. No name is settled for two words.
pub fn assign(words: &[&str], names: &[&str]) -> Vec<Choice<usize>> {
    let by_affixes = by_affixes(words, names);
    let choose = |(word, found): (&&str, &Option<usize>)| match found {
        Some(name) => Choice::Settled(*name),
        None => {
            let free = (0..names.len()).filter(|&name| !by_affixes.contains(&Some(name)));
            Choice::best(free.map(|name| (likeness(word, names[name]), name)))
        }
    };
    let choices = Vec::from_iter(words.iter().zip(&by_affixes).map(choose));
    let uncontested =
        |choice: &Choice<usize>| match choices.iter().filter(|it| *it == choice).count() {
            1 => choice.clone(),
            _ => choice.clone().into_open(),
        };
    choices.iter().map(uncontested).collect()
}

pub fn count_settled<T>(choices: &[Choice<T>]) -> usize {
    choices.iter().filter_map(Choice::settled).count()
}

/// The matches that a run would make, unless another prefix or suffix fits as many.
fn by_affixes(words: &[&str], names: &[&str]) -> Vec<Option<usize>> {
    let matches = match_names(names, words);
    let others = names.iter().zip(&matches).filter(|(_, word)| word.is_none());
    let rivals = match_names(&Vec::from_iter(others.map(|it| *it.0)), words);
    let is_clear = matches.iter().flatten().count() > rivals.iter().flatten().count().max(1);
    let name = |word| matches.iter().position(|it| is_clear && *it == Some(word));
    (0..words.len()).map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `a|b` stands for an open choice.
    fn assigned(words: &str, names: &str) -> Vec<String> {
        let (words, names) = (Vec::from_iter(words.split(' ')), Vec::from_iter(names.split(' ')));
        let describe = |choice: Choice<usize>| match choice.map(|it| names[it]) {
            Choice::Settled(name) => name.into(),
            Choice::Open(names) => names.join("|") + "?",
        };
        assign(&words, &names).into_iter().map(describe).collect()
    }

    #[test]
    fn a_common_prefix_or_a_lone_container_settles() {
        assert_eq!(
            assigned("open close call", "EV_OPEN EV_OPEN_LID EV_CLOSE EV_FLOOR_CALL"),
            ["EV_OPEN", "EV_CLOSE", "EV_FLOOR_CALL"]
        );
        assert_eq!(assigned("openDoor", "kDoorOpen kDoorShut"), ["kDoorOpen"]);
    }

    #[test]
    fn close_candidates_stay_open() {
        assert_eq!(assigned("open", "DOOR_OPEN LID_OPEN"), ["DOOR_OPEN|LID_OPEN?"]);
        assert_eq!(
            assigned("up down", "A_UP A_DOWN B_UP B_DOWN"),
            ["A_UP|B_UP?", "A_DOWN|B_DOWN?"]
        );
        assert_eq!(assigned("buzz", "buzzer_sound"), ["buzzer_sound?"]);
        assert_eq!(assigned("door open", "EV_DOOR_OPEN"), ["EV_DOOR_OPEN?", "EV_DOOR_OPEN?"]);
    }
}
