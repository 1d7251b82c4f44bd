//! Runs queries on a case's data, in transactions that are never committed.
//!
//! Requests are sent ahead of their replies. After a failure the server ignores all that follows,
//! so nothing can run outside its transaction.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::time::Duration;

use mutrig_abi::data::{Answer, Datum, Fields, Graph};
use mutrig_target::{Error, Permit, Result};

use crate::bolt::message::{self, BEGIN, COMMIT, DISCARD, PULL, RESET, ROLLBACK, RUN};
use crate::bolt::{Connection, Packed, Reply, datum};
use crate::{Database, Failure};

/// The most bytes that wait for their replies, so that neither side blocks in a write.
const WINDOW: usize = 32 << 10;
/// For all but the queries of a trial.
const PATIENCE: Duration = Duration::from_secs(120);
const WHOLE_GRAPH: &str = "MATCH (n) RETURN n AS e UNION ALL MATCH ()-[r]->() RETURN r AS e";
const SOME_OF_GRAPH: &str =
    "MATCH (n) RETURN n AS e LIMIT 10000 UNION ALL MATCH ()-[r]->() RETURN r AS e LIMIT 10000";

/// What queries are run on.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    /// Statements that add to the database's own data.
    pub setup: &'a [String],
    pub parameters: &'a Fields,
    /// Each query then gets a transaction of its own, and its answer shows the graph afterwards.
    pub writes: bool,
    /// For each query.
    pub timeout: Duration,
}

/// What a query gave, or why it gave nothing.
pub type Attempt<T> = std::result::Result<T, Failure>;
/// What was got after a setup. Or else the statement of it that failed, by its index.
pub type AfterSetup<T> = std::result::Result<T, (usize, Failure)>;

/// One connection, which is renewed after a time-out.
pub struct Session<'a> {
    database: &'a Database,
    permit: Permit,
    connection: Option<Connection>,
}

/// What the reply to a request is for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Begin,
    Frame,
    Setup(usize),
    Start,
    Rows,
    Graph,
}

type Request = (Purpose, Vec<u8>);

impl<'a> Session<'a> {
    pub fn new(database: &'a Database, permit: Permit) -> Self {
        Self { database, permit, connection: None }
    }

    /// Reads that follow each other without a failure see the very same elements.
    pub fn run(
        &mut self,
        trial: &Trial,
        queries: &[&str],
    ) -> Result<AfterSetup<Vec<Attempt<Answer>>>> {
        let mut answers = Vec::new();
        while answers.len() < queries.len() {
            let left = &queries[answers.len()..];
            let opening = self.opening(trial, if trial.writes { 1 } else { left.len() });
            let parameters = datum::pack_fields(trial.parameters);
            let transaction = |queries: &[&str]| {
                let mut requests = opening.clone();
                requests.extend(
                    queries
                        .iter()
                        .flat_map(|it| query(it, &parameters, Purpose::Start, Purpose::Rows)),
                );
                if trial.writes {
                    requests.extend(query(
                        WHOLE_GRAPH,
                        &Packed::map([]),
                        Purpose::Graph,
                        Purpose::Graph,
                    ));
                }
                requests.into_iter().chain([(Purpose::Frame, message::encode(ROLLBACK, vec![]))])
            };
            let script =
                left.chunks(if trial.writes { 1 } else { left.len() }).flat_map(transaction);
            match self.play(script, trial.timeout, &mut answers)? {
                None => {}
                Some((Purpose::Begin | Purpose::Frame, failure)) => {
                    return Err(self.refused(&failure));
                }
                Some((Purpose::Setup(index), failure)) => return Ok(Err((index, failure))),
                Some((Purpose::Start | Purpose::Rows, failure)) => answers.push(Err(failure)),
                Some((Purpose::Graph, failure)) => {
                    answers.pop();
                    answers.push(Err(failure));
                }
            }
        }
        Ok(Ok(answers))
    }

    /// The rows of one read of the database's own data.
    pub fn read(&mut self, text: &str) -> Result<Attempt<Vec<Vec<Datum>>>> {
        Ok(self.read_after(&[], &Fields::new(), text)?.map_err(|(_, failure)| failure))
    }

