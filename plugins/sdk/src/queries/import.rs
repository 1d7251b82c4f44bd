use mutrig_abi::raw::QueriesBox;

use super::Queries;
use crate::import::proxy::{Proxy, data, object};
use crate::wire::encode;
use crate::{
    Comparison, Likeness, Message, Model, Proposal, ProposeRequest, Result, Samples, Statement,
    Variant,
};

impl Queries for Proxy<QueriesBox> {
    fn statements(&self) -> Result<Vec<Statement>> {
        data(self.0.statements())
    }

    fn informed(&self, samples: &Samples) -> Result<Box<dyn Model>> {
        Ok(Box::new(Proxy(object(self.0.informed(encode(samples)))?)))
    }

    fn variant(&self, edits: &Message) -> Result<Variant> {
        data(self.0.variant(encode(edits)))
    }

    fn compare(&self, comparison: &Comparison) -> Result<Vec<Likeness>> {
        data(self.0.compare(encode(comparison)))
    }

    fn propose(&self, request: &ProposeRequest) -> Result<Vec<Proposal>> {
        data(self.0.propose(encode(request)))
    }

    fn shrink(&self, proposal: &Proposal) -> Result<Vec<Proposal>> {
        data(self.0.shrink(encode(proposal)))
    }
}
