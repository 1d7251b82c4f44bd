//! Expressions and statements.

use super::layout::{below, block, branches, cases};
use super::{Class, Kind};
use crate::Type;
use crate::syntax::{Binary, Binder, Level, Node, Op, Symbol};

/// How tightly an expression holds together, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    Open,
    Or,
    And,
    Not,
    Relation,
    Chain(Level),
    Closed,
}

fn rank(node: &Node) -> Rank {
    match &node.op {
        Op::Implies | Op::Equivalent | Op::If | Op::Let(_) => Rank::Open,
        Op::Bind(Binder::Forall | Binder::Exists | Binder::ExistsOne, _) => Rank::Open,
        Op::Or => Rank::Or,
        Op::And => Rank::And,
        Op::Not => Rank::Not,
        Op::Compare(_) => Rank::Relation,
        Op::Chain(chain) => Rank::Chain(chain[0].level()),
        Op::Unary(_) => Rank::Chain(Level::Values),
        Op::Typed(_) => node.parts.first().map_or(Rank::Open, rank),
        _ => Rank::Closed,
    }
}

impl Class<'_> {
    pub(super) fn conjunct(&mut self, node: &Node) -> String {
        self.operand(node, Rank::Or)
    }

    fn operand(&mut self, node: &Node, of: Rank) -> String {
        let text = self.expression(node);
        if rank(node) > of { text } else { format!("({text})") }
    }

    fn list(&mut self, nodes: &[Node], separator: &str, of: Option<Rank>) -> String {
        let each =
            |node| if let Some(of) = of { self.operand(node, of) } else { self.expression(node) };
        Vec::from_iter(nodes.iter().map(each)).join(separator)
    }

    pub(super) fn expression(&mut self, node: &Node) -> String {
        let (module, parts, own) = (&self.program.module, &node.parts[..], Some(rank(node)));
        let tight = Rank::Chain(Level::Power);
        match &node.op {
            Op::Literal(value) => self.data(value),
            Op::Variable(it) => self.names.of(Kind::Declared, &module.variables[*it as usize].name),
            Op::Constant(it) => self.names.of(Kind::Declared, &module.constants[*it as usize].name),
            Op::Supplied(it) => self.supplied[*it as usize].clone(),
            Op::Local(slot) => self.locals[*slot as usize].clone(),
            Op::Not => format!("not {}", self.operand(&parts[0], tight)),
            Op::And => self.list(parts, " and ", own),
            Op::Or => self.list(parts, " or ", own),
            Op::Implies => self.list(parts, " => ", own),
            Op::Equivalent => self.list(parts, " <=> ", own),
            Op::Compare(relation) => self.list(parts, &format!(" {} ", relation.text()), own),
            Op::Unary(operator) => {
                format!("{} {}", operator.text(), self.operand(&parts[0], tight))
            }
            Op::Chain(chain) => {
                let before = std::iter::once(String::new())
                    .chain(chain.iter().map(|it| format!(" {} ", Binary::text(*it))));
                before
                    .zip(parts)
                    .map(|(before, part)| before + &self.operand(part, rank(node)))
                    .collect()
            }
            Op::Set => format!("{{{}}}", self.list(parts, ", ", None)),
            Op::Range => format!("{{{}}}", self.list(parts, ", ..., ", None)),
            Op::Seq => format!("[{}]", self.list(parts, ", ", None)),
            Op::Map if parts.is_empty() => "{|->}".into(),
            Op::Map => format!(
                "{{{}}}",
                Vec::from_iter(parts.chunks(2).map(|it| self.list(it, " |-> ", None))).join(", ")
            ),
            Op::Make => {
                format!("mk_{}({})", self.ty(node.ty.shape()), self.list(parts, ", ", None))
            }
            Op::Apply | Op::Slice => {
                format!(
                    "{}({})",
                    self.operand(&parts[0], tight),
                    self.list(&parts[1..], ", ..., ", None)
                )
            }
            Op::Field(name, _) => {
                format!("{}.{}", self.operand(&parts[0], tight), self.names.of(Kind::Field, name))
            }
            Op::Call(index) => {
                let name = module.functions[*index as usize].name.as_deref().unwrap_or_default();
                format!("{}({})", self.names.of(Kind::Declared, name), self.list(parts, ", ", None))
            }
            Op::Typed(_) if parts.is_empty() => self.data(&node.ty.default_value()),
            Op::Bind(binder, names) => self.binder(*binder, names, parts),
            Op::If => {
                let [condition, then, otherwise] = [0, 1, 2].map(|it| self.expression(&parts[it]));
                format!("if {condition} then {then} else {otherwise}")
            }
            Op::Cases => self.cases(parts, Self::expression),
            Op::Let(name) => {
                let (definition, body) = self.definition(name, "=", parts, Self::expression);
                format!("let {definition} in {body}")
            }
            _ => self.list(parts, "", None),
        }
    }

    pub(super) fn statement(&mut self, node: &Node) -> String {
        let parts = &node.parts[..];
        match &node.op {
            Op::Assign => self.list(parts, " := ", None),
            Op::Emit(call, _) => {
                let types = Vec::from_iter(parts.iter().map(|it| self.bracketed(&it.ty)));
                self.carried.extend(types);
                let arguments = self.list(parts, ", ", None);
                self.emit(&call.0, &arguments)
            }
            Op::If => {
                let then = (self.expression(&parts[0]), vec![self.statement(&parts[1])]);
                branches(vec![then], parts[2..].iter().map(|it| self.statement(it)).collect())
            }
            Op::Cases => self.cases(parts, Self::statement),
            Op::Let(name) => {
                let (definition, body) = self.definition(name, "=", parts, Self::statement);
                format!("let {definition} in{}", below(&body))
            }
            Op::Declare(name) => {
                let (definition, body) = self.definition(name, ":=", parts, Self::statement);
                block(vec![format!("dcl {definition}"), body])
            }
            Op::While => format!(
                "while {} do{}",
                self.expression(&parts[0]),
                below(&self.statement(&parts[1]))
            ),
            Op::For(name) => {
                let [first, last, step] = [0, 1, 2].map(|it| self.expression(&parts[it]));
                let (name, body) = self.within(name, &parts[3], Self::statement);
                format!("for {name} = {first} to {last} by {step} do{}", below(&body))
            }
            Op::Each(name) => {
                let (all, set) = if is_set(&parts[0]) { ("all ", "set ") } else { ("", "") };
                let collection = self.operand(&parts[0], Rank::Chain(Level::Power));
                let (name, body) = self.within(name, &parts[1], Self::statement);
                format!("for {all}{name} in {set}{collection} do{}", below(&body))
            }
            _ => block(parts.iter().map(|it| self.statement(it)).collect()),
        }
    }

    /// A name in a pattern would match anything, so all but literals get brackets.
    fn cases(&mut self, parts: &[Node], body: Writer<Self>) -> String {
        let mut alternatives = Vec::new();
        for (chosen, patterns) in parts[1..].iter().filter_map(|it| it.parts.split_last()) {
            let pattern = |it: &Node| match it.op {
                Op::Literal(_) => self.expression(it),
                _ => format!("({})", self.expression(it)),
            };
            let patterns = patterns.iter().map(pattern).reduce(|all, next| all + ", " + &next);
            alternatives.push((patterns.unwrap_or("others".into()), body(self, chosen)));
        }
        cases(&self.expression(&parts[0]), alternatives)
    }

    fn definition(
        &mut self,
        name: &str,
        symbol: &str,
        parts: &[Node],
        body: Writer<Self>,
    ) -> (String, String) {
        let typed =
            matches!(parts[0].op, Op::Typed(_)).then(|| format!(" : {}", self.ty(&parts[0].ty)));
        let value = self.operand(&parts[0], Rank::Relation);
        let (name, body) = self.within(name, &parts[1], body);
        (format!("{name}{} {symbol} {value}", typed.unwrap_or_default()), body)
    }

    fn binder(&mut self, binder: Binder, names: &[String], parts: &[Node]) -> String {
        let collections = parts[..names.len()].iter().map(|it| {
            format!(
                "in {} {}",
                if is_set(it) { "set" } else { "seq" },
                self.operand(it, Rank::Relation)
            )
        });
        let binds = Vec::from_iter(collections).into_iter().zip(names);
        let binds = Vec::from_iter(
            binds.map(|(collection, name)| format!("{} {collection}", self.bind(name))),
        );
        let rest = format!("{} & {}", binds.join(", "), self.expression(&parts[names.len()]));
        let made = self.list(&parts[names.len() + 1..], " |-> ", Some(Rank::Open));
        self.locals.truncate(self.locals.len() - names.len());
        match binder {
            Binder::Forall => format!("forall {rest}"),
            Binder::Exists => format!("exists {rest}"),
            Binder::ExistsOne => format!("exists1 {rest}"),
            Binder::Seq => format!("[{made} | {rest}]"),
            Binder::Set | Binder::Map => format!("{{{made} | {rest}}}"),
        }
    }

    /// The name's identifier, and the body that it is bound in.
    fn within(&mut self, name: &str, node: &Node, body: Writer<Self>) -> (String, String) {
        let written = (self.bind(name), body(self, node));
        self.locals.pop();
        written
    }

    fn bind(&mut self, name: &str) -> String {
        let usual = self.names.of(Kind::Local, name);
        let identifier = if self.locals.contains(&usual) { self.member(name) } else { usual };
        self.locals.push(identifier.clone());
        identifier
    }
}

type Writer<C> = fn(&mut C, &Node) -> String;

fn is_set(node: &Node) -> bool {
    matches!(node.ty.shape(), Type::Set(_))
}
