use fastrand::Rng;
use mutrig_input::Snippet;
use mutrig_vdm::{Arguments, Data, Program, nothing_supplied};

use crate::support::{compile, ints};

fn offered(program: &Program) -> Arguments {
    program.arguments(&[0], &program.initial(), &nothing_supplied)
}

fn enables(program: &Program, tuple: &[Data]) -> bool {
    program.enabled(0, &program.initial(), tuple, &nothing_supplied).unwrap_or(false)
}

#[track_caller]
fn assert_offers(program: &Program, wanted: &[i64]) {
    let tuples = offered(program).tuples;
    let shown: Vec<_> = tuples.iter().map(|it| it[0].to_string()).collect();
    let text = &program.rule(0).text;
    let all = wanted.iter().all(|it| tuples.contains(&ints(&[*it])));
    assert!(
        all && tuples.len() <= wanted.len() + 10,
        "{}{}: {shown:?}",
        text.guard.text,
        text.action.text
    );
}

#[test]
fn boundaries_are_met_on_and_from_both_sides() {
    let note = "v : nat := 700; s : set of nat := {300, 5000}; q : seq of nat := [7, 7, 7, 7, 7]
        r : -900..900; fee(n: int): int == n div 100";
    let cases: &[(&str, &str, &[i64])] = &[
        ("p > 500", "", &[499, 500, 501]),
        ("v + 2 * p <= 3000", "", &[1149, 1150, 1151]),
        ("p < -4000000000000", "", &[-4000000000001, -4000000000000, -3999999999999]),
        ("p * p >= 1000000", "", &[999, 1000, 1001, -999, -1000, -1001]),
        ("abs (p - 500) > 3", "", &[496, 497, 503, 504]),
        ("p not in set s", "", &[299, 300, 301, 4999, 5000, 5001]),
        ("p > 1000 and p mod 7 = 3", "", &[1000, 1003, 1004, 1005]),
        ("p > 0 and (p + v) mod 1000 = 17", "", &[316, 317, 318]),
        ("p > 0 and p mod 3 = 1 and p mod 5 = 2", "", &[7]),
        ("fee(p) > 20", "", &[2099, 2100]),
        ("", "v := v - p", &[699, 700, 701]),
        ("", "r := p", &[-901, -900, 900, 901]),
        ("", "let d = p - v in if d > 9 then beep", &[708, 709, 710]),
        ("", "cases p: 404 -> beep, others -> skip end", &[403, 404, 405]),
        ("p > 0", "beep(q(p))", &[5, 6]),
    ];
    for (guard, action, wanted) in cases {
        let program = compile(note, &[["p: int", guard, action]]).unwrap();
        assert_offers(&program, wanted);
        assert!(!offered(&program).exhaustive, "{guard}");
    }
}

#[test]
fn a_stored_value_meets_the_boundaries_of_later_guards_and_faults() {
    let rules =
        [["p: nat", "", "a := p + 1"], ["", "ready", "b := 2 * a"], ["", "ready and b = 600", ""]];
    let program = compile("a : nat; b : nat; ready : bool", &rules).unwrap();
    assert_offers(&program, &[298, 299, 300]);
    let fault = program.condition(&Snippet::new("fault", "a > 70000")).unwrap();
    assert_offers(&program.aiming_at([fault]), &[298, 299, 300, 69999, 70000]);
}

#[test]
fn several_arguments_are_solved_together() {
    let guards = [
        "a > 10 and b > 200 and c = <B> and d = a + b",
        "a + b = 1000 and a - b = 200",
        "2 * a + 3 * b = 1001 and a > 100 and b > 100",
        "a < b and b < d and d < 1000 and a > 900",
        "c = <C> and a mod 4 = 3 and b = a * a and a > 20",
    ];
    for guard in guards {
        let program = compile("", &[["a, b, d: nat, c: <A>|<B>|<C>", guard, ""]]).unwrap();
        let tuples = offered(&program).tuples;
        assert!(tuples.iter().any(|it| enables(&program, it)), "{guard}: {tuples:?}");
    }
    let program = compile("", &[["a, b: nat", "a > 500 and b > 700", ""]]).unwrap();
    let tuples = offered(&program).tuples;
    let corner = [[501, 701], [500, 701], [501, 700], [499, 701], [501, 699]];
    assert!(corner.iter().all(|it| tuples.contains(&ints(it))) && tuples.len() < 16, "{tuples:?}");
}

