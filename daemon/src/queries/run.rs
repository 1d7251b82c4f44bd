//! Runs the mutants of a file's queries on a campaign's cases.

use mutrig_input::Position;
use mutrig_neo4j::Failure;
use mutrig_proto::event::Kind;
use mutrig_proto::{Outcome, Run, Status, TestResult, Verdict};
use mutrig_sdk::{Likeness, Samples, Statement};

use super::cases::{self, Case};
use super::killing::Hunt;
use super::pool::Pool;
use super::score::{self, Scored};
use super::trial::{Baseline, Query, kill};
use crate::campaign::CaseEntry;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::subject::Subject;

pub fn run(subject: &Subject, options: &Run, context: &Context) -> Result<Outcome> {
    let database = super::database(&subject.campaign)?;
    let at = Position::whole(subject.campaign.model.display());
    let plain = super::queries_of(&*subject.model, &at)?;
    let statements = plain.statements()?;
    statements.iter().try_for_each(cases::require_undoable)?;
    let mut entries = subject.campaign.cases.clone();
    entries.extend(
        options
            .suite
            .as_ref()
            .map(|it| cases::read(it.as_ref()))
            .transpose()?
            .into_iter()
            .flatten(),
    );
    let has_cases = !entries.is_empty();
    if !has_cases {
        let at = subject.campaign.at.clone();
        entries.push(CaseEntry { at, name: Some("existing-data".into()), ..CaseEntry::default() });
    }

    let mut pool = Pool::open(&database, context)?;
    let ready =
        |(entry, number)| Case::new(entry, number, &statements, pool.one(), subject.catalogue);
    let cases = entries.iter().zip(1..).map(ready).collect::<Result<Vec<_>>>()?;
    if let Some(at) = cases.iter().flat_map(|case| &case.left_out).next() {
        context.emit(Kind::Caveat(format!(
            "{at}: a setup's indexes and constraints are left out, since a rollback would not undo \
             them; create beforehand those that the queries rely on"
        )));
    }
    let hunt = options
        .killing_data
        .as_ref()
        .map(|file| Hunt::new(file.as_ref(), &database, pool.one()))
        .transpose()?;
    if hunt.is_none() {
        require_served(&statements, &cases)?;
    }

    let model = plain.informed(&samples(&cases, &mut pool)?)?;
    let queries = super::queries_of(&*model, &at)?;
    let query = |(statement, index)| Query {
        queries: &*queries,
        index,
        statement,
        timeout: database.timeout,
    };
    let all = Vec::from_iter(statements.iter().zip(0..).map(query));
    let scoring = &subject.campaign.scoring;
    let (baselines, results) = baselines(&cases, &all, &mut pool)?;
    if results.iter().any(|result| result.verdict() == Verdict::Fail) {
        context.note("a query does not give the expected rows, so no mutant was run");
        return score::conclude(
            Vec::new(),
            results,
            baselines.len() as u64,
            false,
            scoring,
            context,
        );
    }

    let score =
        |mutant| Scored::new(mutant, &*queries, |index| &statements[index as usize].command);
    let mut mutants =
        subject.mutants_of(&*model, context)?.into_iter().map(score).collect::<Result<Vec<_>>>()?;
    if mutants.is_empty() {
        return Err(at.error("the queries have no mutant").into());
    }
    let mut steps = baselines.len() as u64;
    let ran = baselines.iter().zip(0..).try_for_each(|((case, query, baseline), done)| {
        context.progress("queries run on cases", done, Some(baselines.len() as u64), 0);
        try_case(case, *query, baseline, &mut mutants, &mut pool).map(|runs| steps += runs)
    });
    // Cases that are kept take the place of the existing data, so they must kill what that did.
    let hunted = match hunt.filter(|_| ran.is_ok()) {
        Some(hunt) => hunt.run(&all, &mut mutants, !has_cases, &mut pool, context),
        None => Ok(()),
    };
    let outcome = score::conclude(mutants, results, steps, ran.is_ok(), scoring, context)?;

    ran.and(hunted).map(|()| outcome)
}

fn require_served(statements: &[Statement], cases: &[Case]) -> Result<()> {
    let is_served = |index| cases.iter().any(|case| case.queries.contains(&index));
    let Some(index) = (0..statements.len()).find(|&index| !is_served(index)) else { return Ok(()) };
    let Statement { at, parameters, .. } = &statements[index];
    let needs = if parameters.is_empty() {
        String::new()
    } else {
        format!(" with `params` for {}", parameters.join(", "))
    };
    let help = format!("add a `[[case]]`{needs}, or have cases made with `--killing-data FILE`");
    Err(at.error("no case runs this query").help(help).into())
}

