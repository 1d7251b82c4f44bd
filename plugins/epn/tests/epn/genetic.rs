//! The search for mutants that reach a fault only together.

use mutrig_sdk::{
    Criterion, GenerateReport, GenerateRequest, Genetics, Limits, Message, Search, Status, Test,
};

use crate::{Subject, file};

/// Three tanks, each with a limit of its own.
const TANKS: &str = r#"
variables = { a = "0..5 := 0", b = "0..5 := 0", c = "0..5 := 0" }
[transitions]
fill_a = { guard = "a < 2", action = "a := a + 1" }
fill_b = { guard = "b < 2", action = "b := b + 1" }
fill_c = { guard = "c < 2", action = "c := c + 1" }
drain = { guard = "a = 2 and b = 2 and c = 2", action = "a := 0; b := 0; c := 0" }
"#;

fn generate(
    subject: &Subject,
    mutants: Vec<Message>,
    edits: u32,
    limits: Limits,
) -> (GenerateReport, Vec<Test>) {
    let search = Search { genetics: Genetics { edits, evaluations: None }, ..Search::default() };
    let criteria = vec![Criterion::Faults];
    subject.generate(GenerateRequest { criteria, mutants, search, limits, ..Default::default() })
}

fn singles(subject: &Subject) -> Vec<Message> {
    subject.mutants().into_iter().map(|mutant| mutant.edits).collect()
}

/// How many of these sets of mutants reach the fault.
fn effective<const N: usize>(subject: &Subject, sets: impl Iterator<Item = [usize; N]>) -> u64 {
    let singles = singles(subject);
    let mutants = sets.map(|set| Message::join(set.map(|it| &singles[it])).unwrap()).collect();
    generate(subject, mutants, 1, Limits::default()).0.coverage[0].covered
}

/// Returns the most evaluations that any of five seeds took.
fn finds_three_edits_sooner_than_chance(subject: &Subject) -> u64 {
    let (singles, mut evaluations) = (singles(subject), 0);
    for seed in 0..5 {
        let (report, tests) =
            generate(subject, singles.clone(), 4, Limits { seed, ..Limits::default() });
        let [combination] = &report.combinations[..] else { panic!("{:?}", report.combinations) };
        assert_eq!(combination.parts.len(), 3);
        assert_eq!(report.statuses[singles.len()], Status::Killed);
        assert!(tests.iter().any(|it| it.fault == Some(0) && it.mutants == [singles.len() as u32]));
        evaluations = evaluations.max(combination.evaluations);
    }
    // On average, random choice needs `draws / hits` evaluations.
    let (draws, mut random) = (5 * evaluations, fastrand::Rng::with_seed(0));
    let hits =
        effective(subject, (0..draws).map(|_| [(); 3].map(|()| random.usize(..singles.len()))));
    assert!(hits * evaluations < draws, "{evaluations}, and {hits} hits in {draws} draws");
    evaluations
}

#[test]
fn three_edits_of_code_are_found_sooner_than_by_enumeration_or_chance() {
    let subject = Subject::of(TANKS).fault("a = 3 and b = 3 and c = 3");
    let (evaluations, count) =
        (finds_three_edits_sooner_than_chance(&subject), singles(&subject).len());
    // Enumeration goes through all single mutants and all pairs first, and in vain.
    let pairs = (0..count).flat_map(|one| (0..one).map(move |other| [other, one]));
    assert!(10 * evaluations < pairs.clone().count() as u64, "{evaluations}");
    assert_eq!(effective(&subject, (0..count).map(|it| [it])) + effective(&subject, pairs), 0);
}

#[test]
fn so_are_three_edits_of_a_plain_net() {
    let door = |it| format!("pl shut{it} (1)\ntr open{it} shut{it} -> open{it}\n");
    let subject = Subject::load(&file("doors.net", String::from_iter((0..6).map(door)))).unwrap();
    finds_three_edits_sooner_than_chance(&subject.fault("open0 = 2 and open1 = 2 and open2 = 2"));
}

#[test]
fn it_runs_only_where_it_is_needed_and_gives_one_result() {
    let subject = |fault| Subject::of(TANKS).fault(fault);
    let run = |fault, edits, threads| {
        let limits = Limits { threads, ..Limits::default() };
        generate(&subject(fault), singles(&subject(fault)), edits, limits)
    };
    assert!(run("a = 3", 4, 1).0.combinations.is_empty());
    assert!(run("a = 3 and b = 3 and c = 3", 2, 1).0.combinations.is_empty());
    let two = run("a = 3 and b = 3", 8, 1);
    assert_eq!(two.0.combinations[0].parts.len(), 2);
    assert_eq!(two, run("a = 3 and b = 3", 8, 3));
}
