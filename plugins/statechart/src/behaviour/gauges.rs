//! The names by which code and campaigns ask which states are active.

use std::collections::BTreeMap;

use mutrig_sdk::views::chart::{Chart, Dialect, Kind, RegionId, StateId};
use mutrig_sdk::{Signature, Snippet};
use mutrig_vdm::{Data, Program, Type};
use regex::Captures;

use super::configuration::Configuration;
use crate::hierarchy::Hierarchy;
use crate::names::distinct;

/// What a region shows while the state around it is not active.
const INACTIVE: &str = "none";

/// They are the language's supplied names, and the observables after the variables.
pub struct Gauges {
    pub all: Vec<(String, Gauge)>,
    /// Each state's name, and last the word for no state.
    words: Vec<Data>,
    /// The region of each state that has just one.
    inner: Vec<Option<RegionId>>,
}

pub enum Gauge {
    /// Its innermost active state, or else the one whose regions have gauges of their own.
    Region(RegionId),
    /// Whether any of these states, which have one name, is active.
    States(Vec<StateId>),
}

impl Gauges {
    pub fn new(chart: &Chart) -> Self {
        let mut siblings = BTreeMap::<Option<StateId>, Vec<RegionId>>::new();
        let mut used = vec![false; chart.regions.len()];
        chart.states.iter().for_each(|state| used[state.region] = true);
        for (id, region) in chart.regions.iter().enumerate().filter(|it| used[it.0]) {
            siblings.entry(region.parent).or_default().push(id);
        }
        let (mut all, mut inner) = (Vec::new(), vec![None; chart.states.len()]);
        for (parent, regions) in siblings {
            match (parent, &regions[..]) {
                (Some(parent), &[only]) => inner[parent] = Some(only),
                (None, &[only]) => all.push(("state".into(), Gauge::Region(only))),
                _ => all.extend(regions.iter().zip(1..).map(|(&id, number)| {
                    let name = match (chart.regions[id].name.as_str(), parent) {
                        ("", Some(parent)) => {
                            format!("state_{}_{number}", chart.states[parent].name)
                        }
                        ("", None) => format!("state_{number}"),
                        (name, _) => format!("state_{name}"),
                    };
                    (name, Gauge::Region(id))
                })),
            }
        }
        let mut named = BTreeMap::<&str, Vec<StateId>>::new();
        for (id, state) in chart.states.iter().enumerate() {
            if state.kind.is_proper() && !state.name.is_empty() {
                named.entry(&state.name).or_default().push(id);
            }
        }
        all.extend(named.into_iter().map(|(name, states)| (name.into(), Gauge::States(states))));
        let names = distinct(all.iter().map(|it| it.0.clone()));
        let all = names.into_iter().zip(all).map(|(name, (_, gauge))| (name, gauge)).collect();
        let words = chart.states.iter().map(|state| match (state.name.as_str(), state.kind) {
            ("", Kind::Plain | Kind::Final) => "unnamed",
            ("", _) => "Start",
            (name, _) => name,
        });
        Self { all, words: words.chain([INACTIVE]).map(Data::quote).collect(), inner }
    }

