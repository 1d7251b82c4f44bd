//! The VDM-SL expressions that describe faults.
//!
//! Text becomes tokens (`lexer`), a tree with spans (`parser`, `ast`), and then, with its names
//! resolved and its types checked (`compile`), a [`Formula`].
//!
//! ```
//! use mutrig_input::Snippet;
//! use mutrig_vdm::{Formula, Interval, Scope};
//!
//! let scope: Scope = [("moving", 0), ("door open", 1)].into_iter().collect();
//! let text = Snippet::new("--fault", r#"moving >= 1 and "door open" >= 1"#);
//! let fault = Formula::parse(&text, &scope).unwrap();
//!
//! assert!(fault.holds(&|_| 1));
//! assert_eq!(fault.judge(&|_| Interval::exactly(0)), Some(false));
//! assert_eq!(fault.judge(&|_| Interval::at_least(0)), None);
//! ```

mod ast;
mod compile;
mod formula;
mod interval;
mod lexer;
mod parser;
mod scope;
mod sum;

pub use formula::Formula;
pub use interval::Interval;
pub use lexer::quote;
pub use scope::Scope;
pub use sum::{Division, MAX_VALUE, Sum, Term};
