//! The one form in bytes of each value of a type. No range has a say in it, so mutants share it.

use mutrig_search::varint::{put, take};

use super::{Data, Type};

impl Type {
    pub(crate) fn encode(&self, value: &Data, bytes: &mut Vec<u8>) {
        match (self.shape(), value) {
            (Self::Quotes(quotes), Data::Quote(quote)) => {
                put(quotes.iter().position(|it| it == quote).unwrap_or(0) as u64, bytes);
            }
            (Self::Set(element) | Self::Seq(element), _) => {
                put(value.size() as u64, bytes);
                value.items().iter().for_each(|item| element.encode(item, bytes));
            }
            (Self::Map(types), _) => {
                put(value.size() as u64, bytes);
                for (key, image) in value.pairs() {
                    types[0].encode(key, bytes);
                    types[1].encode(image, bytes);
                }
            }
            (Self::Record(record), _) => {
                let fields = record.fields.iter().zip(value.items());
                fields.for_each(|((_, ty), field)| ty.encode(field, bytes));
            }
            _ => put(((value.int() << 1) ^ (value.int() >> 63)) as u64, bytes),
        }
    }

    pub(crate) fn decode(&self, bytes: &mut &[u8]) -> Data {
        match self.shape() {
            Self::Int(..) => {
                let zigzag = take(bytes);
                Data::Int((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
            }
            Self::Quotes(quotes) => Data::Quote(quotes[take(bytes) as usize]),
            Self::Set(element) => Data::set((0..take(bytes)).map(|_| element.decode(bytes))),
            Self::Seq(element) => Data::seq((0..take(bytes)).map(|_| element.decode(bytes))),
            Self::Map(types) => Data::map(
                (0..take(bytes)).map(|_| (types[0].decode(bytes), types[1].decode(bytes))),
            ),
            Self::Record(record) => record.make(record.fields.iter().map(|it| it.1.decode(bytes))),
            _ => Data::Bool(take(bytes) != 0),
        }
    }
}
