//! Model-based mutation testing with hardware in the loop.
//!
//! Every command is a [`job`]: a request in, a stream of events out. The [`cli`] runs a job in its
//! own process or hands it to the [`service`], which runs the same code in a worker. A job joins
//! what [`plugins`] know of models with what [`targets`] know of boards, as a [`campaign`] says,
//! and the [`executor`] gives the verdicts. [`queries`] does the same for mutants of queries,
//! and [`lockstep`] explores a model against the live target.

mod campaign;
pub mod cli;
mod error;
mod executor;
mod job;
mod lockstep;
mod mutants;
mod plugins;
mod queries;
mod service;
mod suite;
mod targets;
