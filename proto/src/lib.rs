//! The gRPC interface of mutrig.
