//! Makes probe-rs's Glasgow driver safe to go on with after an error.
//!
//! When a transfer in a batch fails, the driver leaves the rest of the batch's answers unread. It
//! then takes them for the answers to later transfers, which gives wrong data or a panic. Opening
//! the probe anew drops them, and does not touch the chip.

mod relay;

use std::sync::Arc;

use probe_rs::CoreStatus;
use probe_rs::architecture::arm::sequences::ArmDebugSequence;
use probe_rs::architecture::arm::{
    ArmCommunicationInterface, ArmDebugInterface, ArmError, DapProbe, RawDapAccess, RegisterAddress,
};
use probe_rs::probe::glasgow::GlasgowFactory;
use probe_rs::probe::{DebugProbe, DebugProbeError, DebugProbeInfo, Probe, WireProtocol};

type Result<T, E = DebugProbeError> = std::result::Result<T, E>;

pub fn is_glasgow(probe: &DebugProbeInfo) -> bool {
    probe.is_probe_type::<GlasgowFactory>()
}

pub fn open(probe: &DebugProbeInfo) -> Result<Probe> {
    Ok(Probe::new(Glasgow { driver: Some(open_driver(probe)?), info: probe.clone() }))
}

fn open_driver(probe: &DebugProbeInfo) -> Result<Probe> {
    match probe.serial_number.as_ref().and_then(|serial| serial.strip_prefix("tcp:")) {
        Some(address) => relay::open(probe, address),
        None => probe.open(),
    }
}

#[derive(Debug)]
struct Glasgow {
    info: DebugProbeInfo,
    driver: Option<Probe>,
}

impl Glasgow {
    fn driver(&mut self) -> Result<&mut dyn DapProbe> {
        self.driver.as_mut().and_then(Probe::try_as_dap_probe).ok_or_else(gone)
    }

    fn batch<T>(
        &mut self,
        transfers: impl FnOnce(&mut dyn DapProbe) -> Result<T, ArmError>,
    ) -> Result<T, ArmError> {
        transfers(self.driver()?).map_err(explain).inspect_err(|error| {
            self.driver = None;
            if let ArmError::Dap(_) = error {
                self.driver = open_driver(&self.info).ok();
            }
        })
    }
}

/// The driver's only errors of its own are about frames, which is how the relay ends a connection.
fn explain(error: ArmError) -> ArmError {
    match error {
        ArmError::Probe(DebugProbeError::ProbeSpecific(_)) => gone().into(),
        other => other,
    }
}

fn gone() -> DebugProbeError {
    DebugProbeError::Other("the probe has closed the connection or stopped answering".into())
}

impl DapProbe for Glasgow {}

impl RawDapAccess for Glasgow {
    fn raw_read_register(&mut self, address: RegisterAddress) -> Result<u32, ArmError> {
        self.batch(|driver| driver.raw_read_register(address))
    }

    fn raw_read_block(
        &mut self,
        address: RegisterAddress,
        values: &mut [u32],
    ) -> Result<(), ArmError> {
        self.batch(|driver| driver.raw_read_block(address, values))
    }

    fn raw_write_register(&mut self, address: RegisterAddress, value: u32) -> Result<(), ArmError> {
        self.driver()?.raw_write_register(address, value).map_err(explain)
    }

    fn raw_write_block(
        &mut self,
        address: RegisterAddress,
        values: &[u32],
    ) -> Result<(), ArmError> {
        self.batch(|driver| driver.raw_write_block(address, values))
    }

    fn jtag_sequence(&mut self, cycles: u8, tms: bool, tdi: u64) -> Result<()> {
        self.driver()?.jtag_sequence(cycles, tms, tdi)
    }

    fn swj_sequence(&mut self, length: u8, bits: u64) -> Result<()> {
        self.driver()?.swj_sequence(length, bits)
    }

    fn swj_pins(&mut self, out: u32, select: u32, wait: u32) -> Result<u32> {
        self.driver()?.swj_pins(out, select, wait)
    }

    fn core_status_notification(&mut self, status: CoreStatus) -> Result<()> {
        self.driver()?.core_status_notification(status)
    }

    fn into_probe(self: Box<Self>) -> Box<dyn DebugProbe> {
        self
    }
}

impl DebugProbe for Glasgow {
    fn get_name(&self) -> &str {
        &self.info.identifier
    }

    fn speed_khz(&self) -> u32 {
        self.driver.as_ref().map_or(0, Probe::speed_khz)
    }

    fn set_speed(&mut self, khz: u32) -> Result<u32> {
        self.driver()?.set_speed(khz)
    }

    fn attach(&mut self) -> Result<()> {
        self.driver()?.attach()
    }

    fn detach(&mut self) -> Result<(), probe_rs::Error> {
        self.driver()?.detach()
    }

    fn target_reset(&mut self) -> Result<()> {
        self.driver()?.target_reset()
    }

    fn target_reset_assert(&mut self) -> Result<()> {
        self.driver()?.target_reset_assert()
    }

    fn target_reset_deassert(&mut self) -> Result<()> {
        self.driver()?.target_reset_deassert()
    }

    fn select_protocol(&mut self, protocol: WireProtocol) -> Result<()> {
        self.driver()?.select_protocol(protocol)
    }

    fn active_protocol(&self) -> Option<WireProtocol> {
        Some(WireProtocol::Swd)
    }

    fn has_arm_interface(&self) -> bool {
        true
    }

    fn try_as_dap_probe(&mut self) -> Option<&mut dyn DapProbe> {
        Some(self)
    }

    fn try_get_arm_debug_interface<'probe>(
        self: Box<Self>,
        sequence: Arc<dyn ArmDebugSequence>,
    ) -> Result<Box<dyn ArmDebugInterface + 'probe>, (Box<dyn DebugProbe>, ArmError)> {
        Ok(ArmCommunicationInterface::create(self, sequence, false))
    }

    fn into_probe(self: Box<Self>) -> Box<dyn DebugProbe> {
        self
    }
}
