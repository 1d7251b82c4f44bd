//! The Petri net plugin as a shared library.

mutrig_sdk::export_plugin!(mutrig_pn::plugin());
