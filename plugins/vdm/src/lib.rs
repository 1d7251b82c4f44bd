//! The VDM-SL expressions that describe faults.
