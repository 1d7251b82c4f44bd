//! JUnit XML, as both Ant's schema and Jenkins's have it. Nothing is `skipped`, which CI servers
//! take for success: what is undecided is an `error`.

use std::time::SystemTime;

use hashbrown::HashMap;
use mutrig_draw::escaped;
use mutrig_proto::{Failure, Mutant, Report, Status, Verdict, Word};

use super::conclusion::{self, Conclusion, was_executed};

pub const START: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- A report of mutrig -->\n";
/// Of the tests that fail in one way, this many repeat the whole story.
const MAX_EXPLAINED: usize = 20;

struct Case {
    class: String,
    name: String,
    verdict: Verdict,
    /// The kind of trouble, in one word.
    kind: String,
    message: String,
    detail: String,
}

struct Suite {
    name: &'static str,
    cases: Vec<Case>,
    remarks: Vec<String>,
}

impl Case {
    fn new(class: &str, name: &str, verdict: Verdict, message: &str) -> Self {
        let [class, name, message] = [class, name, message].map(String::from);
        Self { class, name, verdict, kind: verdict.word(), message, detail: String::new() }
    }

    fn xml(&self) -> String {
        let [class, name, kind, message] =
            [&self.class, &self.name, &self.kind, &self.message].map(|it| escaped(it));
        let head = format!(r#"    <testcase classname="{class}" name="{name}" time="0""#);
        let element = match self.verdict {
            Verdict::Pass => return head + "/>\n",
            Verdict::Fail => "failure",
            _ => "error",
        };
        let detail = escaped(if self.detail.is_empty() { &self.message } else { &self.detail });
        let trouble =
            format!(r#"<{element} type="{kind}" message="{message}">{detail}</{element}>"#);
        format!("{head}>\n      {trouble}\n    </testcase>\n")
    }
}

pub fn junit(report: &Report, explain: impl Fn(&Failure) -> String) -> String {
    let conclusion = Conclusion::of(report);
    let file = report.started.as_ref().map_or("", |it| &it.file);
    let mut suites = vec![tests(report, file, explain), mutants(report, file, conclusion.ran)];
    suites.push(whole(report, file, &conclusion));
    suites.retain(|suite| !suite.cases.is_empty() || !suite.remarks.is_empty());

    let (mut xml, file) = (format!("{START}<testsuites>\n"), escaped(file));
    let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let (timestamp, verdict) = (now.trim_end_matches('Z'), conclusion.verdict.word());
    for (id, Suite { name, cases, remarks }) in suites.iter().enumerate() {
        let count = |verdict| cases.iter().filter(|case| case.verdict == verdict).count();
        let (tests, failures) = (cases.len(), count(Verdict::Fail));
        let errors = tests - failures - count(Verdict::Pass);
        xml += &format!(
            r#"  <testsuite id="{id}" package="mutrig" name="{name} of {file}" tests="{tests}" failures="{failures}" errors="{errors}" time="0" timestamp="{timestamp}" hostname="localhost">
    <properties><property name="verdict" value="{verdict}"/></properties>
{}    <system-out>{}</system-out>
    <system-err/>
  </testsuite>
"#,
            String::from_iter(cases.iter().map(Case::xml)),
            escaped(&remarks.join("\n"))
        );
    }
    xml + "</testsuites>\n"
}

fn tests(report: &Report, file: &str, explain: impl Fn(&Failure) -> String) -> Suite {
    let mut failures = HashMap::new();
    for failure in &report.failures {
        failures.extend(failure.tests.iter().enumerate().map(|(rank, id)| (id, (failure, rank))));
    }
    let cases = report.results.iter().map(|result| {
        let class = format!("{}.tests", class(file));
        let case = Case::new(&class, &result.id, conclusion::verdict(result), result.reason());
        let Some(&(failure, rank)) = failures.get(&result.id) else { return case };
        let detail = match rank < MAX_EXPLAINED {
            true => explain(failure),
            false => format!("it fails like test {}", failure.tests[0]),
        };
        Case { kind: failure.kind.clone(), message: failure.summary.clone(), detail, ..case }
    });
    Suite { name: "tests", cases: cases.collect(), remarks: Vec::new() }
}

/// Mutants are cases where they are what the job judged: in a run on firmware, the tests are.
/// A score that reaches its threshold excuses those that were not killed.
fn mutants(report: &Report, file: &str, ran: bool) -> Suite {
    let mut suite = Suite { name: "mutants", cases: Vec::new(), remarks: Vec::new() };
    let is_enough = report.score.as_ref().is_some_and(|it| it.minimum.is_some() && !it.below);
    for mutant @ Mutant { id, operator, description, .. } in &report.mutants {
        let (name, status) = (format!("{description} ({id})"), mutant.status());
        let is_judged = !ran || was_executed(mutant);
        let verdict = match (status, &mutant.suppressed) {
            (_, Some(reason)) => {
                suite.remarks.push(format!("suppressed: {name}: {reason}"));
                continue;
            }
            (Status::Invalid | Status::Equivalent | Status::Harmless, _) => continue,
            (Status::Killed, _) => Verdict::Pass,
            (Status::Survived, _) => Verdict::Fail,
            (Status::Unknown | Status::Unspecified, _) => Verdict::Inconclusive,
        };
        let facts = [Some(status.word()), mutant.at.clone(), mutant.reason.clone()];
        let message = Vec::from_iter(facts.into_iter().flatten()).join(": ");
        if is_judged && (verdict == Verdict::Pass || !is_enough) {
            let class = format!("{}.{operator}", class(file));
            let case = Case::new(&class, &name, verdict, &message);
            suite.cases.push(Case { kind: status.word(), ..case });
        } else if verdict != Verdict::Pass {
            suite.remarks.push(format!("{message}: {name}"));
        }
    }
    suite
}

/// One case for the job as a whole, so that no verdict rests on the other cases alone.
fn whole(report: &Report, file: &str, conclusion: &Conclusion) -> Suite {
    let objections = Vec::from_iter(conclusion.objections.iter().map(|it| it.1.as_str()));
    let message = match objections.is_empty() {
        true => format!("the verdict is {}", conclusion.verdict.word()),
        false => objections.join("; "),
    };
    let score = report.score.iter().map(|it| format!("score: {} of {}", it.killed, it.total));
    let caveats = report.caveats.iter().map(|caveat| format!("caveat: {caveat}"));
    let case = Case::new(&class(file), "verdict", conclusion.verdict, &message);
    Suite { name: "verdict", cases: vec![case], remarks: score.chain(caveats).collect() }
}

/// CI servers split a class's name at its dots.
fn class(file: &str) -> String {
    file.trim_start_matches(['.', '/']).replace('.', "_")
}
