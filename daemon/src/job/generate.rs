use mutrig_input::Position;
use mutrig_proto as proto;
use mutrig_proto::event::Kind;
use mutrig_proto::{Generate, Generated, Outcome};
use mutrig_sdk::{Criterion, GenerateRequest, Limit, Status};

use super::Context;
use super::context::limit_name;
use super::subject::{Driven, Subject};
use crate::campaign::Interface;
use crate::error::Result;
use crate::mutants::{Ids, Mutant};
use crate::suite::Test;

pub struct Generation {
    pub tests: Vec<Test>,
    /// Present if the criteria needed them.
    pub mutants: Option<Vec<Mutant>>,
    /// A limit left the suite without some tests, so it cannot give a pass.
    pub cut_short: bool,
}

pub fn generate(mut subject: Subject, options: &Generate, context: &Context) -> Result<Outcome> {
    let campaign = &mut subject.campaign;
    campaign.override_faults(&options.faults);
    campaign.generation.override_criteria(&options.criteria)?;
    campaign.generation.override_operators(&options.operators);
    if let Some(k) = options.k {
        campaign.generation.set_k(&Position::whole("-k"), k)?;
    }
    let driven = subject.driven()?;
    let Some(generation) = suite(&subject, &driven, context)? else { return Ok(Outcome::Finding) };
    emit_tests(&generation.tests, &driven.interface, context);
    let nothing_to_deliver = generation.cut_short && generation.tests.is_empty();
    Ok(if nothing_to_deliver { Outcome::Incomplete } else { Outcome::Clean })
}

pub fn emit_tests(tests: &[Test], interface: &Interface, context: &Context) {
    let named = tests.iter().map(|test| test.named(interface));
    context.emit_chunks(named, |tests| Kind::Tests(proto::Tests { tests }));
}

/// Generates the campaign's suite and reports its mutants, unless the model itself reaches a fault.
pub fn suite(subject: &Subject, driven: &Driven, context: &Context) -> Result<Option<Generation>> {
    let Driven { behaviour, interface } = driven;
    let (names, criteria): (Vec<_>, Vec<_>) = subject.campaign.criteria()?.into_iter().unzip();
    let needs_mutants = criteria
        .iter()
        .any(|criterion| matches!(criterion, Criterion::Faults | Criterion::Mutants));
    let mutants = if needs_mutants { subject.mutants(context)? } else { Vec::new() };
    let request = GenerateRequest {
        scenario: interface.scenario.clone(),
        criteria,
        k: subject.campaign.generation.k,
        mutants: mutants.iter().map(|mutant| mutant.edits.clone()).collect(),
        limits: context.limits(),
    };
    let host = context.host();
    let report = behaviour.generate(&request, &host)?;

    let tests = host.into_tests();
    let cut_short = report.limit.is_some_and(|limit| {
        // The default budgets are meant to leave a few mutants of a large model open.
        matches!(limit, Limit::Time | Limit::Memory)
            || request.limits.states.is_some()
            || tests.iter().all(|test| test.inputs.is_empty())
    });

    let sound = report.violations.is_empty();
    let coverage = names.into_iter().zip(report.coverage).map(|(name, coverage)| proto::Coverage {
        criterion: name.into(),
        covered: coverage.covered,
        total: coverage.total,
    });
    context.emit(Kind::Generated(Generated {
        violations: interface.violations(report.violations),
        criteria: coverage.collect(),
        limit: report.limit.map(limit_name),
        fingerprint: subject.fingerprint(interface),
        cut_short,
    }));
    if !sound {
        return Ok(None);
    }
    let judged = mutants.iter().zip(report.statuses);
    super::mutate::emit(
        judged.map(|(mutant, status)| proto::Mutant {
            status: named(status).into(),
            ..mutant.named()
        }),
        context,
    );

    let mut ids = Ids::default();
    let identify = |test: mutrig_sdk::Test| Test {
        choices: test.choices,
        mutants: test.mutants.iter().map(|&index| mutants[index as usize].id.clone()).collect(),
        ..Test::negative(test.inputs, test.fault, interface, &mut ids)
    };
    let tests = tests.into_iter().map(identify).collect();
    Ok(Some(Generation { tests, mutants: needs_mutants.then_some(mutants), cut_short }))
}

fn named(status: Status) -> proto::Status {
    match status {
        Status::Invalid => proto::Status::Invalid,
        Status::Killed => proto::Status::Killed,
        Status::Survived => proto::Status::Survived,
        Status::Equivalent => proto::Status::Equivalent,
        Status::Harmless => proto::Status::Harmless,
        Status::Unknown => proto::Status::Unknown,
    }
}
