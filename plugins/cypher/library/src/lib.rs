//! The Cypher plugin as a shared library.

mutrig_sdk::export_plugin!(mutrig_cypher::plugin());
