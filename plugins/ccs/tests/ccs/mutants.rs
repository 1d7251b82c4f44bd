use mutrig_sdk::{
    AnyOperator, Criterion, Event, GenerateRequest, Message, Mutation, Role, Span, Splice, Status,
    Value,
};

use crate::{BUFFER, Collector, ECHO, LIMITS, MUTEX, Subject, load};

/// It describes a program: a test sends `put` and `get`, and sees `got` and `full`.
const STORE: &str = "
(define Empty() (put(x):(if (x > 9) (~full:Empty) (Held(x)))))
(define Held(v) (get:~got(v):Empty ++ put(y):~full:Held(v)))
(Empty)";

/// Each with its operator, and its text.
fn mutants(text: &str) -> Vec<(String, Mutation, String)> {
    let model = load(text).unwrap();
    let of = |operator: &dyn AnyOperator| {
        let (name, mutations) =
            (operator.info().name, operator.mutate_encoded(&model.view().unwrap()).unwrap());
        mutations.into_iter().map(move |mutation| (name.clone(), mutation))
    };
    let all = Vec::from_iter(mutrig_ccs::OPERATORS.iter().flat_map(|operator| of(operator)));
    let kept = model.sift(&Vec::from_iter(all.iter().map(|it| it.1.edits.clone()))).unwrap();
    let text =
        |edits: &Message| String::from_utf8(model.mutant_file(edits).unwrap().bytes).unwrap();
    let kept = kept.into_iter().map(|index| all[index as usize].clone());
    kept.map(|(name, mutation)| (name, mutation.clone(), text(&mutation.edits))).collect()
}

#[test]
fn each_operator_makes_valid_files() {
    let mutants = mutants(ECHO);
    assert!(
        mutants
            .iter()
            .all(|(.., text)| load(text.as_str()).is_ok() && text.starts_with("; A client"))
    );
    for (operator, description, part) in [
        ("drop-prefix", "in Send, `~start(5)` is skipped", "(~srv(x):Recv(n))"),
        (
            "swap-prefixes",
            "in Send, `~srv(x)` comes after `~start(5)`",
            "(~start(5):~srv(x):Recv(n))",
        ),
        ("flip-direction", "in Recv, `~cancel(TRUE)` becomes `cancel(_)`", ":cancel(_):Send"),
        ("drop-branch", "in Count, `cancel(c):Timer` is no choice", "((STOP) ++ (if"),
        ("change-value", "in Send, `~srv(x)` becomes `~srv(n)`", "~srv(n)"),
        ("change-condition", "in Send, `n=0` becomes `n=1`", "(if (n=1)"),
        ("change-continuation", "in Send, `STOP` becomes `Send(x, n)`", "(Send(x, n))"),
    ] {
        let found = mutants.iter().find(|it| it.0 == operator && it.1.description == description);
        assert!(found.expect(description).2.contains(part), "{description}");
    }
    // It would leave `req` free.
    assert!(mutants.iter().all(|it| it.1.description != "in Server, `srv(req)` is skipped"));
}

/// All that the model may show for these inputs, with the names of the actions.
fn shows(subject: &Subject, original: &Subject, inputs: &[Event]) -> Option<Vec<String>> {
    let mut oracle = subject.behaviour.oracle(&subject.scenario).unwrap();
    let mut runs = Vec::from_iter(
        oracle
            .boot()
            .ok()?
            .into_iter()
            .map(|it| (subject.written(&it.observation.outputs), it.state)),
    );
    for input in inputs {
        let action = subject.action(&original.signature.actions[input.action as usize].name);
        for (shown, state) in std::mem::take(&mut runs) {
            let reactions = oracle.react(state, &Event { action, ..input.clone() }).ok()?;
            runs.extend(reactions.is_empty().then(|| (format!("{shown},"), state)));
            runs.extend(reactions.iter().map(|it| {
                (format!("{shown},{}", subject.written(&it.observation.outputs)), it.state)
            }));
        }
    }
    Some(runs.into_iter().map(|run| run.0).collect())
}

#[test]
fn a_test_tells_the_mutants_that_it_lists_from_the_model() {
    for text in [STORE, MUTEX, BUFFER, ECHO] {
        let (subject, mutants, host) = (Subject::of(text), mutants(text), Collector::default());
        let request = GenerateRequest {
            scenario: subject.scenario.clone(),
            criteria: vec![Criterion::Mutants, Criterion::Transitions],
            mutants: mutants.iter().map(|it| it.1.edits.clone()).collect(),
            limits: mutrig_sdk::Limits { states: None, ..LIMITS },
            k: 1,
            ..GenerateRequest::default()
        };
        let report = subject.behaviour.generate(&request, &host).unwrap();
        let killed = report.statuses.iter().filter(|&&status| status == Status::Killed).count();
        assert!(killed * 3 > mutants.len() * 2, "{text}: {:?}", report.statuses);
        assert_eq!(report.coverage[1].covered, report.coverage[1].total, "{text}");

        let mut confirmed = 0;
        for test in host.into_tests() {
            let inputs = test.inputs;
            let allowed = shows(&subject, &subject, &inputs).unwrap();
            // Read from its own file, a mutant that lacks an end has other inputs and outputs.
            let roles = |it: &Subject| {
                std::collections::BTreeMap::from_iter(
                    it.signature.actions.iter().map(|it| (it.name.clone(), it.role as u8)),
                )
            };
            for (_, mutation, text) in test.mutants.iter().map(|&it| &mutants[it as usize]) {
                let mutant = Subject::of(text);
                if roles(&mutant) == roles(&subject) {
                    let shown = shows(&mutant, &subject, &inputs);
                    assert!(
                        shown.is_none_or(|it| it.iter().any(|run| !allowed.contains(run))),
                        "{}",
                        mutation.description
                    );
                    confirmed += 1;
                }
            }
        }
        assert!(confirmed >= 3, "{text}: {confirmed}");
    }
}