    /// Each state's name, and last the word for no state.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(word)
    }

    pub fn supplied(&self) -> Vec<(String, Type)> {
        let words = Type::quotes(self.words());
        let kind = |gauge: &Gauge| match gauge {
            Gauge::Region(_) => words.clone(),
            Gauge::States(_) => Type::Bool,
        };
        self.all.iter().map(|(name, gauge)| (name.clone(), kind(gauge))).collect()
    }

    /// The observables and the words.
    pub fn signature(&self, chart: &Chart, program: &Program) -> Signature {
        let variables = program.variables().iter().map(|it| it.name.clone());
        let blind = chart.dialect == Dialect::Mealy
            && chart.transitions.iter().any(|it| !it.effect.is_empty());
        let gauges = self.all.iter().zip(program.variables().len() as u32..);
        let hidden = gauges.filter(|((_, gauge), _)| blind || matches!(gauge, Gauge::States(_)));
        let shown = self.words.iter().zip(&chart.states).filter(|it| it.1.kind != Kind::Choice);
        let mut words =
            Vec::from_iter(shown.map(|it| word(it.0).to_owned()).chain(program.words()));
        words.sort();
        words.dedup();
        Signature {
            observables: distinct(variables.chain(self.all.iter().map(|it| it.0.clone()))),
            hidden: hidden.map(|it| it.1).collect(),
            words,
            ..Signature::default()
        }
    }

    pub fn read(&self, chart: &Chart, gauge: usize, at: &Configuration<impl AsRef<[u8]>>) -> Data {
        match &self.all[gauge].1 {
            Gauge::States(states) => Data::Bool(states.iter().any(|&state| at.is_in(chart, state))),
            &Gauge::Region(region) => {
                let inwards =
                    std::iter::successors(at.active(region), |&it| at.active(self.inner[it]?));
                self.words[inwards.last().unwrap_or(chart.states.len())].clone()
            }
        }
    }

    /// What a state's gauge reads, if that follows from what the regions' gauges are known to.
    pub fn infer(
        &self,
        chart: &Chart,
        gauge: usize,
        known: impl Fn(usize) -> Option<Data>,
    ) -> Option<Data> {
        let Gauge::States(states) = &self.all[gauge].1 else { return None };
        let &[state] = &states[..] else { return None };
        let of = |state| {
            let shows = |region| self.regions().find(|it| it.1 == region).map(|it| it.0);
            chart.regions_around(state).find_map(shows)
        };
        let shown = known(of(state)?)?;
        let candidates =
            (0..chart.states.len()).filter(|&it| self.words[it] == shown && of(it) == of(state));
        let mut answers = candidates.map(|it| chart.is_within(it, state));
        let first = answers.next().unwrap_or(false);
        answers.all(|answer| answer == first).then_some(Data::Bool(first))
    }

    /// The gauges of regions, each with its region.
    fn regions(&self) -> impl Iterator<Item = (usize, RegionId)> {
        self.all.iter().enumerate().map_while(|(index, (_, gauge))| match gauge {
            &Gauge::Region(region) => Some((index, region)),
            Gauge::States(_) => None,
        })
    }

    /// Lets a fault say `state = Idle` and, as it would of a place, `Idle >= 1`.
    pub fn respell(&self, fault: &Snippet, program: &Program) -> Snippet {
        const NAME: &str = r#"\w+|"[^"]*""#;
        let gauge = |name: &str| {
            let name = name.trim_matches('"');
            let hidden = program.variables().iter().any(|it| it.name == name);
            self.all.iter().find(|it| it.0 == name && !hidden).map(|it| &it.1)
        };
        let respelt = |it: &Captures| match (gauge(&it[1]), &it[2], &it[3]) {
            (Some(Gauge::Region(_)), "=" | "==" | "<>" | "!=", name)
                if matches!(gauge(name), Some(Gauge::States(_))) =>
            {
                format!("{} {} <{name}>", &it[1], &it[2])
            }
            (Some(Gauge::States(_)), ">=" | "=" | "==", "1")
            | (Some(Gauge::States(_)), ">" | "<>" | "!=", "0") => it[1].into(),
            (Some(Gauge::States(_)), "=" | "==", "0") => format!("(not {})", &it[1]),
            _ => it[0].into(),
        };
        let text =
            pattern!(r"({NAME})\s*(>=|<>|!=|==|=|>)\s*({NAME})").replace_all(&fault.text, respelt);
        Snippet { text: text.into(), at: fault.at.clone() }
    }

    /// Such as `state = Idle`.
    pub fn describe(&self, chart: &Chart, at: &Configuration<&[u8]>) -> Vec<String> {
        let active = self.regions().filter(|it| at.active(it.1).is_some());
        active
            .map(|(it, _)| format!("{} = {}", self.all[it].0, word(&self.read(chart, it, at))))
            .collect()
    }
}

fn word(data: &Data) -> &str {
    if let Data::Quote(quote) = data { quote.name() } else { "" }
}
