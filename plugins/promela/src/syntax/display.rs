//! Expressions and statements as text, for messages and traces.

use std::fmt::{Display, Formatter, Result};

use super::ast::*;

struct Joined<'a, T>(&'a [T], &'a str);

impl<T: Display> Display for Joined<'_, T> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let separators = std::iter::once("").chain(std::iter::repeat(self.1));
        separators.zip(self.0).try_for_each(|(separator, item)| write!(f, "{separator}{item}"))
    }
}

/// An operand, in parentheses unless it binds more tightly than the given precedence.
struct Operand<'a>(&'a Expr, u8);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let loose = match &*self.0.kind {
            ExprKind::Binary { op, .. } => op.precedence() <= self.1,
            ExprKind::Unary(..) => self.1 == u8::MAX,
            _ => false,
        };
        if loose { write!(f, "({})", self.0) } else { self.0.fmt(f) }
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&self.text)
    }
}

impl Display for Part {
    fn fmt(&self, f: &mut Formatter) -> Result {
        self.name.fmt(f)?;
        self.index.iter().try_for_each(|index| write!(f, "[{index}]"))
    }
}

impl Display for Reference {
    fn fmt(&self, f: &mut Formatter) -> Result {
        Joined(&self.parts, ".").fmt(f)
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Match(value) if matches!(*value.kind, ExprKind::Number(_)) => value.fmt(f),
            Self::Match(value) => write!(f, "eval({value})"),
        }
    }
}

impl Receive {
    fn write(&self, f: &mut Formatter, open: &str, close: &str) -> Result {
        let mark = if self.random { "??" } else { "?" };
        write!(f, "{}{mark}{open}{}{close}", self.channel, Joined(&self.fields, ","))
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match &*self.kind {
            ExprKind::Number(value) => value.fmt(f),
            ExprKind::Reference(reference) => reference.fmt(f),
            ExprKind::Unary(op, operand) => {
                let space = if op.is_temporal() { " " } else { "" };
                write!(f, "{}{space}{}", op.text(), Operand(operand, u8::MAX))
            }
            ExprKind::Binary { op, left, right, .. } => {
                let level = op.precedence();
                write!(f, "{} {} {}", Operand(left, level - 1), op.text(), Operand(right, level))
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                write!(f, "({condition} -> {then} : {otherwise})")
            }
            ExprKind::Probe(probe, channel) => write!(f, "{}({channel})", probe.text()),
            ExprKind::Poll(receive) => receive.write(f, "[", "]"),
            ExprKind::Run { process, arguments, priority } => {
                write!(f, "run {process}({})", Joined(arguments, ", "))?;
                priority.iter().try_for_each(|priority| write!(f, " priority {priority}"))
            }
            ExprKind::Timeout => f.write_str("timeout"),
            ExprKind::NonProgress => f.write_str("np_"),
            ExprKind::Enabled(pid) => write!(f, "enabled({pid})"),
            ExprKind::PcValue(pid) => write!(f, "pc_value({pid})"),
            ExprKind::GetPriority(pid) => write!(f, "get_priority({pid})"),
            ExprKind::RemoteLabel { process, label } => write!(f, "{process}@{label}"),
            ExprKind::RemoteVariable { process, variable } => write!(f, "{process}:{variable}"),
        }
    }
}

/// A statement that holds others shows only its head.
impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> Result {
        use StatementKind::*;
        match &self.kind {
            Declare(variables) => {
                let names: Vec<_> = variables.iter().map(|variable| &variable.name).collect();
                write!(f, "declare {}", Joined(&names, ", "))
            }
            Exclusive { sends, channels } => {
                write!(f, "{} {}", if *sends { "xs" } else { "xr" }, Joined(channels, ", "))
            }
            Condition(value) if matches!(*value.kind, ExprKind::Number(1)) => f.write_str("skip"),
            Condition(value) => value.fmt(f),
            Assign(target, value) => write!(f, "{target} = {value}"),
            Assert(value) => write!(f, "assert({value})"),
            Send { channel, values, sorted } => {
                write!(f, "{channel}{}{}", if *sorted { "!!" } else { "!" }, Joined(values, ","))
            }
            Receive { receive, keep: true } => receive.write(f, "<", ">"),
            Receive { receive, keep: false } => receive.write(f, "", ""),
            Printf { format, values } if values.is_empty() => write!(f, "printf(\"{format}\")"),
            Printf { format, values } => {
                write!(f, "printf(\"{format}\", {})", Joined(values, ", "))
            }
            Printm(value) => write!(f, "printm({value})"),
            SetPriority { pid, priority } => write!(f, "set_priority({pid}, {priority})"),
            Else => f.write_str("else"),
            Break => f.write_str("break"),
            Goto(label) => write!(f, "goto {label}"),
            If(_) => f.write_str("if … fi"),
            Do(_) => f.write_str("do … od"),
            Block(BlockKind::Plain, _) => f.write_str("{ … }"),
            Block(BlockKind::Atomic, _) => f.write_str("atomic { … }"),
            Block(BlockKind::DStep, _) => f.write_str("d_step { … }"),
            Block(BlockKind::Inline(name), _) => write!(f, "{name}(…)"),
            Unless { body, escape } => write!(f, "{body} unless {escape}"),
            For { variable, range: Range::In(whole), .. } => {
                write!(f, "for ({variable} in {whole})")
            }
            For { variable, range: Range::Between(from, to), .. } => {
                write!(f, "for ({variable} : {from} .. {to})")
            }
            Select { variable, from, to, .. } => write!(f, "select ({variable} : {from} .. {to})"),
        }
    }
}
