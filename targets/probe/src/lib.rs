//! Physical boards behind a debug probe, through probe-rs.
