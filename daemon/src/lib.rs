//! Model-based mutation testing with hardware in the loop.
