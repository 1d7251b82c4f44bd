//! The built-in board: a deterministic Cortex-M0.
