use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Health, Outcome, State, Status, Verdict};

/// An enumeration as people and JSON see it: `VERDICT_PASS` is `pass`.
pub trait Word: TryFrom<i32> {
    fn word(&self) -> String;
}

macro_rules! words {
    ($($enumeration:ty),*) => {$(
        impl Word for $enumeration {
            fn word(&self) -> String {
                self.as_str_name().split_once('_').unwrap_or_default().1.to_lowercase()
            }
        }
    )*};
}

words!(Health, Outcome, State, Status, Verdict);

pub fn serialize<E: Word, S: Serializer>(number: &i32, serializer: S) -> Result<S::Ok, S::Error> {
    let specified = E::try_from(*number).ok().filter(|_| *number != 0);
    specified.map(|value| value.word()).serialize(serializer)
}

pub fn deserialize<'de, E: Word, D: Deserializer<'de>>(deserializer: D) -> Result<i32, D::Error> {
    let Some(word) = Option::<String>::deserialize(deserializer)? else { return Ok(0) };
    let mut words = (1..).map_while(|number| Some((number, E::try_from(number).ok()?.word())));
    let known = words.find(|known| known.1 == word).map(|known| known.0);
    known.ok_or_else(|| D::Error::custom(format!("`{word}` means nothing here")))
}
