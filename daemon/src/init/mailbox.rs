//! A variable that the firmware polls for events.

use mutrig_debug::survey::{Holds, Reader, Slot, Survey};
use mutrig_target::pieces;

use super::arguments::{pair, values};
use super::draft::{quoted, table};
use super::events::EVENT;
use super::likeness::{Choice, likeness, mentions};
use super::needs::Action;

/// A flag that says that an event is waiting.
const WAITING: [&str; 9] =
    ["full", "ready", "valid", "pending", "flag", "available", "new", "has", "fresh"];

const FILLERS: [&str; 6] = ["is", "g", "s", "b", "rx", "data"];
/// A struct with more members beside the event holds more than an event.
const MAX_MEMBERS: usize = 4;

pub struct Mailbox<'a> {
    pub slot: &'a Slot,
    /// What must be set for the firmware to look at it.
    pub flags: Vec<&'a Slot>,
    readers: Vec<Reader>,
    survey: &'a Survey,
}

impl<'a> Mailbox<'a> {
    pub fn new(slot: &'a Slot, survey: &'a Survey) -> Self {
        let own = main_readers(slot, survey);
        let guards = |flag: &Reader, it: &Reader| {
            flag.function == it.function && flag.line <= it.line
                || survey.ancestors(it.function).contains(&flag.function)
                || survey.functions[flag.function].callers.contains(&it.function)
        };
        // `event_ready` is one, and `buffer_full` is not.
        let kin = pieces(&slot.expression());
        let fits = |piece: &String| {
            kin.contains(piece) || [&WAITING[..], &EVENT, &FILLERS].concat().contains(&&**piece)
        };
        let is_flag = |it: &&Slot| {
            *it != slot
                && !matches!(it.holds, Holds::Enumerator(_))
                && (it.variable == slot.variable || it.members.is_empty())
                && mentions(it.name(), &WAITING)
                && pieces(it.name()).iter().all(fits)
        };
        let with_readers = survey.slots.iter().filter(is_flag).filter_map(|flag| {
            let mut readers = main_readers(flag, survey);
            let is_kin = flag.variable == slot.variable
                || mentions(flag.name(), &EVENT)
                || readers.iter().any(|flag| own.iter().any(|it| it.function == flag.function));
            readers.retain(|flag| own.iter().any(|it| guards(flag, it)));
            (is_kin && !readers.is_empty()).then_some((flag, readers))
        });
        let (flags, readers): (Vec<_>, Vec<_>) = with_readers.unzip();
        Self { slot, flags, readers: readers.into_iter().next().unwrap_or(own), survey }
    }

    /// The firmware passes its struct around, so that may be any object.
    fn is_indirect(&self) -> bool {
        self.readers.iter().any(|it| it.is_indirect)
    }

    pub fn locations(&self) -> Choice<String> {
        let locations = Choice::only(self.readers.iter().map(|it| it.location.clone()).collect());
        if self.is_indirect() { locations.into_open() } else { locations }
    }

    /// The binding of an action, whose slots are added to those that are `written`.
    pub fn post(
        &self,
        action: &Action,
        constant: &str,
        written: &mut Vec<&'a Slot>,
    ) -> Choice<String> {
        // The data lies beside the event, or in a variable that is named after it.
        let own = self.slot;
        let kin = pieces(own.name());
        let kin = Vec::from_iter(kin.iter().map(String::as_str));
        let is_beside = |it: &&Slot| match own.members.is_empty() {
            true => mentions(&it.variable, &kin),
            false => it.variable == own.variable,
        };
        let spare = self.survey.slots.iter().filter(|it| *it != own && !self.flags.contains(it));
        let beside = Vec::from_iter(spare.clone().filter(is_beside));
        let is_alike =
            |it: &&Slot| action.parameters.iter().any(|name| likeness(name, it.name()).is_some());
        let paired = match pair(action, &beside) {
            Choice::Open(none) if none.is_empty() => {
                pair(action, &Vec::from_iter(spare.filter(is_alike))).into_open()
            }
            paired
                if (beside.len() > MAX_MEMBERS || self.is_indirect())
                    && !action.parameters.is_empty() =>
            {
                paired.into_open()
            }
            paired => paired,
        };
        written.extend(paired.settled().into_iter().flatten());
        paired.map(|paired| {
            let event = [(own.expression(), quoted(constant))];
            let flag = self.flags.first().map(|it| (it.expression(), "true".into()));
            let data = values(action, paired).into_iter().map(|(slot, it)| (slot.expression(), it));
            table([("set", table(event.into_iter().chain(flag).chain(data)))])
        })
    }
}

/// Whether the firmware reads it, and not only as the copy that a dispatcher keeps of its event.
pub fn is_polled(slot: &Slot, survey: &Survey) -> bool {
    let takes_event = |function: usize| {
        let mut slots = survey.functions[function].parameters.iter().flat_map(|it| &it.slots);
        matches!(slot.holds, Holds::Enumerator(_))
            && slots.any(|it| it.holds == slot.holds && it.members.is_empty())
    };
    let is_handler = |it: &Reader| {
        survey.ancestors(it.function).into_iter().chain([it.function]).any(takes_event)
    };
    !survey.readers(slot).iter().all(is_handler)
}

/// If `main` leads to some, the others are interrupt handlers that post events.
fn main_readers(slot: &Slot, survey: &Survey) -> Vec<Reader> {
    let mut readers = survey.readers(slot);
    let is_main = |&function: &usize| survey.functions[function].name == "main";
    let is_under_main =
        |it: &Reader| is_main(&it.function) || survey.ancestors(it.function).iter().any(is_main);
    if readers.iter().any(is_under_main) {
        readers.retain(is_under_main);
    }
    readers
}
