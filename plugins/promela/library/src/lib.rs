//! The Promela plugin as a shared library.

mutrig_sdk::export_plugin!(mutrig_promela::plugin());
