//! Targets behind the GDB remote protocol: QEMU, gdbserver and any running stub.
