//! The second shape of job: mutants of queries, run on a database.
//!
//! - `cases` makes a campaign's cases ready, and `run` tries the mutants on them.
//! - `trial` judges mutants on one case, over the connections of a `pool`.
//! - `killing` finds the data that survivors lack.
//! - `application` has a user's own tests judge the mutants.
//! - `score` holds what is known of each mutant, and gives the verdict.

mod application;

mod cases;
mod killing;
mod pool;
mod run;
mod score;
mod trial;

use mutrig_input::Position;
use mutrig_neo4j::{Database, Session};
use mutrig_sdk::{File, Model, Queries};
use mutrig_target::{Finding, Health};

pub use application::run as run_application;
pub use run::run;

use crate::campaign::Campaign;
use crate::context::Context;
use crate::error::Result;
use crate::plugins::Catalogue;

/// For `mutrig doctor`.
pub fn examine(campaign: &Campaign, context: &Context) -> Result<Vec<Finding>> {
    let database = database(campaign)?;
    Ok(vec![match Session::new(&database, context.permit()).is_empty() {
        Ok(true) => Health::Good.of(database.address(), "an empty Neo4j database"),
        Ok(false) => Health::Good.of(database.address(), "a Neo4j database with data"),
        Err(cause) => Health::Problem.of(database.address(), cause.to_string()),
    }])
}

fn database(campaign: &Campaign) -> Result<Database> {
    let missing = || {
        let error = campaign.at.error("there is no `[target]` to run queries on");
        error.help("this needs a campaign file whose `[target]` has `kind = \"neo4j\"`")
    };
    let mut table = campaign.placement.table()?.ok_or_else(missing)?;
    table.require("kind")?.choice(&[("neo4j", ())])?;
    Ok(Database::read(table)?)
}

/// Reads text in the database's language, whatever its file is called.
fn load(file: &File, catalogue: &Catalogue) -> Result<Box<dyn Model>> {
    let name = format!("{}{}", file.name, mutrig_neo4j::ENDING);
    Ok(catalogue.formalism_for(&File { name, bytes: Vec::new() })?.load(file)?)
}

fn queries_of(model: &dyn Model, at: &Position) -> Result<Box<dyn Queries>> {
    Ok(model.queries()?.ok_or_else(|| at.error("this is no file of queries"))?)
}
