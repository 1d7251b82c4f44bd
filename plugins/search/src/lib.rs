//! Searches and test generation for any transition system.
