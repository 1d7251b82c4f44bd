//! What the plugin says of Cypher, held against Neo4j.

mod comparing;
mod corpus;
mod killing;
mod lab;
mod operators;
mod tck;
