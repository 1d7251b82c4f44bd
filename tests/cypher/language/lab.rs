//! The plugin and Neo4j, joined without the daemon.

use std::time::Duration;

use mutrig_input::{Source, Table};
use mutrig_neo4j::{Attempt, Database, Session, Trial};
use mutrig_sdk::{
    Access, Answer, Comparison, Fields, File, Likeness, Message, Model, Queries, Statement,
};
use mutrig_tests::{NEO4J_PASSWORD, Neo4j};

pub struct Subject {
    pub model: Box<dyn Model>,
    pub queries: Box<dyn Queries>,
    pub statements: Vec<Statement>,
}

pub struct Mutant {
    pub operator: String,
    pub description: String,
    pub edits: Message,
    pub text: String,
}

impl Subject {
    pub fn load(text: &str) -> mutrig_sdk::Result<Self> {
        let file = File { name: "test.cypher".into(), bytes: text.into() };
        let model = mutrig_cypher::plugin().formalisms[0].load(&file)?;
        let queries = model.queries()?.expect("it has queries");
        Ok(Self { statements: queries.statements()?, model, queries })
    }

    pub fn mutants(&self) -> Vec<Mutant> {
        let view = self.model.view().unwrap();
        let mut all = Vec::new();
        for operator in mutrig_cypher::plugin().operators {
            let mutations = operator.mutate_encoded(&view).unwrap();
            all.extend(mutations.into_iter().map(|it| (operator.info().name, it)));
        }
        let edits = Vec::from_iter(all.iter().map(|(_, it)| it.edits.clone()));
        let mutant = |index: u32| {
            let (operator, mutation) = all[index as usize].clone();
            let (description, edits) = (mutation.description, mutation.edits);
            let variant = self
                .queries
                .variant(&edits)
                .unwrap_or_else(|cause| panic!("{description}: {cause}"));
            Mutant { operator, description, edits, text: variant.command.text }
        };
        self.model.sift(&edits).unwrap().into_iter().map(mutant).collect()
    }

    pub fn on<'a>(&self, setup: &'a [String], parameters: &'a Fields) -> Trial<'a> {
        let writes = self.statements.iter().any(|it| it.command.access != Access::Reads);
        Trial { setup, parameters, writes, timeout: Duration::from_secs(120) }
    }

    /// Runs a statement and its probes, and gives what others are compared with.
    pub fn baseline(
        &self,
        statement: u32,
        trial: &Trial,
        session: &mut Session,
    ) -> Attempt<Comparison> {
        let Statement { command, probes, .. } = &self.statements[statement as usize];
        let texts = Vec::from_iter([command].into_iter().chain(probes).map(|it| it.text.as_str()));
        let mut answers = run(session, trial, &texts)?.into_iter();
        let original = answers.next().expect("it was run")?;
        let probes = answers.map(|answer| answer.ok().map(|it| it.rows)).collect();
        Ok(Comparison { statement, original, probes, others: Vec::new() })
    }

    pub fn judge(
        &self,
        baseline: &Comparison,
        text: &str,
        trial: &Trial,
        session: &mut Session,
    ) -> Attempt<Likeness> {
        let others = vec![run(session, trial, &[text])?.remove(0)?];
        Ok(self.queries.compare(&Comparison { others, ..baseline.clone() }).unwrap().remove(0))
    }
}

pub fn run(session: &mut Session, trial: &Trial, texts: &[&str]) -> Attempt<Vec<Attempt<Answer>>> {
    session.run(trial, texts).unwrap().map_err(|(_, failure)| failure)
}

pub fn with_session<T>(work: impl FnOnce(&mut Session) -> T) -> T {
    let is_set = std::env::var("NEO4J_PASSWORD").is_ok_and(|password| password == NEO4J_PASSWORD);
    assert!(is_set, "use tests/run, or set NEO4J_PASSWORD={NEO4J_PASSWORD}");
    let neo4j = Neo4j::shared();
    let table = Table::parse(&Source::new("test", format!("uri = \"{}\"", neo4j.uri))).unwrap();
    work(&mut Session::new(&Database::read(table).unwrap(), Default::default()))
}
