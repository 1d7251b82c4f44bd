//! Puts a scratch database back as it was.

use std::collections::BTreeMap;

use mutrig_abi::data::{Datum, Fields, Graph};
use mutrig_target::Result;

use crate::Session;

/// The nodes and relationships of a database, without its indexes and constraints.
pub struct Backup {
    graph: Graph,
}

impl Backup {
    pub fn take(session: &mut Session) -> Result<Self> {
        Ok(Self { graph: session.graph()? })
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Does nothing if nothing has changed. Otherwise the elements get new ids.
    pub fn restore(&mut self, session: &mut Session) -> Result<()> {
        if session.graph().is_ok_and(|graph| graph == self.graph) {
            return Ok(());
        }
        session.commit(&[("MATCH (n) DETACH DELETE n".into(), Fields::new()), self.creation()])?;
        self.graph = session.graph()?;
        Ok(())
    }

    /// One statement, in which `made` lists the nodes so far, and relationships index into it.
    fn creation(&self) -> (String, Fields) {
        let (mut text, mut parameters) = (String::from("WITH [] AS made\n"), Fields::new());
        let mut rows = |rows: Vec<Datum>| {
            let name = format!("p{}", parameters.len());
            parameters.insert(name.clone(), Datum::List(rows));
            format!("UNWIND ${name} AS row")
        };
        let mut positions = BTreeMap::new();
        for (labels, nodes) in grouped(&self.graph.nodes, |node| &node.labels) {
            for node in &nodes {
                positions.insert(node.id, Datum::Int(positions.len() as i64));
            }
            let rows = rows(nodes.iter().map(|node| Datum::Map(node.properties.clone())).collect());
            let labels: String = labels.iter().map(|label| tag(label)).collect();
            text += &format!(
                "CALL {{ {rows} CREATE (n{labels}) SET n = row RETURN collect(n) AS new }}\nWITH made + new AS made\n"
            );
        }
        for (kind, relationships) in grouped(&self.graph.relationships, |it| &it.kind) {
            let position = |id| positions.get(&id).cloned().unwrap_or_default();
            let each = relationships.iter().map(|it| {
                Datum::List(vec![
                    position(it.start),
                    position(it.end),
                    Datum::Map(it.properties.clone()),
                ])
            });
            let (rows, kind) = (rows(each.collect()), tag(kind));
            text += &format!(
                "CALL {{ WITH made {rows} WITH made[row[0]] AS a, made[row[1]] AS b, row CREATE (a)-[r{kind}]->(b) SET r = row[2] }}\n"
            );
        }
        (text + "RETURN 0", parameters)
    }
}

fn grouped<'a, T, K: Ord>(items: &'a [T], key: impl Fn(&'a T) -> K) -> BTreeMap<K, Vec<&'a T>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    items.iter().for_each(|item| groups.entry(key(item)).or_default().push(item));
    groups
}

/// Cypher resolves `\u0060` before it looks for backticks, so a backslash is escaped too.
fn tag(name: &str) -> String {
    format!(":`{}`", name.replace('\\', "\\u005C").replace('`', "``"))
}
