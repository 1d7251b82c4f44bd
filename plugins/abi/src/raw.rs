//! The objects that cross the boundary. `mutrig-sdk` documents each method, on its safe twin.

// `sabi_trait` expands to code that predates these lints.
#![allow(non_local_definitions, non_camel_case_types, unsafe_op_in_unsafe_fn)]

use abi_stable::std_types::{RBox, ROption, RResult, RVec};
use abi_stable::type_layout::TypeLayout;
use abi_stable::{RRef, StableAbi, sabi_trait};

/// The bytes of a [`crate::Message`].
pub type Bytes = RVec<u8>;
/// A value, or an encoded [`crate::data::Error`].
pub type Reply<T = Bytes> = RResult<T, Bytes>;

pub type HostRef<'a> = RawHost_TO<'a, RRef<'a, ()>>;
pub type FormalismBox = RawFormalism_TO<'static, RBox<()>>;
pub type OperatorBox = RawOperator_TO<'static, RBox<()>>;
pub type ModelBox = RawModel_TO<'static, RBox<()>>;
pub type BehaviourBox = RawBehaviour_TO<'static, RBox<()>>;
pub type PartnerBox = RawPartner_TO<'static, RBox<()>>;
pub type OracleBox = RawOracle_TO<'static, RBox<()>>;
pub type QueriesBox = RawQueries_TO<'static, RBox<()>>;

/// The name of a `u32` that holds the [`crate::ABI_VERSION`] a library was built for.
pub const VERSION_SYMBOL: &str = "MUTRIG_ABI_VERSION";
/// The name of a library's [`Entry`].
pub const ENTRY_SYMBOL: &str = "MUTRIG_PLUGIN";

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Entry {
    /// The layout of [`RawPlugin`] as the library was compiled, to be checked before `create`.
    pub layout: &'static TypeLayout,
    pub create: extern "C" fn() -> Reply<RawPlugin>,
}

impl Entry {
    pub const fn new(create: extern "C" fn() -> Reply<RawPlugin>) -> Self {
        Self { layout: <Reply<RawPlugin>>::LAYOUT, create }
    }
}

#[repr(C)]
#[derive(StableAbi)]
pub struct RawPlugin {
    pub formalisms: RVec<Described<FormalismBox>>,
    pub operators: RVec<Described<OperatorBox>>,
}

/// An object with its encoded description.
#[repr(C)]
#[derive(StableAbi)]
pub struct Described<T> {
    pub info: Bytes,
    pub object: T,
}

#[sabi_trait]
pub trait RawHost: Send + Sync {
    fn cancelled(&self) -> bool;
    fn progress(&self, progress: Bytes);
    fn tests(&self, chunk: Bytes);
}

#[sabi_trait]
pub trait RawFormalism: Send + Sync {
    fn claim(&self, file: Bytes) -> Reply;
    fn load(&self, file: Bytes) -> Reply<ModelBox>;
}

#[sabi_trait]
pub trait RawOperator: Send + Sync {
    fn mutate(&self, view: Bytes) -> Reply;
    fn configured(&self, options: Bytes) -> Reply<OperatorBox>;
}

#[sabi_trait]
pub trait RawModel: Send + Sync {
    fn view(&self) -> Reply;
    fn sift(&self, mutants: Bytes) -> Reply;
    fn mutant_file(&self, edits: Bytes) -> Reply;
    fn export(&self, format: Bytes) -> Reply;
    fn repair(&self, request: Bytes, host: HostRef<'_>) -> Reply;
    fn behaviour(&self) -> Reply<ROption<BehaviourBox>>;
    fn queries(&self) -> Reply<ROption<QueriesBox>>;
    fn validate(&self, edits: Bytes) -> Reply;
}

#[sabi_trait]
pub trait RawBehaviour: Send + Sync {
    fn signature(&self) -> Reply;
    fn check(&self, request: Bytes, host: HostRef<'_>) -> Reply;
    fn generate(&self, request: Bytes, host: HostRef<'_>) -> Reply;
    fn coverage(&self, request: Bytes, host: HostRef<'_>) -> Reply;
    fn walk(&self, request: Bytes, host: HostRef<'_>) -> Reply;
    fn imitate(&self, request: Bytes, host: HostRef<'_>) -> Reply;
    fn oracle(&self, scenario: Bytes) -> Reply<OracleBox>;
    fn partner(&self, request: Bytes) -> Reply<ROption<PartnerBox>>;
}

#[sabi_trait]
pub trait RawPartner: Send {
    fn initial(&mut self) -> Reply;
    fn offers(&mut self, state: u32) -> Reply;
    fn receive(&mut self, state: u32, event: Bytes) -> Reply;
    fn describe(&self, state: u32) -> Reply;
}

#[sabi_trait]
pub trait RawOracle: Send {
    fn boot(&mut self) -> Reply;
    fn react(&mut self, state: u32, input: Bytes) -> Reply;
    fn inputs(&mut self, state: u32) -> Reply;
    fn faults_shown(&mut self, values: Bytes) -> Reply;
    fn fault_reads(&self, fault: u32) -> Reply;
}

#[sabi_trait]
pub trait RawQueries: Send + Sync {
    fn statements(&self) -> Reply;
    fn informed(&self, samples: Bytes) -> Reply<ModelBox>;
    fn variant(&self, edits: Bytes) -> Reply;
    fn compare(&self, comparison: Bytes) -> Reply;
    fn propose(&self, request: Bytes) -> Reply;
    fn shrink(&self, proposal: Bytes) -> Reply;
}
