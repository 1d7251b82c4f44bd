//! The operations that choose which transitions fire.

use mutrig_input::Result;
use mutrig_sdk::views::chart::{Dialect, EventId, Kind, RegionId, StateId, Trigger};
use mutrig_vdm::vdmpp::{Class, Parameters, block, branches, conjunction};

use super::Writer;
use crate::behaviour::{Arrow, Test};
use crate::hierarchy::Hierarchy;
use crate::listing::Part;

impl<'a> Writer<'a> {
    pub fn parameters(&mut self, event: EventId) -> Parameters {
        self.class.parameters(Part::Event(event).rule(self.chart))
    }

    pub fn write_events(&mut self, operations: &[String]) -> Result<()> {
        let settled = Vec::from_iter(self.settle.iter().map(|it| format!("{it}()")));
        for (event, operation) in operations.iter().enumerate() {
            let arrows = self.candidates(Trigger::Event(event));
            let parameters = self.parameters(event);
            let (access, then) = if self.chart.events[event].signal {
                ("private", &[][..])
            } else {
                ("public", &settled[..])
            };
            self.dispatch(access, operation, &arrows, &parameters, then)?;
        }
        for arrow in self.candidates(Trigger::Optional) {
            let target = &self.chart.states[arrow.target.unwrap_or(arrow.source)].name;
            let operation = self.class.member(&format!("on_to_{target}"));
            self.dispatch("public", &operation, &[arrow], &Parameters::default(), &settled)?;
        }
        self.settle.clone().map_or(Ok(()), |settle| self.write_settle(&settle, operations))
    }

    fn write_settle(&mut self, settle: &str, operations: &[String]) -> Result<()> {
        let [step, signal, fired] = ["step", "signal", "fired"].map(|it| self.class.member(it));
        let none = Parameters::default();
        self.dispatch("private", &step, &self.candidates(Trigger::Eventless), &none, &[])?;
        let mut answers = Vec::new();
        for (id, event) in self.chart.events.iter().enumerate().filter(|it| it.1.signal) {
            let arguments = Vec::from_iter(
                (1..=self.parameters(id).count()).map(|it| format!("{signal}.#2({it})")),
            );
            let call = format!("{fired} := {}({})", operations[id], arguments.join(", "));
            answers.push((Class::is_signal(&signal, &event.name), vec![call]));
        }
        let mut round = vec![format!("{fired} := {step}()")];
        if !answers.is_empty() {
            let queue = self.class.signals();
            let answer = vec![
                format!("{queue} := tl {queue}"),
                branches(answers, Vec::new()),
                format!("{fired} := true"),
            ];
            let answer = format!("let {signal} = hd {queue} in\n{}", block(answer));
            round.push(branches(
                vec![(format!("not {fired} and {queue} <> []"), vec![answer])],
                Vec::new(),
            ));
        }
        let body = vec![
            format!("dcl {fired} : bool := true"),
            format!("while {fired} do\n{}", block(round)),
        ];
        self.class.add_operation("private", settle, &none, "()", &block(body));
        Ok(())
    }

