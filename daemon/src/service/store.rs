//! Jobs, their events and how far they have come, in SQLite.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use mutrig_input::Position;
use mutrig_proto::event::Kind;
use mutrig_proto::{Event, Job, JobRequest, Reply, State};
use prost::Message;
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use tokio::sync::Mutex;

use super::config::Keep;

pub const FILE: &str = "jobs.sqlite";
const VERSION: u32 = 1;
const SCHEMA: &str = "
    CREATE TABLE jobs (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        owner TEXT NOT NULL,
        key TEXT,
        digest INTEGER NOT NULL,
        remote INTEGER NOT NULL,
        job BLOB NOT NULL,
        cancelled INTEGER NOT NULL DEFAULT 0,
        outcome INTEGER,
        finished INTEGER,
        UNIQUE (owner, key)
    );
    CREATE INDEX by_end ON jobs (finished);
    CREATE TABLE events (
        job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
        sequence INTEGER NOT NULL,
        event BLOB NOT NULL,
        UNIQUE (job, sequence)
    );
    CREATE TABLE parts (
        job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
        part INTEGER NOT NULL,
        message BLOB NOT NULL,
        UNIQUE (job, part)
    );";
const RECORD: &str = "SELECT number, job, remote, cancelled, outcome, digest FROM jobs";
/// What one read of events may hold, besides its first event.
const BATCH_BYTES: usize = 256 << 10;

/// What is stored of a job besides its events. Each shard's reply is a part too, under its number.
#[derive(Clone, Copy)]
pub enum Part {
    Request = -1,
    /// The reply that planned the job which it repeats.
    Earlier = -2,
    /// The reply that planned it, or said which board it wants.
    Plan = -3,
}

#[derive(Clone)]
pub struct Record {
    pub number: i64,
    pub job: Job,
    pub is_remote: bool,
    pub is_cancelled: bool,
    /// Of the request as it was submitted.
    pub digest: i64,
}

/// Readers have a connection of their own, so that they never hold a job up.
#[derive(Clone)]
pub struct Store {
    writer: Arc<Mutex<Connection>>,
    reader: Arc<Mutex<Connection>>,
}

impl Store {
    pub fn open(path: &Path) -> mutrig_input::Result<Self> {
        let at = Position::whole(path.display());
        let failed = |cause| at.error(format!("cannot open the job store: {cause}"));
        let writer = Connection::open(path).map_err(failed)?;
        let version: u32 =
            writer.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(failed)?;
        if version > VERSION {
            return Err(at.error(format!(
                "the job store has version {version}, and this mutrig reads up to {VERSION}"
            )));
        }
        writer
            .execute_batch("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")
            .map_err(failed)?;
        if version == 0 {
            writer
                .execute_batch(&format!("BEGIN; {SCHEMA} PRAGMA user_version = {VERSION}; COMMIT"))
                .map_err(failed)?;
        }
        let [writer, reader] =
            [writer, Connection::open(path).map_err(failed)?].map(|it| Arc::new(Mutex::new(it)));
        Ok(Self { writer, reader })
    }

    /// Gives the record its number.
    pub async fn insert(
        &self,
        mut record: Record,
        request: JobRequest,
        earlier: Option<Reply>,
    ) -> Result<Record> {
        self.write(true, move |db| {
            let Record { job, is_remote, digest, .. } = &record;
            let insert =
                "INSERT INTO jobs (id, owner, key, digest, remote, job) VALUES (?, ?, ?, ?, ?, ?)";
            db.execute(
                insert,
                params![job.id, job.owner, request.key, digest, is_remote, job.encode_to_vec()],
            )?;
            record.number = db.last_insert_rowid();
            put(db, record.number, Part::Request as i64, &request)?;
            earlier.iter().try_for_each(|it| put(db, record.number, Part::Earlier as i64, it))?;
            add_events(db, record.number, [crate::job::started(&record.job.id, &request)])?;
            Ok(record)
        })
        .await
    }

    /// Stores all of it or none. The event `finished` ends the job.
    pub async fn append(
        &self,
        job: i64,
        events: Vec<Kind>,
        part: Option<(i64, Reply)>,
    ) -> Result<()> {
        let outcome = if let Some(Kind::Finished(finished)) = events.last() {
            Some(finished.outcome)
        } else {
            None
        };
        self.write(outcome.is_some(), move |db| {
            add_events(db, job, events)?;
            part.iter().try_for_each(|(part, reply)| put(db, job, *part, reply))?;
            if outcome.is_some() {
                db.execute(
                    "UPDATE jobs SET outcome = ?, finished = ? WHERE number = ?",
                    params![outcome, now(), job],
                )?;
                db.execute(
                    "DELETE FROM parts WHERE job = ? AND part NOT IN (?, ?)",
                    [job, Part::Request as i64, Part::Plan as i64],
                )?;
            }
            Ok(())
        })
        .await
    }

    pub async fn cancel(&self, job: i64) -> Result<()> {
        self.write(true, move |db| {
            db.execute("UPDATE jobs SET cancelled = 1 WHERE number = ?", [job]).map(drop)
        })
        .await
    }

