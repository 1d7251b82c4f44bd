//! The CCS plugin as a shared library.

mutrig_sdk::export_plugin!(mutrig_ccs::plugin());
