//! The structures in which Bolt 5 carries graph, temporal and spatial values.

use std::io::Result;

use mutrig_abi::data::{Datum, Fields, Node, Relationship, Zone};

use super::{Packed, malformed};

pub fn unpack(packed: &Packed) -> Result<Datum> {
    Ok(match packed {
        Packed::Null => Datum::Null,
        Packed::Bool(value) => Datum::Bool(*value),
        Packed::Int(value) => Datum::Int(*value),
        Packed::Float(value) => Datum::Float(*value),
        Packed::Bytes(bytes) => Datum::Bytes(bytes.clone()),
        Packed::Text(text) => Datum::Text(text.clone()),
        Packed::List(items) => Datum::List(unpack_all(items)?),
        Packed::Map(entries) => Datum::Map(fields(entries)?),
        Packed::Structure(tag, parts) => structure(*tag, parts)?,
    })
}

pub fn unpack_all(items: &[Packed]) -> Result<Vec<Datum>> {
    items.iter().map(unpack).collect()
}

fn fields(entries: &[(String, Packed)]) -> Result<Fields> {
    entries.iter().map(|(key, value)| Ok((key.clone(), unpack(value)?))).collect()
}

fn structure(tag: u8, parts: &[Packed]) -> Result<Datum> {
    use Packed::{Float, Int, List, Map, Text};
    let moment = |seconds, nanos, zone| Datum::DateTime { seconds, nanos: nanos as u32, zone };
    Ok(match (tag, parts) {
        (b'N', &[Int(id), List(ref labels), Map(ref properties), ..]) => {
            let labels = labels
                .iter()
                .filter_map(|it| if let Text(it) = it { Some(it.clone()) } else { None });
            Datum::Node(Box::new(Node {
                id,
                labels: labels.collect(),
                properties: fields(properties)?,
            }))
        }
        (b'R', &[Int(id), Int(start), Int(end), Text(ref kind), Map(ref properties), ..]) => {
            relationship(id, [start, end], kind, properties)?
        }
        (b'P', [List(nodes), List(relationships), List(indices)]) => {
            path(&unpack_all(nodes)?, relationships, indices)
                .ok_or_else(|| malformed("a broken path"))?
        }
        (b'D', &[Int(days)]) => Datum::Date(days),
        (b't', &[Int(nanos)]) => Datum::Time { nanos, offset: None },
        (b'T', &[Int(nanos), Int(offset)]) => Datum::Time { nanos, offset: Some(offset as i32) },
        (b'd', &[Int(seconds), Int(nanos)]) => moment(seconds, nanos, None),
        (b'I', &[Int(seconds), Int(nanos), Int(offset)]) => {
            moment(seconds, nanos, Some(Zone::Offset(offset as i32)))
        }
        (b'i', &[Int(seconds), Int(nanos), Text(ref name)]) => {
            moment(seconds, nanos, Some(Zone::Named(name.clone())))
        }
        (b'E', &[Int(months), Int(days), Int(seconds), Int(nanos)]) => {
            Datum::Duration { months, days, seconds, nanos: nanos as i32 }
        }
        (b'X', &[Int(srid), Float(x), Float(y)]) => Datum::Point { srid, coordinates: vec![x, y] },
        (b'Y', &[Int(srid), Float(x), Float(y), Float(z)]) => {
            Datum::Point { srid, coordinates: vec![x, y, z] }
        }
        _ => return Err(malformed(&format!("the unknown structure {tag:#x}"))),
    })
}

fn relationship(
    id: i64,
    [start, end]: [i64; 2],
    kind: &str,
    properties: &[(String, Packed)],
) -> Result<Datum> {
    let (kind, properties) = (kind.into(), fields(properties)?);
    Ok(Datum::Relationship(Box::new(Relationship { id, start, end, kind, properties })))
}

/// The indices name a relationship and a node in turn. The former count from 1, and are negative
/// where it is walked backwards.
fn path(nodes: &[Datum], relationships: &[Packed], indices: &[Packed]) -> Option<Datum> {
    use Packed::{Int, Map, Structure, Text};
    let id_of = |node: &Datum| if let Datum::Node(node) = node { Some(node.id) } else { None };
    let mut walked = vec![nodes.first()?.clone()];
    for hop in indices.chunks(2) {
        let &[Int(over), Int(to)] = hop else { return None };
        let Structure(b'r', parts) =
            relationships.get((over.unsigned_abs() as usize).checked_sub(1)?)?
        else {
            return None;
        };
        let [Int(id), Text(kind), Map(properties), ..] = &parts[..] else { return None };
        let next = nodes.get(to as usize)?;
        let (from, to) = (id_of(walked.last()?)?, id_of(next)?);
        let ends = if over > 0 { [from, to] } else { [to, from] };
        walked.extend([relationship(*id, ends, kind, properties).ok()?, next.clone()]);
    }
    Some(Datum::Path(walked))
}

pub fn pack_fields(fields: &Fields) -> Packed {
    Packed::map(fields.iter().map(|(key, value)| (key.as_str(), pack(value))))
}

/// No parameter can be an element of a graph, so its properties stand for it.
pub fn pack(datum: &Datum) -> Packed {
    use Packed::{Int, Structure};
    let numbers = |tag, numbers: &[i64]| Structure(tag, numbers.iter().copied().map(Int).collect());
    match *datum {
        Datum::Null => Packed::Null,
        Datum::Bool(value) => Packed::Bool(value),
        Datum::Int(value) => Int(value),
        Datum::Float(value) => Packed::Float(value),
        Datum::Text(ref text) => Packed::text(text),
        Datum::Bytes(ref bytes) => Packed::Bytes(bytes.clone()),
        Datum::List(ref items) | Datum::Path(ref items) => {
            Packed::List(items.iter().map(pack).collect())
        }
        Datum::Map(ref fields) => pack_fields(fields),
        Datum::Node(ref node) => pack_fields(&node.properties),
        Datum::Relationship(ref relationship) => pack_fields(&relationship.properties),
        Datum::Date(days) => numbers(b'D', &[days]),
        Datum::Time { nanos, offset: None } => numbers(b't', &[nanos]),
        Datum::Time { nanos, offset: Some(offset) } => numbers(b'T', &[nanos, offset.into()]),
        Datum::DateTime { seconds, nanos, ref zone } => match zone {
            None => numbers(b'd', &[seconds, nanos.into()]),
            Some(Zone::Offset(offset)) => numbers(b'I', &[seconds, nanos.into(), (*offset).into()]),
            Some(Zone::Named(name)) => {
                Structure(b'i', vec![Int(seconds), Int(nanos.into()), Packed::text(name)])
            }
        },
        Datum::Duration { months, days, seconds, nanos } => {
            numbers(b'E', &[months, days, seconds, nanos.into()])
        }
        Datum::Point { srid, ref coordinates } => {
            let parts = [Int(srid)]
                .into_iter()
                .chain(coordinates.iter().take(3).copied().map(Packed::Float));
            Structure(if coordinates.len() == 2 { b'X' } else { b'Y' }, parts.collect())
        }
    }
}
