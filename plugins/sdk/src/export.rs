//! The plugin's side of the ABI: safe traits become raw objects, and panics become errors.

use std::panic::{AssertUnwindSafe, catch_unwind};

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::ROption;
use mutrig_abi::raw::{
    BehaviourBox, Bytes, Described, FormalismBox, HostRef, ModelBox, OperatorBox, OracleBox,
    PartnerBox, QueriesBox, RawBehaviour, RawFormalism, RawModel, RawOperator, RawOracle,
    RawPartner,
};
#[doc(hidden)]
pub use mutrig_abi::raw::{Entry, RawPlugin, Reply};

use crate::wire::{decode, encode};
use crate::{
    AnyOperator, Behaviour, Error, Formalism, Host, Model, Oracle, Partner, Plugin, Progress,
    Result, StateId, Test,
};

/// Makes a `cdylib` crate a plugin, given an expression of type [`Plugin`].
#[macro_export]
macro_rules! export_plugin {
    ($plugin:expr) => {
        #[unsafe(no_mangle)]
        pub static MUTRIG_ABI_VERSION: u32 = $crate::ABI_VERSION;
        #[unsafe(no_mangle)]
        pub static MUTRIG_PLUGIN: $crate::export::Entry = $crate::entry!($plugin);
    };
}

/// The entry of a plugin that is linked in, for [`crate::import::linked`].
#[macro_export]
macro_rules! entry {
    ($plugin:expr) => {{
        extern "C" fn create() -> $crate::export::Reply<$crate::export::RawPlugin> {
            $crate::export::create(|| $plugin)
        }
        $crate::export::Entry::new(create)
    }};
}

#[doc(hidden)]
pub fn create(plugin: fn() -> Plugin) -> Reply<RawPlugin> {
    guard(|| {
        let Plugin { formalisms, operators } = plugin();
        let formalisms = formalisms.into_iter().map(|formalism| Described {
            info: encode(&formalism.info()),
            object: FormalismBox::from_value(Exported(formalism), TD_Opaque),
        });
        let operators = operators.into_iter().map(|operator| Described {
            info: encode(&operator.info()),
            object: OperatorBox::from_value(Exported(operator), TD_Opaque),
        });
        Ok(RawPlugin { formalisms: formalisms.collect(), operators: operators.collect() })
    })
}

/// A panic that reached the boundary would end the process, so it is caught on this side.
pub(crate) fn guard<T>(call: impl FnOnce() -> Result<T>) -> Reply<T> {
    let result = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Err(Error::Panic(text.or(panic.downcast_ref().copied()).unwrap_or("no message").into()))
    });
    result.map_err(|error| encode(&error)).into()
}

pub(crate) fn answer<T: serde::Serialize>(call: impl FnOnce() -> Result<T>) -> Reply {
    guard(|| call().map(|value| encode(&value)))
}

pub(crate) struct Exported<T: ?Sized>(pub Box<T>);

impl RawFormalism for Exported<dyn Formalism> {
    fn claim(&self, file: Bytes) -> Reply {
        answer(|| self.0.claim(&decode(file)?))
    }

    fn load(&self, file: Bytes) -> Reply<ModelBox> {
        guard(|| Ok(ModelBox::from_value(Exported(self.0.load(&decode(file)?)?), TD_Opaque)))
    }
}

impl RawOperator for Exported<dyn AnyOperator> {
    fn mutate(&self, view: Bytes) -> Reply {
        answer(|| self.0.mutate_encoded(&decode(view)?))
    }

    fn configured(&self, options: Bytes) -> Reply<OperatorBox> {
        let export = |operator| OperatorBox::from_value(Exported(operator), TD_Opaque);
        guard(|| self.0.configured(decode(options)?).map(export))
    }
}

impl RawModel for Exported<dyn Model> {
    fn view(&self) -> Reply {
        answer(|| self.0.view())
    }

    fn sift(&self, mutants: Bytes) -> Reply {
        answer(|| self.0.sift(&decode::<Vec<_>>(mutants)?))
    }

    fn validate(&self, edits: Bytes) -> Reply {
        answer(|| self.0.validate(&decode(edits)?))
    }

