//! Places and transitions.

use mutrig_input::Result;

use super::tapaal::is_component;
use super::{Element, Reader};

/// The level of a stochastic net's timed transitions, which yield to every immediate one.
const TIMED: i64 = i64::MIN;

/// Delays that can take any length, and so rule out no order of firing.
const UNBOUNDED_DELAYS: &[&str] = &["EXPONENTIAL", "NORMAL", "LOGNORMAL", "GAMMA"];

impl<'a> Reader<'a> {
    pub(super) fn place(&mut self, element: Element<'a>, in_subprocess: bool) -> Result<()> {
        let id = &self.id(element, "id")?;
        // WoPeD repeats the places around a subprocess within it.
        if (in_subprocess || self.tapaal.shared.contains(&**id)) && self.draft.place(id).is_some() {
            return Ok(());
        }
        self.refuse_in_place(element)?;
        // Tools older than the standard may save the current marking alone.
        let initial = self.only_value(element, "initialMarking")?;
        let tokens = initial.or(element.values("marking").next()).map(|it| self.tokens(it));
        let capacity = self.only_value(element, "capacity")?.map(|(it, at)| self.count(&it, at));
        let index = self.draft.add_place(id, element.span())?;
        let label = self.label(element);
        let place = &mut self.draft.net.places[index as usize];
        place.name = label.unwrap_or_default();
        place.tokens = tokens.unwrap_or(Ok(0))?;
        place.capacity = capacity.transpose()?.filter(|&capacity| capacity > 0);
        Ok(())
    }

    pub(super) fn transition(&mut self, element: Element<'a>) -> Result<()> {
        self.refuse_in_transition(element)?;
        let id = &self.id(element, "id")?;
        if self.tapaal.shared.contains(&**id) && self.draft.transition(id).is_some() {
            return Ok(());
        }
        let index = self.draft.add_transition(id, element.span())?;
        let label = element.first_value("label").or(self.label(element));
        if self.is_silent(element, label.is_some()) {
            self.draft.silent.push(index);
        }
        self.draft.net.transitions[index as usize].name = label.unwrap_or_default();
        let level = self.level(element)?;
        self.draft.priorities.levels.entry(level).or_default().push(index);
        self.yielding
            .extend(element.tool_data().filter(|it| it.is("yieldsTo")).map(|it| (index, it)));
        Ok(())
    }

    fn label(&self, node: Element<'a>) -> Option<String> {
        self.tapaal.name(node, node.attribute("id")?).or(node.first_value("name"))
    }

    fn is_silent(&self, transition: Element, labelled: bool) -> bool {
        let marks = |tool: Element| match tool.attribute("activity") {
            Some(activity) => activity.ends_with("$invisible$"),
            None => {
                tool.attribute("tool") == Some("ProM")
                    && tool.child("logevent").is_none()
                    && (self.logs_events || !labelled)
            }
        };
        self.yasper && !labelled
            || transition.all("toolspecific").any(marks)
            || transition.flag("invisible")
            || property(transition, "invisible").is_some_and(|it| it.eq_ignore_ascii_case("true"))
    }

    fn level(&self, element: Element<'a>) -> Result<i64> {
        // TAPAAL saves the settings of PIPE, from which it descends, and gives them no meaning.
        if element.parent().is_some_and(is_component) {
            return Ok(0);
        }
        match property(element, "distributionType").as_deref() {
            None | Some("IMMEDIATE" | "UNDEFINED") => {}
            Some(delay) if UNBOUNDED_DELAYS.contains(&delay) => return Ok(TIMED),
            Some(delay) => {
                return Err(self.draft.unsupported(element.span(), &format!("{delay} delays")));
            }
        }
        match self.only_value(element, "timed")? {
            Some((timed, _)) if timed.eq_ignore_ascii_case("true") => return Ok(TIMED),
            Some((timed, at)) if !timed.eq_ignore_ascii_case("false") => {
                let message = format!("expected `true` or `false`, but found `{timed}`");
                return Err(self.draft.error(at, message));
            }
            _ => {}
        }
        let of_prom = property(element, "priority").map(|level| (level, element.span()));
        let Some((level, at)) = self.only_value(element, "priority")?.or(of_prom) else {
            // PIPE, which alone writes <timed>, counts from 1.
            return Ok(element.child("timed").is_some().into());
        };
        level.parse::<i32>().map(i64::from).map_err(|_| {
            self.draft
                .error(at, format!("expected a priority as a whole number, but found `{level}`"))
        })
    }
}

/// A setting of ProM's stochastic nets.
fn property(transition: Element, key: &str) -> Option<String> {
    let mut properties = transition.tool_data().filter(|it| it.is("property"));
    properties.find(|it| it.attribute("key") == Some(key)).map(Element::value)
}
