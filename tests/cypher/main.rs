//! Queries and their mutants, on the real Neo4j.
