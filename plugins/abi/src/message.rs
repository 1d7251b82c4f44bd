use serde::{Deserialize, Serialize};

use crate::data::{Error, Result};

/// Plain data as MessagePack. The daemon passes a model's view and edits on without reading them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Message(#[serde(with = "serde_bytes")] pub Vec<u8>);

impl Message {
    pub fn encode<T: Serialize + ?Sized>(value: &T) -> Self {
        Self(rmp_serde::to_vec_named(value).expect("plain data always serialises"))
    }

    pub fn decode<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        rmp_serde::from_slice(&self.0).map_err(|cause| Error::Protocol(cause.to_string()))
    }
}
