//! The ant colony, held against exact search and a random walk.

use mutrig_sdk::{
    CheckReport, CheckRequest, Colony, Criterion, GenerateRequest, Limits, Method, Search, Status,
    Value,
};

use crate::behaviour::BOILER;
use crate::{Subject, file};

/// Each begins with a comment that gives its fault.
const NETS: [&str; 10] = [
    include_str!("nets/arithmetic.epn.toml"),
    include_str!("nets/factory.epn.toml"),
    include_str!("nets/hanoi.epn.toml"),
    include_str!("nets/jugs.epn.toml"),
    include_str!("nets/lock.epn.toml"),
    include_str!("nets/maze.epn.toml"),
    include_str!("nets/philosophers.epn.toml"),
    include_str!("nets/queue.epn.toml"),
    include_str!("nets/reactor.epn.toml"),
    include_str!("nets/vending.epn.toml"),
];

fn subject(net: &str) -> Subject {
    Subject::of(net).fault(net.lines().next().unwrap().trim_start_matches("# fault: "))
}

fn check(subject: &Subject, method: Method, limits: Limits) -> CheckReport {
    let search = Search { method, ..Search::default() };
    subject.check(CheckRequest { search, limits, ..CheckRequest::default() })
}

#[test]
fn it_comes_within_a_tenth_of_the_shortest_way() {
    for net in NETS {
        let subject = subject(net);
        let exact = check(&subject, Method::Exact, Limits::default());
        assert!(exact.violations[0].shortest);
        let shortest = exact.violations[0].steps.len();
        let length = |seed| {
            let report = check(&subject, Method::Colony, Limits { seed, ..Limits::default() });
            let way = report.violations.first()?;
            assert!(way.steps.len() == shortest || way.steps.len() > shortest && !way.shortest);
            Some(way.steps.len())
        };
        let lengths = Vec::from_iter((0..10).map(length));
        let near = lengths.iter().flatten().filter(|&&length| 10 * length <= 11 * shortest).count();
        assert!(near >= 9, "{lengths:?} for {shortest} in {net}");
    }
}

/// The lock, with a longer code and five more counters: over 10^18 states.
fn vast() -> Subject {
    let counters = ["a", "b", "c", "d", "e"];
    let declared = counters.map(|it| format!("{it} = 0, ")).concat();
    let net = NETS[4].replace("[3, ", "[2, 6, 1, 0, 4, 4, 3, 6, 5, 1, 3, ");
    let stir = |it| format!("stir_{it}.action = '{it} := ({it} + clock + 1) mod 1000'\n");
    subject(
        &(net.replace("variables = { ", &format!("variables = {{ {declared}"))
            + &counters.map(stir).concat()),
    )
}

#[test]
fn it_finds_what_a_random_walk_misses_where_exact_search_gives_out() {
    const BUDGET: u64 = 60_000;
    let (subject, limits) = (vast(), Limits { states: Some(BUDGET), ..Limits::default() });
    let exact = check(&subject, Method::Exact, limits);
    // A scout may get there, but the exact search behind it runs out of states.
    assert!(exact.violations.iter().all(|way| !way.shortest));
    for method in [Method::Colony, Method::Auto] {
        let report = check(&subject, method, limits);
        let way = &report.violations[0];
        assert!(report.complete && !way.shortest && way.steps.len() <= 27, "{report:?}");
    }

    // It fires as many transitions as the colony may store states.
    let mut oracle = subject.behaviour.oracle(&subject.scenario).unwrap();
    let (mut state, mut random) = (oracle.boot().unwrap()[0].state, fastrand::Rng::with_seed(0));
    for _ in 0..BUDGET {
        let input = random.choice(oracle.inputs(state).unwrap()).unwrap();
        let reaction = oracle.react(state, &input).unwrap().remove(0);
        assert_eq!(reaction.observation.values[1], Value::Int(0));
        state = reaction.state;
    }
}

#[test]
fn finding_nothing_proves_nothing() {
    let subject = Subject::of(BOILER).fault("tripped and on >= 1");
    assert!(check(&subject, Method::Auto, Limits::default()).complete);
    let report = check(&subject, Method::Colony, Limits::default());
    assert!(!report.complete && report.violations.is_empty());
}

#[test]
fn given_parameters_hold() {
    let found = |colony| {
        let search = Search { method: Method::Colony, colony, ..Search::default() };
        !subject(NETS[4]).check(CheckRequest { search, ..Default::default() }).violations.is_empty()
    };
    let tuned = Colony::default();
    assert!(!found(Colony { depth: Some(14), ..tuned }));
    assert!(!found(Colony { ants: Some(1), iterations: Some(1), depth: Some(15), ..tuned }));
    assert!(found(Colony {
        depth: Some(15),
        pheromone: Some(1.0),
        evaporation: Some(1.0),
        ..tuned
    }));
}

#[test]
fn it_searches_plain_nets_too() {
    let counter = |it| format!("tr up{it} -> p{it}\ntr down{it} p{it} ->\n");
    let net = file("counters.net", String::from_iter((0..12).map(counter)));
    let subject = Subject::load(&net).unwrap().fault("p3 = 20 and p7 = 20 and p9 = 20");
    let report =
        check(&subject, Method::Auto, Limits { states: Some(100_000), ..Limits::default() });
    assert!((60..=66).contains(&report.violations[0].steps.len()));
}

#[test]
fn a_seed_gives_one_suite_on_any_number_of_threads() {
    let subject = Subject::of(BOILER).fault("tripped and on >= 1");
    let generate = |method, threads| {
        subject.generate(GenerateRequest {
            criteria: vec![Criterion::Faults],
            mutants: subject.mutants().into_iter().map(|it| it.edits).collect(),
            search: Search { method, ..Search::default() },
            limits: Limits { threads, seed: 7, ..Limits::default() },
            ..GenerateRequest::default()
        })
    };
    let (colony, exact) = (generate(Method::Colony, 1), generate(Method::Exact, 1).0);
    assert_eq!(colony, generate(Method::Colony, 3));
    assert_eq!(colony.0.coverage[0].covered, exact.coverage[0].covered);
    assert!(exact.statuses.contains(&Status::Harmless));
    assert!(!colony.0.statuses.contains(&Status::Harmless));
}
