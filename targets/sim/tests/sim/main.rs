//! These tests need `arm-none-eabi-gcc` and `qemu-system-arm`.

mod abilities;
mod board;
mod breakpoints;
mod config;
mod crashes;
mod exceptions;
mod instructions;
mod snapshots;
mod support;
