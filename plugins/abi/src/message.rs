use serde::{Deserialize, Serialize};

use crate::data::{Error, Result};

/// Plain data as MessagePack. The daemon passes a model's view and edits on without reading them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Message(#[serde(with = "serde_bytes")] pub Vec<u8>);

impl Message {
    pub fn encode<T: Serialize + ?Sized>(value: &T) -> Self {
        // `to_vec_named` would turn a lack of memory into a panic that blames the plugin.
        let mut bytes = Vec::new();
        rmp_serde::encode::write_named(&mut bytes, value).expect("plain data always serialises");
        Self(bytes)
    }

    /// The one list that has the items of all these lists, such as several mutants' edits.
    pub fn join<'a>(lists: impl IntoIterator<Item = &'a Self>) -> Result<Self> {
        let (mut length, mut items) = (0, Vec::new());
        for Self(list) in lists {
            let mut rest = &list[..];
            let header = rmp::decode::read_array_len(&mut rest);
            length += header.map_err(|cause| Error::Protocol(cause.to_string()))?;
            items.extend(rest);
        }
        let mut bytes = Vec::new();
        rmp::encode::write_array_len(&mut bytes, length).expect("a vector takes any bytes");
        Ok(Self([bytes, items].concat()))
    }

    pub fn decode<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        rmp_serde::from_slice(&self.0).map_err(|cause| Error::Protocol(cause.to_string()))
    }
}
