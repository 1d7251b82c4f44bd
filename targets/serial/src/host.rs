//! The serial ports of this computer. Opening one can reset a board, so none is opened here.

use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use mutrig_target::{Finding, Health};
use rustix::fs::{Access, access};
use serialport::{ErrorKind, SerialPortInfo, SerialPortType};

/// Lists the ports, and whether the user may use each.
pub fn examine_host() -> Vec<Finding> {
    let none = |detail: String| vec![Health::Warning.of("serial ports", detail)];
    match serialport::available_ports() {
        Ok(ports) if ports.is_empty() => {
            none("none found; only a `serial` target needs one".into())
        }
        Ok(ports) => ports.iter().map(describe).collect(),
        Err(error) => none(format!("cannot list them: {error}")),
    }
}

fn describe(port: &SerialPortInfo) -> Finding {
    let mut finding = examine_port(Path::new(&port.port_name), Health::Warning);
    if let SerialPortType::UsbPort(usb) = &port.port_type {
        let product = usb.product.as_deref().unwrap_or("USB device");
        finding.subject += &format!(" ({product}, {:04x}:{:04x})", usb.vid, usb.pid);
    }
    finding
}

/// Gives `trouble` if the port cannot be used.
pub fn examine_port(path: &Path, trouble: Health) -> Finding {
    let subject = format!("serial port {}", path.display());
    let usable = || {
        if !path.metadata()?.file_type().is_char_device() {
            return Err(io::Error::other("it is not a device"));
        }
        Ok(access(path, Access::READ_OK | Access::WRITE_OK)?)
    };
    match usable() {
        Ok(()) => Health::Good.of(subject, "readable and writable"),
        Err(error) => {
            trouble.of(subject, format!("{error}; {}", advice(ErrorKind::Io(error.kind()))))
        }
    }
}

/// What to do about a port that does not open.
pub fn advice(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::Io(io::ErrorKind::PermissionDenied) => {
            "join the group that owns it, usually `dialout`, and log in again"
        }
        ErrorKind::NoDevice => "close the program that is using it",
        _ => "check the cable and `port`; `mutrig doctor` lists the ports",
    }
}
