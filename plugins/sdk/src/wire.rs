//! Plain data to and from the bytes that cross the boundary.

use mutrig_abi::raw::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Message, Result};

pub fn encode<T: Serialize + ?Sized>(value: &T) -> Bytes {
    Message::encode(value).0.into()
}

pub fn decode<T: DeserializeOwned>(bytes: Bytes) -> Result<T> {
    Message(bytes.into_vec()).decode()
}