    fn mutant_file(&self, edits: Bytes) -> Reply {
        answer(|| self.0.mutant_file(&decode(edits)?))
    }

    fn export(&self, format: Bytes) -> Reply {
        answer(|| self.0.export(&decode::<String>(format)?))
    }

    fn repair(&self, request: Bytes, host: HostRef<'_>) -> Reply {
        answer(|| self.0.repair(&decode(request)?, &ImportedHost(host)))
    }

    fn behaviour(&self) -> Reply<ROption<BehaviourBox>> {
        let export = |behaviour| BehaviourBox::from_value(Exported(behaviour), TD_Opaque);
        guard(|| Ok(self.0.behaviour()?.map(export).into()))
    }

    fn queries(&self) -> Reply<ROption<QueriesBox>> {
        let export = |queries| QueriesBox::from_value(Exported(queries), TD_Opaque);
        guard(|| Ok(self.0.queries()?.map(export).into()))
    }
}

impl RawBehaviour for Exported<dyn Behaviour> {
    fn signature(&self) -> Reply {
        answer(|| self.0.signature())
    }

    fn check(&self, request: Bytes, host: HostRef<'_>) -> Reply {
        answer(|| self.0.check(&decode(request)?, &ImportedHost(host)))
    }

    fn generate(&self, request: Bytes, host: HostRef<'_>) -> Reply {
        answer(|| self.0.generate(&decode(request)?, &ImportedHost(host)))
    }

    fn coverage(&self, request: Bytes, host: HostRef<'_>) -> Reply {
        answer(|| self.0.coverage(&decode(request)?, &ImportedHost(host)))
    }

    fn walk(&self, request: Bytes, host: HostRef<'_>) -> Reply {
        answer(|| self.0.walk(&decode(request)?, &ImportedHost(host)))
    }

    fn imitate(&self, request: Bytes, host: HostRef<'_>) -> Reply {
        answer(|| self.0.imitate(&decode(request)?, &ImportedHost(host)))
    }

    fn oracle(&self, scenario: Bytes) -> Reply<OracleBox> {
        guard(|| Ok(OracleBox::from_value(Exported(self.0.oracle(&decode(scenario)?)?), TD_Opaque)))
    }

    fn partner(&self, request: Bytes) -> Reply<ROption<PartnerBox>> {
        let export = |partner| PartnerBox::from_value(Exported(partner), TD_Opaque);
        guard(|| Ok(self.0.partner(&decode(request)?)?.map(export).into()))
    }
}

impl RawPartner for Exported<dyn Partner> {
    fn initial(&mut self) -> Reply {
        answer(|| self.0.initial())
    }

    fn offers(&mut self, state: u32) -> Reply {
        answer(|| self.0.offers(StateId(state)))
    }

    fn receive(&mut self, state: u32, event: Bytes) -> Reply {
        answer(|| self.0.receive(StateId(state), &decode(event)?))
    }

    fn describe(&self, state: u32) -> Reply {
        answer(|| self.0.describe(StateId(state)))
    }
}

impl RawOracle for Exported<dyn Oracle> {
    fn boot(&mut self) -> Reply {
        answer(|| self.0.boot())
    }

    fn react(&mut self, state: u32, input: Bytes) -> Reply {
        answer(|| self.0.react(StateId(state), &decode(input)?))
    }

    fn inputs(&mut self, state: u32) -> Reply {
        answer(|| self.0.inputs(StateId(state)))
    }

    fn faults_shown(&mut self, values: Bytes) -> Reply {
        answer(|| self.0.faults_shown(&decode::<Vec<_>>(values)?))
    }

    fn fault_reads(&self, fault: u32) -> Reply {
        answer(|| self.0.fault_reads(fault))
    }
}

struct ImportedHost<'a>(HostRef<'a>);

impl Host for ImportedHost<'_> {
    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }

    fn progress(&self, progress: &Progress) {
        self.0.progress(encode(progress));
    }

    fn tests(&self, chunk: Vec<Test>) {
        self.0.tests(encode(&chunk));
    }
}