    /// Enough of a case's graph to tell the types of its properties.
    pub fn sample(&mut self, setup: &[String], parameters: &Fields) -> Result<AfterSetup<Graph>> {
        Ok(self.read_after(setup, parameters, SOME_OF_GRAPH)?.map(graph))
    }

    pub fn is_empty(&mut self) -> Result<bool> {
        self.has_no_rows("MATCH (n) RETURN 1 LIMIT 1")
    }

    /// Whether writes that are never committed can still wait for each other's locks.
    pub fn can_contend(&mut self) -> Result<bool> {
        Ok(!self.is_empty()? || !self.read("SHOW CONSTRAINTS")?.is_ok_and(|rows| rows.is_empty()))
    }

    pub(crate) fn graph(&mut self) -> Result<Graph> {
        self.read(WHOLE_GRAPH)?.map(graph).map_err(|failure| self.refused(&failure))
    }

    /// Runs statements in one transaction, and commits it.
    pub(crate) fn commit(&mut self, statements: &[(String, Fields)]) -> Result<()> {
        assert!(self.database.scratch, "only a scratch database is ever changed");
        let run = |(text, parameters): &(String, Fields)| {
            query(text, &datum::pack_fields(parameters), Purpose::Frame, Purpose::Frame)
        };
        let script =
            [self.begin(false, PATIENCE)].into_iter().chain(statements.iter().flat_map(run));
        let script = script.chain([(Purpose::Frame, message::encode(COMMIT, vec![]))]);
        let failed = self.play(script, PATIENCE, &mut Vec::new())?;
        failed.map_or(Ok(()), |(_, failure)| Err(self.refused(&failure)))
    }

    fn has_no_rows(&mut self, text: &str) -> Result<bool> {
        self.read(text)?.map(|rows| rows.is_empty()).map_err(|failure| self.refused(&failure))
    }

    /// A failure of the read itself has the index after the setup's last.
    fn read_after(
        &mut self,
        setup: &[String],
        parameters: &Fields,
        text: &str,
    ) -> Result<AfterSetup<Vec<Vec<Datum>>>> {
        let outcome =
            self.run(&Trial { setup, parameters, writes: false, timeout: PATIENCE }, &[text])?;
        Ok(outcome.and_then(|mut answers| {
            answers.remove(0).map(|it| it.rows).map_err(|failure| (setup.len(), failure))
        }))
    }

    fn opening(&self, trial: &Trial, queries: usize) -> Vec<Request> {
        let time = trial.timeout.saturating_mul(queries as u32).saturating_add(PATIENCE);
        let mut requests = vec![self.begin(!trial.writes && trial.setup.is_empty(), time)];
        let parameters = datum::pack_fields(trial.parameters);
        for (index, text) in trial.setup.iter().enumerate() {
            let [run, _] = query(text, &parameters, Purpose::Setup(index), Purpose::Setup(index));
            requests.extend([run, (Purpose::Setup(index), all_rows(DISCARD))]);
        }
        requests
    }

    /// The server's own time-out is for when it fails to notice that this end has gone.
    fn begin(&self, reads_only: bool, time: Duration) -> Request {
        let milliseconds = i32::try_from(time.as_millis()).unwrap_or(i32::MAX);
        let mut options = vec![("tx_timeout", Packed::Int(milliseconds.into()))];
        options.extend(reads_only.then(|| ("mode", Packed::text("r"))));
        options.extend(self.database.name.as_ref().map(|name| ("db", Packed::text(name))));
        (Purpose::Begin, message::encode(BEGIN, vec![Packed::map(options)]))
    }

