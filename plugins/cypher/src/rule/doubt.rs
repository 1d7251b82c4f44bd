//! How much of a value can change from run to run, and the rest of it as text.

use itertools::Itertools;
use mutrig_sdk::{Datum, Fields};

use super::Rule;
use crate::text::{literal, quoted};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    #[default]
    None,
    /// A list's order.
    Order,
    /// The order of any list within it.
    InnerOrder,
    /// All but the length of a list or a path.
    Content,
    /// A time or an id: it changes, but seldom so as to turn a comparison.
    Fleeting,
    /// All but whether it is null.
    Random,
    All,
}

impl Doubt {
    /// That of a list, given that of its elements.
    pub fn listed(self) -> Self {
        match self {
            Self::None => Self::None,
            Self::Order | Self::InnerOrder => Self::InnerOrder,
            _ => Self::Content,
        }
    }

    /// That of an element, given that of its list.
    pub fn element(self) -> Self {
        match self {
            Self::Order => Self::None,
            Self::Content => Self::All,
            _ => self,
        }
    }

    /// That of a result that may depend on every detail of the value.
    pub fn spread(self) -> Self {
        if matches!(self, Self::None | Self::Fleeting) { self } else { Self::All }
    }

    /// None up to the limit, and else all.
    pub fn beyond(self, limit: Self) -> Self {
        if self <= limit { Self::None } else { Self::All }
    }
}

impl Rule {
    /// What is certain of a value. Nodes and relationships go by their content, never by their ids.
    pub fn certain(&self, value: &Datum, doubt: Doubt) -> String {
        let inner = if doubt == Doubt::InnerOrder { doubt } else { Doubt::None };
        match value {
            Datum::List(all) | Datum::Path(all) if doubt == Doubt::Content => {
                format!("[{} of ?]", all.len())
            }
            Datum::Null if doubt < Doubt::All => "null".into(),
            _ if doubt >= Doubt::Content => "?".into(),
            Datum::Float(number) => rounded(*number),
            Datum::List(all) => {
                let mut all = all.iter().map(|element| self.certain(element, inner)).collect_vec();
                if doubt != Doubt::None {
                    all.sort();
                }
                format!("[{}]", all.join(", "))
            }
            Datum::Path(parts) => parts.iter().map(|part| self.certain(part, inner)).join("-"),
            Datum::Map(fields) => self.fields(fields, |key| inner.max(self.keys.of_map(key))),
            Datum::Node(node) => self.node(node),
            Datum::Relationship(relationship) => self.relationship(relationship),
            _ => literal(value),
        }
    }

    pub fn node(&self, node: &mutrig_sdk::Node) -> String {
        let labels: String =
            node.labels.iter().sorted().map(|it| format!(":{}", quoted(it))).collect();
        let doubt = |key: &str| self.keys.of_element(&node.labels, key);
        format!("({labels} {})", self.fields(&node.properties, doubt))
    }

    pub fn relationship(&self, relationship: &mutrig_sdk::Relationship) -> String {
        let mutrig_sdk::Relationship { kind, properties, .. } = relationship;
        let doubt = |key: &str| self.keys.of_element(std::slice::from_ref(kind), key);
        format!("[:{} {}]", quoted(kind), self.fields(properties, doubt))
    }

    fn fields(&self, fields: &Fields, doubt: impl Fn(&str) -> Doubt) -> String {
        let field = |(key, value): (&String, _)| {
            let doubt = doubt(key);
            // A value that may be anything may also be absent.
            (doubt < Doubt::All).then(|| format!("{}: {}", quoted(key), self.certain(value, doubt)))
        };
        format!("{{{}}}", fields.iter().filter_map(field).join(", "))
    }
}

/// The last digits of a sum depend on the order of its terms. A whole float equals its integer,
/// as it does in Cypher, where `DISTINCT` and `min` may return either.
fn rounded(number: f64) -> String {
    const WHOLE: f64 = 1e10;
    if number.abs() < 1e-12 {
        return "0".into();
    }
    if number.abs() >= WHOLE && number.abs() < WHOLE * 1e5 && number.fract() == 0.0 {
        return number.to_string();
    }
    format!("{number:.9e}").parse().unwrap_or(number).to_string()
}
