//! The safe traits, implemented over a plugin's raw objects.

use abi_stable::RRef;
use abi_stable::sabi_trait::TD_Opaque;
use mutrig_abi::raw::{
    BehaviourBox, Bytes, Described, FormalismBox, HostRef, ModelBox, OperatorBox, OracleBox,
    PartnerBox, RawHost, RawPlugin, Reply,
};
use serde::de::DeserializeOwned;

use crate::wire::{decode, encode};
use crate::{
    AnyOperator, Behaviour, CheckReport, CheckRequest, Claim, CoverageRequest, Event, File,
    Formalism, FormalismInfo, GenerateReport, GenerateRequest, Host, ImitateRequest, Message,
    Model, Mutation, Offer, OperatorInfo, Oracle, Partner, PartnerRequest, Plugin, Queries,
    Reaction, RepairReport, RepairRequest, Result, Scenario, Signature, Stage, StateId, Table,
    Value, Walk, WalkRequest,
};

pub fn plugin(reply: Reply<RawPlugin>) -> Result<Plugin> {
    let raw = object(reply)?;
    let mut plugin = Plugin::default();
    for Described { info, object } in raw.formalisms {
        plugin.formalisms.push(Box::new(FormalismProxy { info: decode(info)?, object }));
    }
    for Described { info, object } in raw.operators {
        plugin.operators.push(Box::new(OperatorProxy { info: decode(info)?, object }));
    }
    Ok(plugin)
}

pub fn object<T>(reply: Reply<T>) -> Result<T> {
    reply.into_result().or_else(|error| Err(decode(error)?))
}

pub fn data<T: DeserializeOwned>(reply: Reply) -> Result<T> {
    decode(object(reply)?)
}

struct FormalismProxy {
    info: FormalismInfo,
    object: FormalismBox,
}

impl Formalism for FormalismProxy {
    fn info(&self) -> FormalismInfo {
        self.info.clone()
    }

    fn claim(&self, file: &File) -> Result<Claim> {
        data(self.object.claim(encode(file)))
    }

    fn load(&self, file: &File) -> Result<Box<dyn Model>> {
        Ok(Box::new(Proxy(object(self.object.load(encode(file)))?)))
    }
}

struct OperatorProxy {
    info: OperatorInfo,
    object: OperatorBox,
}

impl AnyOperator for OperatorProxy {
    fn info(&self) -> OperatorInfo {
        self.info.clone()
    }

    fn configured(&self, options: Table) -> Result<Box<dyn AnyOperator>> {
        let object = object(self.object.configured(encode(&options)))?;
        Ok(Box::new(Self { info: self.info(), object }))
    }

    fn mutate_encoded(&self, view: &Message) -> Result<Vec<Mutation>> {
        data(self.object.mutate(encode(view)))
    }
}

pub struct Proxy<T>(pub T);

impl Model for Proxy<ModelBox> {
    fn view(&self) -> Result<Message> {
        data(self.0.view())
    }

    fn sift(&self, mutants: &[Message]) -> Result<Vec<u32>> {
        data(self.0.sift(encode(mutants)))
    }

    fn validate(&self, edits: &Message) -> Result<()> {
        data(self.0.validate(encode(edits)))
    }

    fn mutant_file(&self, edits: &Message) -> Result<File> {
        data(self.0.mutant_file(encode(edits)))
    }

    fn export(&self, format: &str) -> Result<File> {
        data(self.0.export(encode(format)))
    }

    fn repair(&self, request: &RepairRequest, host: &dyn Host) -> Result<Option<RepairReport>> {
        data(self.0.repair(encode(request), ExportedHost(host).raw()))
    }

    fn behaviour(&self) -> Result<Option<Box<dyn Behaviour>>> {
        Ok(object(self.0.behaviour())?.into_option().map(|raw| Box::new(Proxy(raw)) as _))
    }

    fn queries(&self) -> Result<Option<Box<dyn Queries>>> {
        Ok(object(self.0.queries())?.into_option().map(|raw| Box::new(Proxy(raw)) as _))
    }
}

impl Behaviour for Proxy<BehaviourBox> {
    fn signature(&self) -> Result<Signature> {
        data(self.0.signature())
    }

    fn check(&self, request: &CheckRequest, host: &dyn Host) -> Result<CheckReport> {
        data(self.0.check(encode(request), ExportedHost(host).raw()))
    }

    fn generate(&self, request: &GenerateRequest, host: &dyn Host) -> Result<GenerateReport> {
        data(self.0.generate(encode(request), ExportedHost(host).raw()))
    }

    fn coverage(
        &self,
        request: &CoverageRequest,
        host: &dyn Host,
    ) -> Result<Option<GenerateReport>> {
        data(self.0.coverage(encode(request), ExportedHost(host).raw()))
    }

    fn walk(&self, request: &WalkRequest, host: &dyn Host) -> Result<Option<Walk>> {
        data(self.0.walk(encode(request), ExportedHost(host).raw()))
    }

    fn imitate(&self, request: &ImitateRequest, host: &dyn Host) -> Result<Vec<Vec<u32>>> {
        data(self.0.imitate(encode(request), ExportedHost(host).raw()))
    }

    fn oracle(&self, scenario: &Scenario) -> Result<Box<dyn Oracle>> {
        Ok(Box::new(Proxy(object(self.0.oracle(encode(scenario)))?)))
    }

    fn partner(&self, request: &PartnerRequest) -> Result<Option<Box<dyn Partner>>> {
        let raw = object(self.0.partner(encode(request)))?;
        Ok(raw.into_option().map(|raw| Box::new(Proxy(raw)) as _))
    }
}

impl Partner for Proxy<PartnerBox> {
    fn initial(&mut self) -> Result<Stage> {
        data(self.0.initial())
    }

    fn offers(&mut self, state: StateId) -> Result<Vec<Offer>> {
        data(self.0.offers(state.0))
    }

    fn receive(&mut self, state: StateId, event: &Event) -> Result<Vec<Stage>> {
        data(self.0.receive(state.0, encode(event)))
    }

    fn describe(&self, state: StateId) -> Result<String> {
        data(self.0.describe(state.0))
    }
}

impl Oracle for Proxy<OracleBox> {
    fn boot(&mut self) -> Result<Vec<Reaction>> {
        data(self.0.boot())
    }

    fn react(&mut self, state: StateId, input: &Event) -> Result<Vec<Reaction>> {
        data(self.0.react(state.0, encode(input)))
    }

    fn inputs(&mut self, state: StateId) -> Result<Vec<Event>> {
        data(self.0.inputs(state.0))
    }

    fn faults_shown(&mut self, values: &[Value]) -> Result<Vec<Option<bool>>> {
        data(self.0.faults_shown(encode(values)))
    }

    fn fault_reads(&self, fault: u32) -> Result<Vec<u32>> {
        data(self.0.fault_reads(fault))
    }
}

struct ExportedHost<'a>(&'a dyn Host);

impl ExportedHost<'_> {
    fn raw(&self) -> HostRef<'_> {
        HostRef::from_ptr(RRef::new(self), TD_Opaque)
    }
}

impl RawHost for ExportedHost<'_> {
    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }

    fn progress(&self, progress: Bytes) {
        if let Ok(progress) = decode(progress) {
            self.0.progress(&progress);
        }
    }

    fn tests(&self, chunk: Bytes) {
        // Dropping a chunk would shrink the suite unnoticed.
        self.0.tests(decode(chunk).expect("tests of the same ABI version decode"));
    }
}
