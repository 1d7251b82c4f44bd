use abi_stable::sabi_trait::TD_Opaque;
use mutrig_abi::raw::{Bytes, ModelBox, RawQueries, Reply};

use super::Queries;
use crate::export::{Exported, answer, guard};
use crate::wire::decode;

impl RawQueries for Exported<dyn Queries> {
    fn statements(&self) -> Reply {
        answer(|| self.0.statements())
    }

    fn informed(&self, samples: Bytes) -> Reply<ModelBox> {
        guard(|| Ok(ModelBox::from_value(Exported(self.0.informed(&decode(samples)?)?), TD_Opaque)))
    }

    fn variant(&self, edits: Bytes) -> Reply {
        answer(|| self.0.variant(&decode(edits)?))
    }

    fn compare(&self, comparison: Bytes) -> Reply {
        answer(|| self.0.compare(&decode(comparison)?))
    }

    fn propose(&self, request: Bytes) -> Reply {
        answer(|| self.0.propose(&decode(request)?))
    }

    fn shrink(&self, proposal: Bytes) -> Reply {
        answer(|| self.0.shrink(&decode(proposal)?))
    }
}
