//! PackStream, the encoding of Bolt's values.

use std::io::Result;

use super::malformed;

const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Packed {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Bytes(Vec<u8>),
    Text(String),
    List(Vec<Packed>),
    Map(Vec<(String, Packed)>),
    /// A tag and up to 15 fields.
    Structure(u8, Vec<Packed>),
}

impl Packed {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// The entry of a map. Of several with one key, the last counts.
    pub fn entry(&mut self, key: &str) -> Option<&mut Self> {
        let Self::Map(entries) = self else { return None };
        entries.iter_mut().rfind(|entry| entry.0 == key).map(|entry| &mut entry.1)
    }

    pub fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Null => out.push(0xc0),
            Self::Bool(value) => out.push(0xc2 + u8::from(*value)),
            Self::Int(value @ -16..=127) => out.push(*value as u8),
            Self::Int(value) => out.extend([0xcb].into_iter().chain(value.to_be_bytes())),
            Self::Float(value) => out.extend([0xc1].into_iter().chain(value.to_be_bytes())),
            Self::Bytes(bytes) => {
                header(out, None, 0xce, bytes.len());
                out.extend(bytes);
            }
            Self::Text(text) => encode_text(text, out),
            Self::List(items) => {
                header(out, Some(0x90), 0xd6, items.len());
                items.iter().for_each(|item| item.encode(out));
            }
            Self::Map(entries) => {
                header(out, Some(0xa0), 0xda, entries.len());
                for (key, value) in entries {
                    encode_text(key, out);
                    value.encode(out);
                }
            }
            Self::Structure(tag, fields) => {
                out.extend([0xb0 | fields.len() as u8, *tag]);
                fields.iter().for_each(|field| field.encode(out));
            }
        }
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader(bytes);
        let value = reader.value(0)?;
        if reader.0.is_empty() { Ok(value) } else { Err(malformed("bytes after a value")) }
    }
}

fn encode_text(text: &str, out: &mut Vec<u8>) {
    header(out, Some(0x80), 0xd2, text.len());
    out.extend(text.as_bytes());
}

/// A small size goes into the `tiny` marker, and any other into four bytes after the `wide` one.
fn header(out: &mut Vec<u8>, tiny: Option<u8>, wide: u8, size: usize) {
    match tiny.filter(|_| size < 16) {
        Some(tiny) => out.push(tiny | size as u8),
        None => out.extend([wide].into_iter().chain((size as u32).to_be_bytes())),
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn value(&mut self, depth: usize) -> Result<Packed> {
        if depth > MAX_DEPTH {
            return Err(malformed(&format!("a value that nests more than {MAX_DEPTH} deep")));
        }
        let marker = self.take(1)?[0];
        Ok(match marker {
            0x00..=0x7f | 0xf0.. => Packed::Int((marker as i8).into()),
            0xc0 => Packed::Null,
            0xc1 => Packed::Float(f64::from_bits(self.number(8)?)),
            0xc2 | 0xc3 => Packed::Bool(marker == 0xc3),
            0xc8..=0xcb => {
                let width = 1 << (marker & 3);
                let spare = 64 - 8 * width;
                Packed::Int((self.number(width)? << spare) as i64 >> spare)
            }
            0xcc..=0xce => Packed::Bytes(self.sized(marker)?.into()),
            0x80..=0x8f | 0xd0..=0xd2 => {
                let text = String::from_utf8(self.sized(marker)?.into());
                Packed::Text(text.map_err(|_| malformed("text that is no UTF-8"))?)
            }
            0x90..=0x9f | 0xd4..=0xd6 => Packed::List(
                (0..self.size(marker)?).map(|_| self.value(depth + 1)).collect::<Result<_>>()?,
            ),
            0xa0..=0xaf | 0xd8..=0xda => Packed::Map(
                (0..self.size(marker)?).map(|_| self.entry(depth + 1)).collect::<Result<_>>()?,
            ),
            0xb0..=0xbf => {
                let tag = self.take(1)?[0];
                let fields = (0..marker & 15).map(|_| self.value(depth + 1));
                Packed::Structure(tag, fields.collect::<Result<_>>()?)
            }
            _ => return Err(malformed(&format!("the unknown marker {marker:#x}"))),
        })
    }

    fn entry(&mut self, depth: usize) -> Result<(String, Packed)> {
        match self.value(depth)? {
            Packed::Text(key) => Ok((key, self.value(depth)?)),
            _ => Err(malformed("a key that is no text")),
        }
    }

    fn size(&mut self, marker: u8) -> Result<usize> {
        Ok(if marker < 0xc0 {
            (marker & 15).into()
        } else {
            self.number(1 << (marker & 3))? as usize
        })
    }

    fn sized(&mut self, marker: u8) -> Result<&'a [u8]> {
        let size = self.size(marker)?;
        self.take(size)
    }

    fn number(&mut self, width: usize) -> Result<u64> {
        Ok(self.take(width)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| malformed("a value that is cut short"))
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn random(rng: &mut Rng, depth: u32) -> Packed {
        let size = rng.usize(..20);
        let text = |rng: &mut Rng| (0..size).map(|_| rng.char(..)).collect();
        match rng.u8(..if depth == 0 { 6 } else { 9 }) {
            0 => Packed::Null,
            1 => Packed::Bool(rng.bool()),
            2 => Packed::Int(rng.i64(..) >> rng.u8(..64)),
            3 => Packed::Float(rng.f64()),
            4 => Packed::Bytes(vec![rng.u8(..); size]),
            5 => Packed::Text(text(rng)),
            6 => Packed::List((0..size).map(|_| random(rng, depth - 1)).collect()),
            7 => Packed::Map((0..size).map(|_| (text(rng), random(rng, depth - 1))).collect()),
            _ => Packed::Structure(b'N', (0..size % 16).map(|_| random(rng, depth - 1)).collect()),
        }
    }

    #[test]
    fn what_is_encoded_decodes_and_no_part_of_it_does() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..2000 {
            let (value, mut bytes) = (random(&mut rng, 2), Vec::new());
            value.encode(&mut bytes);
            assert_eq!(Packed::decode(&bytes).unwrap(), value);
            assert!(Packed::decode(&bytes[..rng.usize(..bytes.len())]).is_err());
        }
    }

    #[test]
    fn narrow_forms_decode() {
        let decode = |bytes: &[u8]| Packed::decode(bytes).unwrap();
        assert_eq!(decode(&[0xc8, 0x80]), Packed::Int(-128));
        assert_eq!(decode(&[0xc9, 0x7f, 0xff]), Packed::Int(32767));
        assert_eq!(decode(&[0xca, 0xff, 0xff, 0x7f, 0xff]), Packed::Int(-32769));
        assert_eq!(decode(&[0xd0, 1, b'a']), Packed::text("a"));
        assert_eq!(decode(&[0xd5, 0, 1, 0xc0]), Packed::List(vec![Packed::Null]));
    }

    #[test]
    fn absurd_sizes_and_depths_are_refused() {
        assert!(Packed::decode(&[0xd6, 0xff, 0xff, 0xff, 0xff]).is_err());
        assert!(Packed::decode(&[0x91; 100_000]).is_err());
    }
}
