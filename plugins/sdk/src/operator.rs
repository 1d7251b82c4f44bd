use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Message, Mutation, OperatorInfo, Result, Table, ViewId};

/// A plain-data picture of a model, and the edits that can be made to it.
pub trait View: Clone + Serialize + DeserializeOwned + 'static {
    const NAME: &'static str;
    /// Changes whenever an operator built for the previous value would misread the view.
    const VERSION: u32;
    type Edit: Serialize + DeserializeOwned;

    fn id() -> ViewId {
        ViewId { name: Self::NAME.into(), version: Self::VERSION }
    }
}

/// One for each mutant, with the edits that make it.
pub type Mutations<V> = Vec<Mutation<Vec<<V as View>::Edit>>>;

/// A kind of fault that can be planted in a model.
pub trait Operator: Clone + Send + Sync + 'static {
    type View: View;

    /// Lets the model drop, unreported, the mutants that it knows to be repeated, equivalent or
    /// meaningless. Otherwise all are kept, and those that make no model show as `invalid`.
    const SIFTED: bool = false;

    /// In kebab case, such as `remove-arc`.
    fn name(&self) -> &str;
    fn summary(&self) -> &str;
    /// Takes its options from the campaign's `[operators.NAME]`. A key that it leaves is an error.
    fn configure(&mut self, _options: &mut Table) -> Result<()> {
        Ok(())
    }
    fn mutate(&self, view: &Self::View) -> Result<Mutations<Self::View>>;
}

/// One of a formalism's own operators: a name, a summary, and the function that lists the mutants.
#[derive(Clone)]
pub struct BuiltIn<V: View>(pub &'static str, pub &'static str, pub fn(&V) -> Mutations<V>);

impl<V: View> Operator for BuiltIn<V> {
    type View = V;

    const SIFTED: bool = true;

    fn name(&self) -> &str {
        self.0
    }

    fn summary(&self) -> &str {
        self.1
    }

    fn mutate(&self, view: &V) -> Result<Mutations<V>> {
        Ok(self.2(view))
    }
}

/// An [`Operator`] as the daemon uses it, knowing neither its view nor its edits.
pub trait AnyOperator: Send + Sync {
    fn info(&self) -> OperatorInfo;
    fn configured(&self, options: Table) -> Result<Box<dyn AnyOperator>>;
    fn mutate_encoded(&self, view: &Message) -> Result<Vec<Mutation>>;
}

impl<O: Operator> AnyOperator for O {
    fn info(&self) -> OperatorInfo {
        OperatorInfo {
            name: self.name().into(),
            summary: self.summary().into(),
            view: O::View::id(),
            sifted: O::SIFTED,
        }
    }

    fn configured(&self, options: Table) -> Result<Box<dyn AnyOperator>> {
        Ok(Box::new(with_options(self.clone(), options)?))
    }

    fn mutate_encoded(&self, view: &Message) -> Result<Vec<Mutation>> {
        let encode = |Mutation { description, span, edits }| Mutation {
            description,
            span,
            edits: Message::encode(&edits),
        };
        Ok(self.mutate(&view.decode()?)?.into_iter().map(encode).collect())
    }
}

pub(crate) fn with_options<O: Operator>(mut operator: O, mut options: Table) -> Result<O> {
    operator.configure(&mut options)?;
    options.finish()?;
    Ok(operator)
}