    /// Adds answers up to the first failure, and leaves no transaction open.
    fn play(
        &mut self,
        script: impl Iterator<Item = Request>,
        timeout: Duration,
        answers: &mut Vec<Attempt<Answer>>,
    ) -> Result<Option<(Purpose, Failure)>> {
        let mut connection =
            self.connection.take().map_or_else(|| self.database.connect(&self.permit), Ok)?;
        let mut awaited = VecDeque::new();
        let cause = match exchange(&mut connection, script, timeout, &mut awaited, answers) {
            Ok(failed) => {
                self.connection = Some(connection);
                return Ok(failed);
            }
            Err(cause) => cause,
        };
        // This stops the query at once, and closing the connection rolls its transaction back.
        connection.stream().allow(Some(Duration::from_secs(1)));
        let _ = connection.stream().send(&message::encode(RESET, vec![]));
        let purpose = awaited.front().map_or(Purpose::Frame, |awaited| awaited.0);
        let undecided = |text| Ok(Some((purpose, Failure::Undecided(text))));
        match cause.kind() {
            _ if self.permit.has_ended() => Err(Error::Abandoned),
            ErrorKind::TimedOut => {
                undecided(format!("it did not end within {:?}", purpose.patience(timeout)))
            }
            ErrorKind::FileTooLarge | ErrorKind::InvalidData => undecided(cause.to_string()),
            _ => Err(Error::Fatal(format!(
                "the connection to Neo4j at {} was lost: {cause}",
                self.database.address()
            ))),
        }
    }

    fn refused(&self, failure: &Failure) -> Error {
        let text = format!("Neo4j at {} says {}", self.database.address(), failure.text());
        let is_users = ["DatabaseNotFound", "CredentialsExpired", "Forbidden"]
            .iter()
            .any(|it| failure.text().starts_with(it));
        if is_users { self.database.at.error(text).into() } else { Error::Fatal(text) }
    }
}

impl Purpose {
    fn patience(self, timeout: Duration) -> Duration {
        if matches!(self, Self::Start | Self::Rows) { timeout } else { PATIENCE.max(timeout) }
    }
}

/// `awaited` holds the purpose and size of each request that has had no reply.
fn exchange(
    connection: &mut Connection,
    script: impl Iterator<Item = Request>,
    timeout: Duration,
    awaited: &mut VecDeque<(Purpose, usize)>,
    answers: &mut Vec<Attempt<Answer>>,
) -> io::Result<Option<(Purpose, Failure)>> {
    let (mut script, mut waiting, mut failed) = (script.peekable(), 0, None);
    loop {
        let mut bytes = Vec::new();
        while failed.is_none()
            && waiting < WINDOW
            // The server closes the connection on a BEGIN that follows a failure.
            && let Some((purpose, request)) =
                script.next_if(|(purpose, _)| *purpose != Purpose::Begin || awaited.is_empty())
        {
            awaited.push_back((purpose, request.len()));
            waiting += request.len();
            bytes.extend(request);
        }
        let Some(&(purpose, size)) = awaited.front() else { break };
        connection.stream().allow(Some(purpose.patience(timeout)));
        connection.stream().send(&bytes)?;
        match (connection.reply()?, purpose, answers.last_mut()) {
            (Reply::Success(rows), Purpose::Rows, _) => {
                answers.push(Ok(Answer { rows, graph: None }))
            }
            (Reply::Success(rows), Purpose::Graph, Some(Ok(answer))) => {
                answer.graph = Some(graph(rows))
            }
            (Reply::Failure { code, message }, ..) => {
                failed.get_or_insert((purpose, Failure::new(&code, &message)));
            }
            _ => {}
        }
        awaited.pop_front();
        waiting -= size;
    }
    if failed.is_some() {
        connection.stream().allow(Some(PATIENCE));
        connection.stream().send(&message::encode(RESET, vec![]))?;
        let Reply::Success(_) = connection.reply()? else {
            return Err(io::Error::other("a reset failed"));
        };
    }
    Ok(failed)
}

fn query(text: &str, parameters: &Packed, start: Purpose, rows: Purpose) -> [Request; 2] {
    let run = message::encode(RUN, vec![Packed::text(text), parameters.clone(), Packed::map([])]);
    [(start, run), (rows, all_rows(PULL))]
}

fn all_rows(tag: u8) -> Vec<u8> {
    message::encode(tag, vec![Packed::map([("n", Packed::Int(-1))])])
}

fn graph(rows: Vec<Vec<Datum>>) -> Graph {
    let mut graph = Graph::default();
    for element in rows.into_iter().flatten() {
        match element {
            Datum::Node(node) => graph.nodes.push(*node),
            Datum::Relationship(relationship) => graph.relationships.push(*relationship),
            _ => {}
        }
    }
    graph
}
