//! A model as it is written, with macros and inlines expanded and no name resolved.

use super::{Files, Span};

#[derive(Clone, Debug)]
pub struct Program {
    /// In the order of the text, which decides pids and what each name means.
    pub units: Vec<Unit>,
    pub files: Files,
    /// The text with each `#include` replaced by its file, if the model has one.
    pub joined: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Unit {
    Variables(Vec<Variable>),
    /// `mtype = { a, b }`, or `mtype:set = { a, b }`.
    Mtype {
        set: Option<Name>,
        names: Vec<Name>,
    },
    Typedef {
        name: Name,
        fields: Vec<Variable>,
    },
    Process(Box<Process>),
    /// A formula with no name is called `ltl_0`, `ltl_1` and so on.
    Ltl {
        name: Name,
        formula: Expr,
    },
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Process {
    pub role: Role,
    /// One with no name is called `init`, `trace`, `notrace`, or `never_0`, `never_1` and so on.
    pub name: Name,
    /// How many run from the start: 1 for `init` and for a plain `active`.
    pub active: Option<Expr>,
    pub parameters: Vec<Variable>,
    pub priority: Option<i32>,
    pub provided: Option<Expr>,
    pub body: Sequence,
    /// From the first keyword to the closing brace.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Proctype,
    /// `D_proctype`.
    Deterministic,
    Init,
    Never,
    Trace,
    Notrace,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub visibility: Visibility,
    /// The `3` of `unsigned x : 3`.
    pub bits: Option<u32>,
    /// The length of an array.
    pub length: Option<Expr>,
    pub initial: Option<Initial>,
}

#[derive(Clone, Debug)]
pub enum Type {
    Bit,
    Bool,
    /// Also `pid`.
    Byte,
    Short,
    Int,
    Unsigned,
    Chan,
    Mtype(Option<Name>),
    Typedef(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Plain,
    Hidden,
    Show,
    Local,
}

#[derive(Clone, Debug)]
pub enum Initial {
    Value(Expr),
    /// `{ 1, 2, 3 }`.
    List(Vec<Expr>),
    /// `[capacity] of { fields }`.
    Channel {
        capacity: Expr,
        fields: Vec<Type>,
    },
}

/// One statement or more.
pub type Sequence = Vec<Statement>;

#[derive(Clone, Debug)]
pub struct Statement {
    /// Statements are numbered from 0, and each call of an inline has numbers of its own.
    pub id: u32,
    pub labels: Vec<Name>,
    pub kind: StatementKind,
    /// Without the labels.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Declare(Vec<Variable>),
    /// `xs` if `sends`, else `xr`.
    Exclusive {
        sends: bool,
        channels: Vec<Reference>,
    },
    /// Blocks while it is zero. `skip`, `run P()` and a label with no statement are such.
    Condition(Expr),
    /// Also `x++`, `x--`, and the `return e` of an inline that was called as `x = f()`.
    Assign(Reference, Expr),
    Assert(Expr),
    /// `c!a,b` or `c!a(b)`; `c!!a` is sorted.
    Send {
        channel: Reference,
        values: Vec<Expr>,
        sorted: bool,
    },
    /// `c?<a>` keeps the message in the channel.
    Receive {
        receive: Receive,
        keep: bool,
    },
    /// The format is without its quotes, and its escapes are as they were written.
    Printf {
        format: String,
        values: Vec<Expr>,
    },
    Printm(Expr),
    SetPriority {
        pid: Expr,
        priority: Expr,
    },
    Else,
    Break,
    Goto(Name),
    If(Vec<Branch>),
    Do(Vec<Branch>),
    /// Every block, and the body of a `for`, is a scope for the variables that it declares.
    Block(BlockKind, Sequence),
    Unless {
        body: Box<Statement>,
        escape: Box<Statement>,
    },
    For {
        variable: Reference,
        range: Range,
        body: Sequence,
    },
    /// SPIN reads it as an `if` with one assignment for each value if `listed`, else as a loop.
    Select {
        variable: Reference,
        from: Expr,
        to: Expr,
        listed: bool,
    },
}

/// An option of an `if` or a `do`.
#[derive(Clone, Debug)]
pub struct Branch {
    pub body: Sequence,
    /// From the `::` to the last separator.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum BlockKind {
    Plain,
    Atomic,
    DStep,
    /// A call, with its arguments put in. Its labels are its own.
    Inline(Name),
}

#[derive(Clone, Debug)]
pub enum Range {
    Between(Expr, Expr),
    /// The indices of an array, or the messages of a channel.
    In(Reference),
}

/// `c?a,b` or `c?a(b)`; `c??a` is random.
#[derive(Clone, Debug)]
pub struct Receive {
    pub channel: Reference,
    pub fields: Vec<Field>,
    pub random: bool,
}

#[derive(Clone, Debug)]
pub enum Field {
    /// A variable to store in, `_`, or an mtype's name to match.
    Name(Reference),
    /// A number, or `eval(e)`.
    Match(Expr),
}

/// `a`, `a[i]` or `a[i].b.c[j]`. Names of mtypes and the built-in `_pid`, `_nr_pr`, `_last`,
/// `_priority` and `_` are references too.
#[derive(Clone, Debug)]
pub struct Reference {
    /// One part or more.
    pub parts: Vec<Part>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub name: Name,
    pub index: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Box<ExprKind>,
    /// With the parentheses around it.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Also a character, `true`, `false` and `skip`.
    Number(i32),
    Reference(Reference),
    Unary(Unary, Expr),
    /// `at` is where the operator is spelled, which may be in the body of a macro.
    Binary {
        op: Binary,
        at: Span,
        left: Expr,
        right: Expr,
    },
    /// `(condition -> then : otherwise)`.
    Conditional {
        condition: Expr,
        then: Expr,
        otherwise: Expr,
    },
    Probe(Probe, Reference),
    /// `c?[a,b]`.
    Poll(Receive),
    Run {
        process: Name,
        arguments: Vec<Expr>,
        priority: Option<i32>,
    },
    Timeout,
    /// `np_`.
    NonProgress,
    Enabled(Expr),
    PcValue(Expr),
    GetPriority(Expr),
    /// `P@label` or `P[pid]@label`; the pid is the index of `process`.
    RemoteLabel {
        process: Part,
        label: Name,
    },
    /// `P:x` or `P[pid]:x`.
    RemoteVariable {
        process: Part,
        variable: Part,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    Len,
    Empty,
    NotEmpty,
    Full,
    NotFull,
}

/// The last three occur in formulas only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Negate,
    Complement,
    Always,
    Eventually,
    Next,
}

/// The last five occur in formulas only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitXor,
    BitOr,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
    Implies,
    Equivalent,
    Until,
    WeakUntil,
    Release,
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind: kind.into(), span }
    }

    pub fn number(value: i32, span: Span) -> Self {
        Self::new(ExprKind::Number(value), span)
    }
}
