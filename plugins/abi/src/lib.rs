//! The stable interface between mutrig and its plugins: plain data and a few traits.
//!
//! The traits in [`raw`] have a checked C layout. Their arguments are the types in [`data`], sent
//! as [`Message`]s with named fields, so that either side can gain a field without the other.

pub mod data;
mod message;
pub mod raw;

pub use message::Message;

/// Changes whenever a library built for the previous value could misbehave.
pub const ABI_VERSION: u32 = 1;