/// Also finds the setups that fail.
fn samples(cases: &[Case], pool: &mut Pool) -> Result<Samples> {
    let graphs = pool.map(cases, true, |session, case| {
        session.sample(&case.setup, &case.parameters)?.map_err(|(index, failure)| {
            blame(case.setup_at.get(index).unwrap_or(&case.at), "the setup", case, &failure)
        })
    })?;
    let mut samples = Samples::default();
    for (case, graph) in cases.iter().zip(graphs) {
        samples.parameters.push(case.parameters.clone());
        samples.graph.nodes.extend(graph.nodes);
        samples.graph.relationships.extend(graph.relationships);
    }
    Ok(samples)
}

type Pairing<'a> = (&'a Case, u32, Baseline<'a>);

/// Runs each query on each of its cases, and checks the expected rows.
fn baselines<'a>(
    cases: &'a [Case],
    queries: &[Query<'a>],
    pool: &mut Pool,
) -> Result<(Vec<Pairing<'a>>, Vec<TestResult>)> {
    let pairs = Vec::from_iter(
        cases.iter().flat_map(|case| case.queries.iter().map(move |&it| (case, queries[it]))),
    );
    let baselines = pool.map(&pairs, true, |session, &(case, query)| {
        let baseline = Baseline::take(session, query, &case.setup, &case.parameters)?;
        Ok((
            case,
            query.index,
            baseline.map_err(|it| blame(&query.statement.at, "the query", case, &it))?,
        ))
    })?;
    let check = |case: &Case| {
        let own = baselines.iter().find(|it| std::ptr::eq(it.0, case));
        let likeness =
            case.expected.clone().zip(own).map(|(rows, own)| own.2.allows(rows)).transpose()?;
        Ok(score::result(
            &case.id,
            match likeness {
                Some(Likeness::Different(how)) => {
                    Some(format!("the expected rows are not the query's: {how}"))
                }
                Some(Likeness::Open(why)) => {
                    Some(format!("the query gave other rows, which it leaves open: {why}"))
                }
                Some(Likeness::Same) | None => None,
            },
        ))
    };
    let results = cases.iter().map(check).collect::<Result<_>>()?;
    Ok((baselines, results))
}

fn blame(at: &Position, what: &str, case: &Case, failure: &Failure) -> Error {
    let message = format!("{what} fails on `{}`: {}", case.id, failure.text());
    match failure {
        Failure::Undecided(_) => Error::Rig(format!("{at}: {message}")),
        _ => at.error(message).into(),
    }
}

/// Runs the query's open mutants, and gives their number.
fn try_case(
    case: &Case,
    query: u32,
    baseline: &Baseline,
    mutants: &mut [Scored],
    pool: &mut Pool,
) -> Result<u64> {
    let is_open =
        |mutant: &&mut Scored| mutant.variant.as_ref().is_some_and(|it| it.statement == query);
    let open = Vec::from_iter(mutants.iter_mut().filter(is_open));
    let texts =
        Vec::from_iter(open.iter().flat_map(|it| &it.variant).map(|it| it.command.text.as_str()));
    let judgements = baseline.judge_all(&texts, pool)?;
    let has_kill = judgements.iter().any(|it| kill(it).is_some());
    let unsteady = if has_kill { baseline.unsteady(pool.one())? } else { None };
    let runs = open.len() as u64;
    for (mutant, judgement) in open.into_iter().zip(judgements) {
        let on_case = |what: &str| format!("on `{}`: {what}", case.id);
        match (&judgement, kill(&judgement), &unsteady) {
            (_, Some(how), None) => mutant.settle(Status::Killed, on_case(how)),
            (_, Some(_), Some(how)) => mutant.suspect(
                Status::Unknown,
                on_case(&format!("the original differs from itself: {how}")),
            ),
            (Err(Failure::Malformed(cause)), ..) => mutant.settle(Status::Invalid, cause),
            (Err(Failure::IllTyped(cause)), ..) => mutant.suspect(Status::Invalid, on_case(cause)),
            (Err(failure), ..) => mutant.suspect(Status::Unknown, on_case(failure.text())),
            (Ok(Likeness::Open(why)), ..) => mutant.suspect(Status::Survived, on_case(why)),
            (Ok(_), ..) => {}
        }
    }
    Ok(runs)
}
