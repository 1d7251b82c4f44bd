//! The extended net plugin as a shared library.

mutrig_sdk::export_plugin!(mutrig_epn::plugin());
