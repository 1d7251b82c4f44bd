//! The `mutrig` command, used as its users use it.
