//! Petri nets for mutrig.

pub mod edit;
