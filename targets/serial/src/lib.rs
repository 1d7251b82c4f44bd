//! Black-box targets behind a serial port.
