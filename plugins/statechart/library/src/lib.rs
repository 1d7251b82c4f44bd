//! The state diagram plugin as a shared library.

mutrig_sdk::export_plugin!(mutrig_statechart::plugin());
