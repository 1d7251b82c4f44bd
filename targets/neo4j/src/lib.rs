//! Neo4j as a target.
//!
//! A [`Database`] is read from a campaign's `[target]` table. Its [`Session`]s run queries on a
//! case's data and roll all of it back. Its [`Proxy`] changes an application's queries on the wire,
//! and a [`Backup`] undoes what the application commits. `bolt` is the protocol below them.

mod backup;
pub mod bolt;
mod database;
mod failure;
mod proxy;
mod session;

pub use backup::Backup;
pub use database::Database;
pub use failure::Failure;
pub use proxy::{Proxy, Swap, Traffic};
pub use session::{AfterSetup, Attempt, Session, Trial};

/// The ending of files in the database's language.
pub const ENDING: &str = ".cypher";
