use mutrig_debug::{Adapter, DebugPort, Image};
use mutrig_input::{Diagnostic, Table};
use mutrig_target::{Error, Finding, Health};
use probe_rs::probe::DebugProbeInfo;

use crate::flash::Contents;
use crate::host;
use crate::port::Port;
use crate::settings::Settings;

pub struct ProbeAdapter(Settings);

impl ProbeAdapter {
    /// Reads a `[target]` table from which `kind` and `elf` are taken.
    pub fn parse(table: Table) -> Result<Self, Diagnostic> {
        Settings::parse(table).map(Self)
    }

    fn contents(&self, image: &Image) -> Result<Contents, Diagnostic> {
        self.0.check_architecture(image)?;
        Contents::new(image, &self.0)
    }

    fn probe(&self) -> Result<DebugProbeInfo, Diagnostic> {
        host::find(self.0.probe.as_ref(), &self.0.at)
    }
}

impl Adapter for ProbeAdapter {
    fn connect(&self, image: &Image) -> Result<Box<dyn DebugPort>, Error> {
        Ok(Box::new(Port::connect(self.0.clone(), self.contents(image)?, self.probe()?)?))
    }

    fn device(&self) -> Option<String> {
        self.probe().ok().map(|probe| format!("the probe {}", host::name(&probe)))
    }

    fn examine(&self, image: &Image) -> Vec<Finding> {
        let chip = self.contents(image).map(|_| format!("the firmware fits {}", self.0.chip.name));
        let probe = self.probe().map(|probe| host::name(&probe));
        let finding = |(subject, result): (_, Result<_, Diagnostic>)| match result {
            Ok(detail) => Health::Good.of(subject, detail),
            Err(error) => Health::Problem.of(subject, error.to_string()),
        };
        [("chip", chip), ("probe", probe)].map(finding).into()
    }
}