    /// The transitions that wait for the trigger, inner ones first.
    pub fn candidates(&self, trigger: Trigger) -> Vec<&'a Arrow> {
        self.chart.regions_of(None).flat_map(|region| self.candidates_in(region, trigger)).collect()
    }

    fn candidates_in(&self, region: RegionId, trigger: Trigger) -> Vec<&'a Arrow> {
        let of_state = |state: StateId| {
            let inner = self.machine.nodes[state]
                .regions
                .iter()
                .flat_map(|&it| self.candidates_in(it, trigger));
            Vec::from_iter(inner.chain(self.arrows(state, trigger)))
        };
        self.chart.states_of(region).filter(|&it| self.can_rest(it)).flat_map(of_state).collect()
    }

    pub fn can_rest(&self, state: StateId) -> bool {
        let (kind, arrows) = (self.chart.states[state].kind, &self.machine.nodes[state].arrows);
        kind.is_proper()
            || kind == Kind::Initial && arrows.iter().any(|it| it.trigger != Trigger::Eventless)
    }

    pub fn arrows(&self, state: StateId, trigger: Trigger) -> Vec<&'a Arrow> {
        let mut arrows = Vec::from_iter(
            self.machine.nodes[state].arrows.iter().filter(|it| it.trigger == trigger),
        );
        arrows.sort_by_key(|arrow| (arrow.guard == Test::Else, arrow.id));
        arrows
    }

    fn dispatch(
        &mut self,
        access: &str,
        operation: &str,
        arrows: &[&Arrow],
        parameters: &Parameters,
        then: &[String],
    ) -> Result<()> {
        let fired = [then, &["return true".into()]].concat();
        let ignored = vec!["return false".into()];
        let together = arrows
            .iter()
            .any(|one| arrows.iter().any(|it| self.chart.are_orthogonal(one.source, it.source)));
        let body = if together {
            let (chosen, mut statements) = self.choose_together(arrows, parameters)?;
            statements.push(branches(vec![(format!("{chosen} <> {{}}"), fired)], ignored));
            block(statements)
        } else {
            let choice = |arrow: &&Arrow| {
                (
                    self.enabled(arrow, parameters),
                    [self.phases(arrow, parameters).concat(), fired.clone()].concat(),
                )
            };
            branches(arrows.iter().map(choice).collect(), ignored)
        };
        self.class.add_operation(access, operation, parameters, "bool", &body);
        Ok(())
    }

    /// Judges all guards first, and keeps the numbers of the transitions that fire in a set.
    fn choose_together(
        &mut self,
        arrows: &[&Arrow],
        parameters: &Parameters,
    ) -> Result<(String, Vec<String>)> {
        let (chosen, ordered) = (self.class.member("chosen"), self.chart.dialect == Dialect::Scxml);
        let (mut choices, mut rounds) =
            (vec![format!("dcl {chosen} : set of nat := {{}}")], [const { Vec::new() }; 3]);
        for (number, arrow) in arrows.iter().enumerate() {
            let mut rivals = Vec::new();
            for (other, earlier) in arrows[..number].iter().enumerate() {
                if self.excludes(earlier, arrow)? {
                    rivals.push(other.to_string());
                }
            }
            let free = (!rivals.is_empty())
                .then(|| format!("{chosen} inter {{{}}} = {{}}", rivals.join(", ")));
            let condition = conjunction(free.into_iter().chain([self.enabled(arrow, parameters)]));
            choices.push(branches(
                vec![(condition, vec![format!("{chosen} := {chosen} union {{{number}}}")])],
                Vec::new(),
            ));

            let picked = format!("{number} in set {chosen}");
            let phases = self.phases(arrow, parameters);
            // SCXML runs all exits, then all effects, and then all entries.
            if ordered {
                rounds
                    .iter_mut()
                    .zip(phases)
                    .for_each(|(round, phase)| round.push((picked.clone(), phase)));
            } else {
                rounds[1].push((conjunction([picked, self.is_in(arrow.source)]), phases.concat()));
            }
        }
        rounds[0].reverse();
        let fired = rounds.into_iter().flatten().filter(|it| !it.1.is_empty());
        choices.extend(fired.map(|it| branches(vec![it], Vec::new())));
        Ok((chosen, choices))
    }

    fn excludes(&self, earlier: &Arrow, later: &Arrow) -> Result<bool> {
        let (chart, conflict) = (self.chart, earlier.conflicts(later, self.chart));
        let around = || chart.ancestors(earlier.source).skip(1);
        let mut parallel = around().filter(|&it| self.machine.nodes[it].regions.len() > 1);
        if !conflict && parallel.any(|it| chart.is_within(it, later.source)) {
            let message = "VDM++ cannot be written where a parallel state and a state inside it \
                           take one event, and one of the two transitions has no target";
            return Err(self.machine.position.error(message));
        }
        Ok(conflict || !self.chart.are_orthogonal(earlier.source, later.source))
    }

    fn enabled(&mut self, arrow: &Arrow, parameters: &Parameters) -> String {
        let waits = arrow.trigger == Trigger::Eventless && self.machine.waits_for_regions(arrow);
        let finished = if waits { self.finished(arrow.source) } else { Vec::new() };
        conjunction(
            [self.is_in(arrow.source)]
                .into_iter()
                .chain(finished)
                .chain(self.guard(arrow, parameters)),
        )
    }

    pub fn guard(&mut self, arrow: &Arrow, parameters: &Parameters) -> Option<String> {
        if let Test::Rule(rule) = arrow.guard { self.class.guard(rule, parameters) } else { None }
    }

    /// One condition for each of the state's regions.
    pub fn finished(&self, state: StateId) -> Vec<String> {
        let regions = &self.machine.nodes[state].regions;
        let parallel = self.chart.dialect == Dialect::Scxml && regions.len() > 1;
        let end = |it: StateId| match self.finished(it) {
            _ if self.chart.states[it].kind == Kind::Final => Some(self.is_in(it)),
            inner if parallel && !inner.is_empty() => {
                Some(conjunction([self.is_in(it)].into_iter().chain(inner)))
            }
            _ => None,
        };
        let region = |&region: &RegionId| {
            let idle = format!("{} = {}", self.regions[region].variable, self.none());
            format!(
                "({})",
                Vec::from_iter(self.chart.states_of(region).filter_map(end).chain([idle]))
                    .join(" or ")
            )
        };
        regions.iter().map(region).collect()
    }
}
