//! Petri nets for mutrig.
