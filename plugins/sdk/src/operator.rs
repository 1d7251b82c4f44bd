use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Message, Mutation, OperatorInfo, Result, ViewId};

/// A plain-data picture of a model, and the edits that can be made to it.
pub trait View: Serialize + DeserializeOwned {
    const NAME: &'static str;
    /// Changes whenever an operator built for the previous value would misread the view.
    const VERSION: u32;
    type Edit: Serialize + DeserializeOwned;

    fn id() -> ViewId {
        ViewId { name: Self::NAME.into(), version: Self::VERSION }
    }
}

/// A kind of fault that can be planted in a model.
pub trait Operator: Send + Sync + 'static {
    type View: View;

    /// In kebab case, such as `remove-arc`.
    fn name(&self) -> &str;
    fn summary(&self) -> &str;
    fn mutate(&self, view: &Self::View) -> Vec<Mutation<Vec<<Self::View as View>::Edit>>>;
}

/// An [`Operator`] as the daemon uses it, knowing neither its view nor its edits.
pub trait AnyOperator: Send + Sync {
    fn info(&self) -> OperatorInfo;
    fn mutate_encoded(&self, view: &Message) -> Result<Vec<Mutation>>;
}

impl<O: Operator> AnyOperator for O {
    fn info(&self) -> OperatorInfo {
        OperatorInfo {
            name: self.name().into(),
            summary: self.summary().into(),
            view: O::View::id(),
        }
    }

    fn mutate_encoded(&self, view: &Message) -> Result<Vec<Mutation>> {
        let encode = |Mutation { description, span, edits }| Mutation {
            description,
            span,
            edits: Message::encode(&edits),
        };
        Ok(self.mutate(&view.decode()?).into_iter().map(encode).collect())
    }
}
