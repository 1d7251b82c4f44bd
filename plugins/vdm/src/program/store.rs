//! The values of a program's variables.

use crate::{Data, Program};

/// One value for each of [`Program::variables`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Store(pub(crate) Vec<Data>);

impl Store {
    pub fn values(&self) -> &[Data] {
        &self.0
    }
}

impl Program {
    pub fn initial(&self) -> Store {
        Store(self.variables().iter().map(|variable| variable.initial.clone()).collect())
    }

    /// Appends the store. Equal stores give equal bytes, in a program and in its mutants.
    pub fn encode(&self, store: &Store, bytes: &mut Vec<u8>) {
        for (variable, value) in self.variables().iter().zip(&store.0) {
            variable.ty.encode(value, bytes);
        }
    }

    /// Takes what [`Self::encode`] wrote off the front of the bytes.
    pub fn decode(&self, bytes: &mut &[u8]) -> Store {
        Store(self.variables().iter().map(|variable| variable.ty.decode(bytes)).collect())
    }

    /// Such as `credit = 10, mode = <Idle>`.
    pub fn describe(&self, store: &Store) -> String {
        let pairs = self.variables().iter().zip(&store.0);
        let pairs = pairs.map(|(it, value)| format!("{} = {value}", crate::quote(&it.name)));
        pairs.collect::<Vec<_>>().join(", ")
    }
}
