//! Code as JavaScript again.

use mutrig_input::{Result, Snippet};
use mutrig_sdk::views::chart::{Chart, Code};
use mutrig_vdm::syntax::{self, Binary, Node, Op, Relation, Symbol, Unary};
use mutrig_vdm::{Data, Declarations, Division, Listing, Program};

use crate::read::EMPTY;

pub struct Script {
    /// Each variable with its initial value.
    pub variables: Vec<(String, String)>,
    /// What stands before a variable's name.
    prefix: &'static str,
}

fn snippet(code: &Code) -> Snippet {
    Snippet::new("the mutant", &code.text)
}

pub fn parse(action: &Code) -> Result<Option<Node>> {
    syntax::action(&snippet(action))
}

pub fn inexpressible<T>(node: &Node) -> Result<T> {
    Err(node.span.error(format!("the file's format cannot say `{}`", node.span.line())))
}

impl Script {
    pub fn new(chart: &Chart, prefix: &'static str) -> Result<Self> {
        let declarations =
            vec![Declarations { variable: None, text: snippet(&chart.declarations) }];
        let program = Program::compile(&Listing { declarations, ..Listing::default() })?;
        let variables =
            program.variables().iter().map(|it| (it.name.clone(), literal(&it.initial)));
        Ok(Self { variables: variables.collect(), prefix })
    }

    pub fn declarations(&self) -> impl Iterator<Item = String> {
        self.variables.iter().map(|(name, value)| format!("{}{name} = {value};", self.prefix))
    }

    pub fn guard(&self, code: &Code) -> Result<String> {
        self.expression(&syntax::expression(&snippet(code))?)
    }

    pub fn statement(&self, node: &Node) -> Result<String> {
        let part =
            |index: usize| node.parts.get(index).map_or(Ok(String::new()), |it| self.statement(it));
        Ok(match node.op {
            Op::Skip => ";".into(),
            Op::Block => (0..node.parts.len()).map(part).collect::<Result<Vec<_>>>()?.join(" "),
            Op::Assign => format!(
                "{} = {};",
                self.expression(&node.parts[0])?,
                self.expression(&node.parts[1])?
            ),
            Op::If => format!(
                "if ({}) {{ {} }} else {{ {} }}",
                self.expression(&node.parts[0])?,
                part(1)?,
                part(2)?
            ),
            _ => return inexpressible(node),
        })
    }

    pub fn expression(&self, node: &Node) -> Result<String> {
        let operand = |part: &Node| {
            self.expression(part)
                .map(|text| if part.parts.is_empty() { text } else { format!("({text})") })
        };
        let parts = node.parts.iter().map(operand).collect::<Result<Vec<_>>>()?;
        Ok(match (&node.op, &parts[..]) {
            (Op::Number(number), _) => number.to_string(),
            (Op::Literal(value), _) => literal(value),
            (Op::Name(name), _) if self.variables.iter().any(|it| it.0 == *name) => {
                format!("{}{name}", self.prefix)
            }
            (Op::Name(state), _) => format!("In('{state}')"),
            (Op::Not, [part]) => format!("!{part}"),
            (Op::And, _) => parts.join(" && "),
            (Op::Or, _) => parts.join(" || "),
            (Op::Implies, [one, other]) => format!("!{one} || {other}"),
            (Op::Equivalent | Op::Compare(Relation::Equal), _) => parts.join(" == "),
            (Op::Compare(Relation::Unequal), _) => parts.join(" != "),
            (
                Op::Compare(
                    it
                    @ (Relation::Less | Relation::AtMost | Relation::Greater | Relation::AtLeast),
                ),
                [one, other],
            ) => {
                format!("{one} {} {other}", it.text())
            }
            (Op::Unary(sign @ (Unary::Plus | Unary::Minus)), [part]) => {
                format!("{}({part})", sign.text())
            }
            (Op::Unary(Unary::Abs), [part]) => format!("Math.abs({part})"),
            (Op::If, [condition, then, otherwise]) => format!("{condition} ? {then} : {otherwise}"),
            (Op::Chain(operators), [first, rest @ ..]) => {
                let apply = |left: String, (&operator, right): (&Binary, &String)| {
                    let left = if left == *first { left } else { format!("({left})") };
                    arithmetic(&left, operator, right)
                };
                operators
                    .iter()
                    .zip(rest)
                    .try_fold(first.clone(), apply)
                    .map_or_else(|| inexpressible(node), Ok)?
            }
            _ => return inexpressible(node),
        })
    }
}

fn arithmetic(left: &str, operator: Binary, right: &str) -> Option<String> {
    Some(match operator {
        Binary::Add | Binary::Subtract | Binary::Multiply => {
            format!("{left} {} {right}", operator.text())
        }
        Binary::Divide(Division::Div) => format!("Math.trunc({left} / {right})"),
        Binary::Divide(Division::Rem) => format!("{left} % {right}"),
        Binary::Divide(Division::Mod) => format!("({left} % {right} + {right}) % {right}"),
        _ => return None,
    })
}

fn literal(value: &Data) -> String {
    match value {
        Data::Quote(quote) if quote.name() == EMPTY => "''".into(),
        Data::Quote(quote) if quote.name().contains('\'') => format!("\"{}\"", quote.name()),
        Data::Quote(quote) => format!("'{}'", quote.name()),
        other => other.to_string(),
    }
}
