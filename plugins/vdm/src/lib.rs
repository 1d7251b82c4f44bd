//! The subset of VDM-SL in which models have their guards, actions and faults.
//!
//! Text becomes a tree (`syntax`), whose names are resolved and types checked (`check`), and which
//! is then evaluated (`run`) on values (`data`). A plugin gathers a model's code in a [`Listing`]
//! and compiles that to a [`Program`], which also chooses `arguments`. `mutate` plants faults in a
//! listing, and [`vdmpp`] exports a program.
//!
//! ```
//! use mutrig_input::Snippet;
//! use mutrig_vdm::{Data, Declarations, Listing, Program, RuleText, nothing_supplied};
//!
//! let text = |text| Snippet::new("model", text);
//! let program = Program::compile(&Listing {
//!     declarations: vec![Declarations { variable: None, text: text("credit : nat := 0") }],
//!     supplied: Vec::new(),
//!     rules: vec![RuleText {
//!         name: "insert".into(),
//!         parameters: text("coin: nat"),
//!         guard: text("coin in set {10, 50}"),
//!         action: text("credit := credit + coin; show(credit)"),
//!     }],
//! })?;
//!
//! let fired = program.fire(0, &program.initial(), &[Data::Int(50)], &nothing_supplied);
//! let (store, outputs) = fired.unwrap().unwrap();
//! assert_eq!(program.describe(&store), "credit = 50");
//! assert_eq!(outputs[0].args, [Data::Int(50)]);
//! # Ok::<(), mutrig_input::Diagnostic>(())
//! ```
//!
//! A fault over integers alone can instead become a [`Formula`], whose linear form serves proofs.

mod arguments;
mod check;
mod data;
mod formula;
mod mutate;
mod program;
pub mod promela;
mod run;
mod searched;
pub mod syntax;
pub mod vdmpp;

pub use arguments::Arguments;
pub use check::Variable;
pub use data::{Data, Quote, Type};
pub use formula::{Division, Formula, Interval, MAX_VALUE, Scope, Sum, Term};
pub use mutate::{CodeOperator, operators};
pub use program::{
    Condition, Declarations, Listing, Name, Output, Parameter, Piece, Program, Rewrite, Rule,
    RuleText, Store,
};
pub use run::{
    Access, Cause, Decided, Decision, Emitted, Failure, Outcome, Outline, Supply, Trace,
    nothing_supplied,
};
pub use searched::Ledger;
pub use syntax::{Span, quote};
