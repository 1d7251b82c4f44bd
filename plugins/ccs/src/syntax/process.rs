use mutrig_input::Result;
use mutrig_sdk::Span;
use mutrig_sdk::views::ccs::{Data, Form, Prefix, Process};

use super::lexer::Kind;
use super::{Parser, error};

impl Parser<'_> {
    pub(super) fn process(&mut self) -> Result<usize> {
        let first = self.peek(0).span;
        let mut parts = vec![self.sequence()?];
        let (joint, other, form): (_, _, fn(_) -> _) = match self.text(0) {
            "++" => ("++", "||", Form::Choice),
            "||" => ("||", "++", Form::Parallel),
            single @ ("+" | "|") => return Err(self.expected(&format!("`{single}{single}`"))),
            _ => return Ok(parts[0]),
        };
        while self.eat(joint) {
            parts.push(self.sequence()?);
        }
        // Books and tools disagree on which binds tighter.
        if self.text(0) == other {
            let error = error(self.source, self.peek(0).span, "`++` and `||` stand side by side");
            return Err(error.help("add brackets to say which comes first"));
        }
        Ok(self.add_process(first, form(parts)))
    }

    /// Any number of prefixes, and the process after them.
    fn sequence(&mut self) -> Result<usize> {
        let mut prefixes = Vec::new();
        while self.at_prefix() {
            prefixes.push(self.prefix()?);
        }
        let last = self.nested(Self::scoped)?;
        Ok(prefixes.into_iter().rfold(last, |then, prefix| {
            self.add_process(prefix.span, Form::Prefix { prefix, then })
        }))
    }

    /// Only the colon tells an input from a call.
    fn at_prefix(&self) -> bool {
        if self.peek(0).kind != Kind::Word || self.text(0) == "if" {
            return self.text(0) == "~";
        }
        let mut depth = 0;
        let after = (1..).find(|&ahead| {
            let outside = depth == 0 && (ahead > 1 || self.text(ahead) != "(");
            depth += i32::from(self.text(ahead) == "(") - i32::from(self.text(ahead) == ")");
            outside || self.peek(ahead).kind == Kind::End
        });
        after.is_some_and(|after| self.text(after) == ":")
    }

    fn prefix(&mut self) -> Result<Prefix> {
        let (first, output) = (self.peek(0).span, self.eat("~"));
        let action = self.name("the name of an action")?;
        let data = match (output, self.text(0)) {
            (true, _) => Data::Output(self.arguments()?),
            (false, "(") => Data::Input(self.names("(", ")").map_err(|wrong| {
                wrong.help(
                    "an input lists the variables that it binds, and an output begins with `~`",
                )
            })?),
            (false, _) => Data::Input(Vec::new()),
        };
        let span = self.since(first);
        let colon = self.expect(":").map_err(|wrong| wrong.help("end a process with `:STOP`"))?;
        Ok(Prefix { span, colon, action, data })
    }

    fn arguments(&mut self) -> Result<Vec<usize>> {
        if self.text(0) == "(" { self.list("(", ")", Self::expression) } else { Ok(Vec::new()) }
    }

    /// A process with its restrictions and relabellings.
    fn scoped(&mut self) -> Result<usize> {
        let first = self.peek(0).span;
        let mut process = self.primary()?;
        loop {
            let form = if self.eat("\\") {
                Form::Restrict { process, actions: self.names("{", "}")? }
            } else if self.text(0) == "[" {
                Form::Relabel { process, pairs: self.list("[", "]", Self::pair)? }
            } else {
                return Ok(process);
            };
            self.descend()?;
            process = self.add_process(first, form);
        }
    }

    fn pair(&mut self) -> Result<[Span; 2]> {
        let new = self.name("the new name of an action")?;
        self.expect("/").map_err(|wrong| {
            wrong.help("relabel with `P[new/old]`, and restrict with `P \\ {a}`")
        })?;
        Ok([new, self.name("the old name of an action")?])
    }

    fn primary(&mut self) -> Result<usize> {
        let first = self.peek(0).span;
        let form = if self.eat("(") {
            let inner = self.process()?;
            return self.close(first).map(|()| inner);
        } else if self.eat("STOP") || self.eat("stop") {
            Form::Stop
        } else if self.eat("if") {
            let open = self.expect("(")?;
            let condition = self.expression()?;
            self.close(open)?;
            Form::If { condition, then: self.sequence()?, otherwise: self.sequence()? }
        } else if self.text(0) == "define" {
            return Err(self.expected("a process").help("a `)` may be missing above"));
        } else {
            Form::Call { name: self.name("a process")?, arguments: self.arguments()? }
        };
        Ok(self.add_process(first, form))
    }

    fn add_process(&mut self, first: Span, form: Form) -> usize {
        self.ccs.processes.push(Process { span: self.since(first), form });
        self.ccs.processes.len() - 1
    }
}
