//! Translates the JavaScript of GraphWalker and SCXML into the guard and action language.
//!
//! `syntax` parses it, `variables` finds the variables and their types, and `meaning` writes what
//! it means, with JavaScript's conversions spelt out.

mod meaning;
mod syntax;
mod variables;

use mutrig_input::{Result, Source};
use mutrig_sdk::views::chart::{Chart, Code, Guard, Kind, Site};

use crate::edit::statements_mut;
use meaning::Meaning;
use syntax::{Expression, Refusal};
use variables::Variables;

/// The function whose call gives an output or raises a signal. Its first argument is the name.
pub const EMIT: &str = "$emit";

/// The name of the quote that stands for the empty string.
pub const EMPTY: &str = "(empty)";

/// A script that has been parsed.
struct Script<'a> {
    /// The model whose variables it sees.
    scope: String,
    code: &'a Code,
    statements: Vec<syntax::Statement>,
    /// None for a prelude.
    site: Option<Site>,
}

/// Replaces all code in the chart. The preludes, each with its scope, run before all else.
pub fn translate(chart: &mut Chart, preludes: Vec<(String, Code)>, source: &Source) -> Result<()> {
    let refuse =
        |code: &Code, cause: Refusal| source.error(code.span.start as usize, cause.to_string());
    let written = chart.clone();
    let actions = written.sites().flat_map(|site| {
        let (scope, statements) = (scope(&written, site), written.statements(site).iter());
        statements.filter_map(move |it| Some((scope, it.code()?, Some(site))))
    });
    let mut scripts = Vec::new();
    for (scope, code, site) in preludes.iter().map(|it| (it.0.as_str(), &it.1, None)).chain(actions)
    {
        let statements = syntax::statements(&code.text).map_err(|cause| refuse(code, cause))?;
        scripts.push(Script { scope: scope.into(), code, statements, site });
    }
    let mut variables = Variables::of(&scripts);
    for site in written.sites() {
        statements_mut(chart, site).clear();
    }
    // What is not a first value runs as the outermost region starts.
    let start = written.states.iter().position(|it| it.kind == Kind::Initial && it.region == 0);
    let mut declaring = true;
    for Script { scope, code, statements, site } in &scripts {
        for statement in statements {
            declaring =
                declaring && site.is_none() && variables.initialise(scope, &code.text, statement);
            if let Some(site) = site.or(start.map(Site::Entry)).filter(|_| !declaring) {
                let meaning =
                    Meaning::new(&mut variables, scope, &code.text).step(statement, code.span);
                statements_mut(chart, site).push(meaning.map_err(|cause| refuse(code, cause))?);
            }
        }
    }
    for (id, transition) in chart.transitions.iter_mut().enumerate() {
        if let Guard::When(code) = &mut transition.guard {
            let mut meaning =
                Meaning::new(&mut variables, scope(&written, Site::Effect(id)), &code.text);
            let condition = syntax::expression(&code.text).and_then(|it| meaning.condition(&it));
            code.text = condition.map_err(|cause| refuse(code, cause))?;
        }
    }
    let span = scripts.first().map(|it| it.code.span).unwrap_or_default();
    chart.declarations = Code { text: variables.declarations(), span };
    Ok(())
}

fn scope(chart: &Chart, site: Site) -> &str {
    let target = match site {
        Site::Effect(transition) => chart.transitions[transition].target,
        Site::Entry(_) | Site::Exit(_) => None,
    };
    &chart.states[target.unwrap_or(chart.owner(site))].model
}

impl Script<'_> {
    /// Every variable that it assigns, with the value.
    fn assignments(&self) -> Vec<(&str, &Expression)> {
        let (mut pending, mut found) = (Vec::from_iter(self.statements.iter().rev()), Vec::new());
        while let Some(statement) = pending.pop() {
            match statement {
                syntax::Statement::Assign(name, value) => found.push((name.as_str(), value)),
                syntax::Statement::If(_, then, otherwise) => {
                    pending.extend(otherwise.iter().chain(then))
                }
                syntax::Statement::Call(..) => {}
            }
        }
        found
    }
}
