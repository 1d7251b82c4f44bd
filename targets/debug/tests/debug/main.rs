//! Real compilers' output, bound and run on the built-in board, on QEMU and under gdbserver.

mod assembly;
mod bench;
mod calls;
mod expressions;
mod inputs;
mod lines;
mod mishaps;
mod ports;
mod refusals;
mod time;
mod variables;
