//! State diagrams, through the plugin's own interface.

mod corpus;
mod diagram;
mod formats;
mod mutants;
mod reference;
mod suites;
mod uml;
