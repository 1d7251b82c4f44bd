use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Properties, parameters or the entries of a map.
pub type Fields = BTreeMap<String, Datum>;

/// A value in a graph database.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Datum {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    List(Vec<Datum>),
    Map(Fields),
    Node(Box<Node>),
    Relationship(Box<Relationship>),
    /// Nodes and relationships in turn, as they were walked.
    Path(Vec<Datum>),
    /// Days since 1970.
    Date(i64),
    /// Since midnight on the local clock. The offset is in seconds, and a local time has none.
    Time {
        nanos: i64,
        offset: Option<i32>,
    },
    /// Since 1970: in UTC if it has a zone, and else on the local clock.
    DateTime {
        seconds: i64,
        nanos: u32,
        zone: Option<Zone>,
    },
    Duration {
        months: i64,
        days: i64,
        seconds: i64,
        nanos: i32,
    },
    Point {
        srid: i64,
        coordinates: Vec<f64>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Zone {
    /// Seconds east of Greenwich.
    Offset(i32),
    Named(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// Tells nodes apart within one answer, and means nothing beyond it.
    pub id: i64,
    pub labels: Vec<String>,
    pub properties: Fields,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Relationship {
    pub id: i64,
    pub start: i64,
    pub end: i64,
    pub kind: String,
    pub properties: Fields,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub relationships: Vec<Relationship>,
}
