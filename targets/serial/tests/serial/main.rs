//! The serial target against a scripted board on a real pseudo-terminal.

mod board;
mod campaigns;
mod mixed;
mod resets;
mod steps;
