//! The jobs that only show something: `export`, `doctor` and `plugin list`.

use mutrig_input::Item;
use mutrig_proto as proto;
use mutrig_proto::event::Kind;
use mutrig_proto::{Export, Offer, Outcome};
use mutrig_target::{Finding, Health};

use crate::campaign::Campaign;
use crate::context::Context;
use crate::error::Result;
use crate::plugins::Catalogue;
use crate::queries;
use crate::subject::Subject;

pub fn export(subject: &Subject, options: &Export, context: &Context) -> Result<Outcome> {
    let formats: Vec<_> =
        subject.formalism.exports.iter().map(|format| (format.as_str(), format)).collect();
    let format = Item::option("--to", &options.format).choice(&formats)?;
    context.emit_document(&subject.model.export(format)?.bytes);
    Ok(Outcome::Clean)
}

pub fn doctor(
    campaign: Option<Campaign>,
    catalogue: &Catalogue,
    context: &Context,
) -> Result<Outcome> {
    let mut healthy = report(crate::targets::examine_host(), context);
    if let Some(campaign) = campaign {
        healthy &= report(examine(campaign, catalogue, context)?, context);
    }
    Ok(if healthy { Outcome::Clean } else { Outcome::Finding })
}

fn examine(campaign: Campaign, catalogue: &Catalogue, context: &Context) -> Result<Vec<Finding>> {
    if campaign.application.is_some() {
        return queries::examine(&campaign, context);
    }
    let subject = Subject::new(campaign, catalogue)?;
    if subject.model.queries()?.is_some() {
        return queries::examine(&subject.campaign, context);
    }
    let mut driven = subject.driven()?;
    let mut oracle = driven.behaviour.oracle(&driven.interface.scenario)?;
    let actions = driven.interface.scenario.roles.len();
    let detail = format!("a `{}` model with {actions} actions", subject.formalism.name);
    report(vec![Health::Good.of(subject.campaign.model.display().to_string(), detail)], context);
    Ok(subject.rig(&mut driven.interface, &mut *oracle)?.examine())
}

/// Sends the findings, and says whether none is a problem.
fn report(findings: Vec<Finding>, context: &Context) -> bool {
    let healthy = findings.iter().all(|finding| finding.health != Health::Problem);
    for Finding { health, subject, detail } in findings {
        let health = match health {
            Health::Good => proto::Health::Good,
            Health::Warning => proto::Health::Warning,
            Health::Problem => proto::Health::Problem,
        };
        context.emit(Kind::Finding(proto::Finding { health: health.into(), subject, detail }));
    }
    healthy
}

pub fn list_plugins(catalogue: &Catalogue, context: &Context) -> Outcome {
    let offer = |kind: &str, name: &str, summary, origin| {
        context.emit(Kind::Offer(Offer { kind: kind.into(), name: name.into(), summary, origin }));
    };
    for formalism in &catalogue.formalisms {
        let summary = format!("Reads {}", formalism.object.info().extensions.join(" "));
        offer("formalism", &formalism.name, summary, formalism.origin());
    }
    for operator in &catalogue.operators {
        offer("operator", &operator.name, operator.object.info().summary, operator.origin());
    }
    Outcome::Clean
}