#[test]
fn records_and_collections_can_be_arguments() {
    let guard = "m.size > 1500 and len m.body = 3 and card flags = 2";
    let note = "Message :: size : nat body : seq of 0..255";
    let program = compile(note, &[["m: Message, flags: set of <A>|<B>", guard, ""]]).unwrap();
    assert!(offered(&program).tuples.iter().any(|it| enables(&program, it)));
}

#[test]
fn few_values_are_all_listed() {
    let note = "Level = nat inv l == l <= 9; credit : nat := 90";
    let cases = [
        ("a: bool, b: 1..3, c: set of <A>|<B>", "", 24),
        ("l: Level", "", 10),
        ("coin: nat", "coin in set {10, 50}", 2),
        ("coin: nat", "credit + coin <= 100", 11),
        ("a, b: nat", "a < 3 and b = a + credit", 3),
        ("a: int", "credit = 0 and a > 0", 0),
    ];
    for (parameters, guard, count) in cases {
        let program = compile(note, &[[parameters, guard, ""]]).unwrap();
        let Arguments { tuples, exhaustive, .. } = offered(&program);
        let enabling = tuples.iter().filter(|it| enables(&program, it)).count();
        assert_eq!((exhaustive, enabling), (true, count), "{parameters} {guard}");
    }
}

fn random_guard(rng: &mut Rng, depth: u32) -> String {
    if depth > 0 {
        let [a, b] = [(); 2].map(|()| random_guard(rng, depth - 1));
        let not = if rng.u8(..4) == 0 { "not " } else { "" };
        return format!("{not}({a} {} {b})", rng.choice(["and", "and", "or"]).unwrap());
    }
    let term = rng
        .choice(["p", "p + v", "v - p", "p + p", "3 * p - v", "p mod 5", "abs (p - v)", "v"])
        .unwrap();
    let (a, b) = (rng.i32(-60..60), rng.i32(-60..60));
    match rng.choice(["=", "<>", "<", "<=", ">", ">=", "in", "not in", "range"]).unwrap() {
        "range" => format!("{term} in set {{{a}, ..., {b}}}"),
        relation if relation.ends_with("in") => format!("{term} {relation} set {{{a}, {b}}}"),
        relation => format!("{term} {relation} {a}"),
    }
}

#[test]
fn agrees_with_trying_every_value() {
    let mut proved = 0;
    for seed in 0..1500 {
        let guard = random_guard(&mut Rng::with_seed(seed), seed as u32 % 3);
        let program = compile("v : nat := 17", &[["p: -300..300", &guard, ""]]).unwrap();
        let Arguments { tuples, exhaustive, .. } = offered(&program);
        let holds = |p| enables(&program, &ints(&[p]));
        let has = |p| tuples.contains(&ints(&[p]));
        for truth in [false, true] {
            let found = tuples.iter().any(|it| enables(&program, it) == truth);
            assert_eq!(found, (-300..=300).any(|p| holds(p) == truth), "{guard} is {truth}");
        }
        assert!(!exhaustive || (-300..=300).all(|p| has(p) || !holds(p)), "{guard}");
        let mut edges = (-300..300).filter(|&p| holds(p) != holds(p + 1));
        assert!(
            guard.contains("mod") || guard.contains("abs") || edges.all(|p| has(p) && has(p + 1)),
            "{guard}"
        );
        proved += u32::from(exhaustive);
    }
    assert!(proved > 300, "{proved}");
}