    pub async fn prune(&self, keep: Keep) -> Result<usize> {
        let prune = "DELETE FROM jobs WHERE finished < ? OR number IN
            (SELECT number FROM jobs WHERE finished NOT NULL ORDER BY number DESC LIMIT -1 OFFSET ?)";
        self.write(false, move |db| {
            db.execute(
                prune,
                params![now().saturating_sub_unsigned(keep.time.as_secs()), keep.jobs],
            )
        })
        .await
    }

    pub async fn find(&self, id: String) -> Result<Option<Record>> {
        self.read(move |db| {
            db.query_row(&format!("{RECORD} WHERE id = ?"), [id], read_record).optional()
        })
        .await
    }

    pub async fn find_key(&self, owner: String, key: String) -> Result<Option<Record>> {
        self.read(move |db| {
            db.query_row(
                &format!("{RECORD} WHERE owner = ? AND key = ?"),
                [owner, key],
                read_record,
            )
            .optional()
        })
        .await
    }

    pub async fn list(&self, after: i64, unfinished: bool, count: u32) -> Result<Vec<Record>> {
        let filter = if unfinished { "AND finished IS NULL" } else { "" };
        let list = format!("{RECORD} WHERE number > ? {filter} ORDER BY number LIMIT ?");
        self.read(move |db| {
            db.prepare(&list)?.query_map(params![after, count], read_record)?.collect()
        })
        .await
    }

    /// The next few.
    pub async fn events(&self, job: i64, after: u64) -> Result<Vec<Event>> {
        self.read(move |db| {
            let mut select = db.prepare_cached(
                "SELECT event FROM events WHERE job = ? AND sequence > ? ORDER BY sequence",
            )?;
            let mut rows = select.query([job, after.try_into().unwrap_or(i64::MAX)])?;
            let mut events = Vec::new();
            let mut bytes = 0;
            while bytes < BATCH_BYTES
                && let Some(row) = rows.next()?
            {
                bytes += row.get_ref(0)?.as_blob()?.len() + size_of::<Event>();
                events.push(message(row, 0)?);
            }
            Ok(events)
        })
        .await
    }

    pub async fn part<M: Message + Default + 'static>(
        &self,
        job: i64,
        part: Part,
    ) -> Result<Option<M>> {
        let select = "SELECT message FROM parts WHERE job = ? AND part = ?";
        self.read(move |db| {
            db.query_row(select, [job, part as i64], |row| message(row, 0)).optional()
        })
        .await
    }

    pub async fn shards(&self, job: i64) -> Result<Vec<(u32, Reply)>> {
        let select = "SELECT part, message FROM parts WHERE job = ? AND part >= 0 ORDER BY part";
        self.read(move |db| {
            db.prepare(select)?
                .query_map([job], |row| Ok((row.get(0)?, message(row, 1)?)))?
                .collect()
        })
        .await
    }

    /// Whatever is committed outlasts the process. With `flush` it outlasts a power cut too.
    async fn write<T: Send + 'static>(
        &self,
        flush: bool,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        on(&self.writer, move |db| {
            db.pragma_update(None, "synchronous", if flush { "FULL" } else { "NORMAL" })?;
            let transaction = db.unchecked_transaction()?;
            work(&transaction).and_then(|result| transaction.commit().map(|()| result))
        })
        .await
    }

    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        on(&self.reader, work).await
    }
}

async fn on<T: Send + 'static>(
    connection: &Arc<Mutex<Connection>>,
    work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
) -> Result<T> {
    // Waiting for the connection takes no thread.
    let connection = connection.clone().lock_owned().await;
    tokio::task::spawn_blocking(move || work(&connection)).await.expect("a query does not panic")
}

pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() as i64)
}

fn add_events(db: &Connection, job: i64, events: impl IntoIterator<Item = Kind>) -> Result<()> {
    let last: i64 = db
        .prepare_cached("SELECT coalesce(max(sequence), 0) FROM events WHERE job = ?")?
        .query_row([job], |row| row.get(0))?;
    let mut insert = db.prepare_cached("INSERT INTO events VALUES (?, ?, ?)")?;
    events.into_iter().zip(last + 1..).try_for_each(|(kind, sequence)| {
        let event = Event { sequence: sequence as u64, kind: Some(kind) };
        insert.execute(params![job, sequence, event.encode_to_vec()]).map(drop)
    })
}

fn put(db: &Connection, job: i64, part: i64, message: &impl Message) -> Result<()> {
    db.prepare_cached("INSERT INTO parts VALUES (?, ?, ?)")?
        .execute(params![job, part, message.encode_to_vec()])
        .map(drop)
}

fn message<M: Message + Default>(row: &Row, column: usize) -> Result<M> {
    let decoded = M::decode(row.get_ref(column)?.as_blob()?);
    decoded.map_err(|cause| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Blob, cause.into())
    })
}

fn read_record(row: &Row) -> Result<Record> {
    let outcome: Option<i32> = row.get(4)?;
    let state = if outcome.is_some() { State::Finished } else { State::Queued };
    let job = Job { state: state.into(), outcome: outcome.unwrap_or(0), ..message(row, 1)? };
    Ok(Record {
        number: row.get(0)?,
        job,
        is_remote: row.get(2)?,
        is_cancelled: row.get(3)?,
        digest: row.get(5)?,
    })
}