/// An edit outside all definitions makes the plugin read the whole mutant anew.
#[test]
fn a_mutant_that_shares_its_original_has_the_status_of_one_read_whole() {
    let mut rng = fastrand::Rng::with_seed(7);
    let random = Vec::from_iter((0..12).map(|_| crate::reference::program(&mut rng)));
    let mut compared = 0;
    for text in [STORE, MUTEX, BUFFER].into_iter().chain(random.iter().map(String::as_str)) {
        let (subject, end) = (Subject::of(text), text.len() as u32);
        let statuses = |extra: &[Splice]| {
            let edits = mutants(text).into_iter().map(|it| it.1.edits.decode::<Vec<_>>().unwrap());
            let request = GenerateRequest {
                scenario: subject.scenario.clone(),
                criteria: vec![Criterion::Mutants],
                mutants: edits.map(|it| Message::encode(&[&it, extra].concat())).collect(),
                limits: mutrig_sdk::Limits { states: Some(300), ..LIMITS },
                ..GenerateRequest::default()
            };
            let generated = subject.behaviour.generate(&request, &Collector::default());
            generated.map(|it| it.statuses).unwrap_or_default()
        };
        let whole = statuses(&[Splice::new(Span { start: end, end }, " ")]);
        for pair in statuses(&[]).into_iter().zip(whole) {
            if ![pair.0, pair.1].iter().any(|it| matches!(it, Status::Unknown | Status::Harmless)) {
                assert_eq!(pair.0, pair.1, "{text}");
                compared += 1;
            }
        }
    }
    assert!(compared > 300, "{compared}");
}

#[test]
fn an_open_input_is_tried_around_its_constants_and_takes_any_value() {
    let store = Subject::of(STORE);
    let roles =
        ["put", "get", "got", "full"].map(|it| store.scenario.roles[store.action(it) as usize]);
    assert_eq!(roles, [Role::Input, Role::Input, Role::Output, Role::Output]);
    let mut oracle = store.behaviour.oracle(&store.scenario).unwrap();
    let start = oracle.boot().unwrap()[0].state;
    assert_eq!(store.written(&oracle.inputs(start).unwrap()), "put(8) put(9) put(10)");

    let put = Event { action: store.action("put"), args: vec![Value::Int(-70)] };
    let inputs = [put.clone(), put, Event::plain(store.action("get"))];
    assert_eq!(shows(&store, &store, &inputs).unwrap(), [",,full,got(-70)"]);
}

#[test]
fn an_open_input_is_tried_at_the_boundary_of_a_sum() {
    for (condition, boundary) in
        [("x * 2 > 100", 50), ("70 <= 3 * x + 10", 20), ("90 - x / 4 = 5 * 16", 40), ("-x < 7", -7)]
    {
        let subject = Subject::of(&format!("(put(x):(if ({condition}) (~full:STOP) (STOP)))"));
        let mut oracle = subject.behaviour.oracle(&subject.scenario).unwrap();
        let start = oracle.boot().unwrap()[0].state;
        let tried = subject.written(&oracle.inputs(start).unwrap());
        let around = format!("put({}) put({boundary}) put({})", boundary - 1, boundary + 1);
        assert!(tried.contains(&around), "{condition}: {tried}");
    }
}

#[test]
fn each_input_is_sent_wherever_it_is_ignored() {
    let model = "(define Idle() (fill:~on:Filling ++ heat:~on:Heating ++ open:~ajar:Idle))
        (define Filling() (stop:~off:Idle ++ heat:~on:Both))
        (define Heating() (stop:~off:Idle))
        (define Both() (stop:~off:~off:Idle))
        (Idle)";
    let (subject, host) = (Subject::of(model), Collector::default());
    let (scenario, criteria) = (subject.scenario.clone(), vec![Criterion::Mutants]);
    let request = GenerateRequest { scenario, criteria, limits: LIMITS, ..Default::default() };
    subject.behaviour.generate(&request, &host).unwrap();
    let tests = host.into_tests();
    for state in ["Filling", "Heating", "Both"] {
        let lax =
            model.replace(&format!("{state}() ("), &format!("{state}() (open:~ajar:Idle ++ "));
        let lax = Subject::of(&lax);
        let shown =
            |target| Vec::from_iter(tests.iter().map(|it| shows(target, &subject, &it.inputs)));
        assert_ne!(shown(&lax), shown(&subject), "{state}");
    }
}
