//! Extended nets, from their files to their tests.
