use std::cmp::Reverse;

use mutrig_draw::escaped;
use mutrig_input::Result;
use mutrig_sdk::views::chart::{Chart, Kind, StateId, Statement, Transition};
use mutrig_vdm::syntax::{Node, Op};

use super::script::{Script, inexpressible, parse};

struct Writer<'a> {
    chart: &'a Chart,
    script: Script,
    lines: Vec<String>,
    depth: usize,
}

pub fn lines(chart: &Chart) -> Result<Vec<String>> {
    let mut writer = Writer { chart, script: Script::new(chart, "")?, lines: Vec::new(), depth: 0 };
    // The root has an attribute in place of `<initial>`.
    let start = chart.transitions.iter().find(|it| {
        let source = &chart.states[it.source];
        (source.kind, source.region) == (Kind::Initial, 0)
    });
    let attributes = [
        ("xmlns", Some("http://www.w3.org/2005/07/scxml".into())),
        ("version", Some("1.0".into())),
        ("datamodel", Some("ecmascript".into())),
        ("initial", start.and_then(|it| it.target).map(|it| writer.id(it))),
    ];
    writer.element("scxml", &attributes, |writer| {
        writer.part("datamodel", |writer| {
            let mut variables = writer.script.variables.clone().into_iter();
            variables.try_for_each(|(id, value)| {
                writer.leaf("data", &[("id", Some(id)), ("expr", Some(value))])
            })
        })?;
        for code in
            start.iter().flat_map(|it| &chart.states[it.source].entry).filter_map(Statement::code)
        {
            let script = parse(code)?.map(|node| writer.script.statement(&node)).transpose()?;
            writer.lines.extend(script.map(|it| format!("  <script>{}</script>", escaped(&it))));
        }
        let mut states = chart.states_of(0).filter(|&it| chart.states[it].kind != Kind::Initial);
        states.try_for_each(|state| writer.state(state))
    })?;
    Ok(writer.lines)
}

type Attributes<'a> = &'a [(&'a str, Option<String>)];

impl Writer<'_> {
    fn element(
        &mut self,
        tag: &str,
        attributes: Attributes,
        inside: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let attributes = attributes
            .iter()
            .filter_map(|(key, it)| Some(format!(" {key}=\"{}\"", escaped(it.as_ref()?))));
        let (indent, first) = ("  ".repeat(self.depth), self.lines.len());
        self.lines.push(format!("{indent}<{tag}{}", String::from_iter(attributes)));
        self.depth += 1;
        inside(self)?;
        self.depth -= 1;
        let empty = self.lines.len() == first + 1;
        self.lines[first] += if empty { "/>" } else { ">" };
        self.lines.extend((!empty).then(|| format!("{indent}</{tag}>")));
        Ok(())
    }

    fn leaf(&mut self, tag: &str, attributes: Attributes) -> Result<()> {
        self.element(tag, attributes, |_| Ok(()))
    }

    /// An element that is left out if there is nothing in it.
    fn part(&mut self, tag: &str, inside: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.element(tag, &[], inside)?;
        self.lines.pop_if(|line| line.trim() == format!("<{tag}/>"));
        Ok(())
    }

    fn id(&self, state: StateId) -> String {
        match self.chart.states[state].name.as_str() {
            "" => format!("unnamed_{state}"),
            name => name.into(),
        }
    }

    fn state(&mut self, id: StateId) -> Result<()> {
        let (chart, state) = (self.chart, &self.chart.states[id]);
        let parallel = chart.regions_of(Some(id)).count() > 1;
        let (tag, depth) = match state.kind {
            Kind::Plain | Kind::Choice => (if parallel { "parallel" } else { "state" }, None),
            Kind::Initial => ("initial", None),
            Kind::Final => ("final", None),
            Kind::History => ("history", None),
            Kind::DeepHistory => ("history", Some("deep".into())),
        };
        let name = (state.kind != Kind::Initial).then(|| self.id(id));
        self.element(tag, &[("id", name), ("type", depth)], |writer| {
            writer.part("onentry", |writer| writer.statements(&state.entry))?;
            writer.part("onexit", |writer| writer.statements(&state.exit))?;
            // `a` also takes `a.b`, so that must come first.
            let mut transitions =
                Vec::from_iter(chart.transitions.iter().filter(|it| it.source == id));
            let dots = |event: usize| chart.events[event].name.matches('.').count();
            transitions.sort_by_key(|it| Reverse(it.trigger.event().map(dots)));
            transitions.into_iter().try_for_each(|it| writer.transition(it))?;
            let inside = chart.regions_of(Some(id)).flat_map(|region| chart.states_of(region));
            let mut inside =
                inside.filter(|&it| !parallel || chart.states[it].kind != Kind::Initial);
            inside.try_for_each(|state| writer.state(state))
        })
    }

    fn transition(&mut self, it: &Transition) -> Result<()> {
        let attributes = [
            ("event", it.trigger.event().map(|event| self.chart.events[event].name.clone())),
            ("cond", it.guard.code().map(|code| self.script.guard(code)).transpose()?),
            ("target", it.target.map(|target| self.id(target))),
            ("type", it.local.then(|| "internal".into())),
        ];
        self.element("transition", &attributes, |writer| writer.statements(&it.effect))
    }

    fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        statements.iter().try_for_each(|statement| match statement {
            Statement::Emit(name) => self.emission(name, &[]),
            Statement::Code(code) => parse(code)?.iter().try_for_each(|node| self.statement(node)),
        })
    }

    fn statement(&mut self, node: &Node) -> Result<()> {
        let value = |index: usize| self.script.expression(&node.parts[index]).map(Some);
        match &node.op {
            Op::Skip => Ok(()),
            Op::Block => node.parts.iter().try_for_each(|part| self.statement(part)),
            Op::Assign => self.leaf("assign", &[("location", value(0)?), ("expr", value(1)?)]),
            Op::Emit(output, _) => self.emission(&output.0, &node.parts),
            Op::If => self.element("if", &[("cond", value(0)?)], |writer| {
                writer.statement(&node.parts[1])?;
                node.parts[2..]
                    .iter()
                    .try_for_each(|it| writer.leaf("else", &[]).and_then(|()| writer.statement(it)))
            }),
            _ => inexpressible(node),
        }
    }

    fn emission(&mut self, name: &str, arguments: &[Node]) -> Result<()> {
        let event = ("event", Some(name.into()));
        if self.chart.events.iter().any(|it| it.signal && it.name == name) {
            return self.leaf("raise", &[event]);
        }
        self.element("send", &[event, ("target", Some("#_parent".into()))], |writer| {
            arguments.iter().zip(1..).try_for_each(|(argument, number)| {
                let value = writer.script.expression(argument)?;
                writer
                    .leaf("param", &[("name", Some(format!("arg{number}"))), ("expr", Some(value))])
            })
        })
    }
}
