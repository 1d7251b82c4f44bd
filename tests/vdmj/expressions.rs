//! Random expressions with few brackets, so that precedence decides what they mean.

use fastrand::Rng;
use mutrig_input::{Result, Snippet};
use mutrig_vdm::vdmpp::{Class, Parameters, block};
use mutrig_vdm::{Declarations, Listing, Program, RuleText, nothing_supplied};

/// Each capital letter is replaced by an expression: a number, a condition, a set, a sequence or a
/// map. The first few forms have no parts. VDMJ groups `<:` to the left and the standard to the
/// right, so it is never repeated.
const GRAMMAR: &[(char, &str, &str)] = &[
    (
        'N',
        "int",
        "0;1;2;3;7;-5;-14;N + N;N - N;N * N;N div N;N mod N;N rem N;-N;abs N;(N);card S;len Q;hd Q;\
        (Q)(1);(M)(1);-2 ** 2;2 ** 2 ** 2;if B then N else N;(let x = N in x * x - N);\
        cases N: 1, 2 -> N, (1 + 2) -> N, others -> N end",
    ),
    (
        'B',
        "bool",
        "true;false;true;false;true;false;true;N = N;N <> N;N < N;N <= N;N > N;N >= N;B and B;B or B;B => B;B <=> B;\
        not B;(B);N in set S;N not in set S;S subset S;S psubset S;S = S;Q = Q;M <> M;forall x in set S & x > N;\
        (exists x, y in set S & x - y = N);(exists1 x in seq Q & x < N)",
    ),
    (
        'S',
        "set of int",
        "{1};{1, 2};{3, 1};{-5, 7};{0, 2, 3};{2};{7, 1};{N, N};{N, ..., 4};S union S;S inter S;S \\ S;(S);\
        elems Q;inds Q;dom M;rng M;dunion {S, S};{x * N | x in set S & B}",
    ),
    (
        'Q',
        "seq of int",
        "[1];[2, 2];[3, 1, 2];[-5, 7];[0];[7, 1];[1, 2, 3, 4];[N, N];Q ^ Q;tl Q;reverse Q;(Q);conc [Q, Q];\
        (Q)(N, ..., N);Q ++ {1 |-> N};[x + N | x in set S];[N - x | x in seq Q & B]",
    ),
    (
        'M',
        "map int to int",
        "{1 |-> 2};{1 |-> 1, 2 |-> 7};{3 |-> 1};{1 |-> 3};{1 |-> 2, 0 |-> 2};{7 |-> 7};{2 |-> 7};{N |-> N};\
        M ++ M;M munion M;S <: (M);S <-: (M);M :> S;M :-> S;(M);{x |-> x + N | x in set S}",
    ),
];

fn expression(rng: &mut Rng, kind: char, depth: u32) -> String {
    let Some((.., forms)) = GRAMMAR.iter().find(|it| it.0 == kind) else { return kind.into() };
    let forms = Vec::from_iter(forms.split(';'));
    let form = forms[if depth == 0 { rng.usize(..7) } else { rng.usize(4..forms.len()) }];
    form.chars().map(|it| expression(rng, it, depth.saturating_sub(1))).collect()
}

fn compile(declaration: &str, actions: &[String]) -> Result<Program> {
    let rule = |action| RuleText { action: Snippet::new("action", action), ..RuleText::default() };
    let declarations =
        vec![Declarations { variable: None, text: Snippet::new("note", declaration) }];
    Program::compile(&Listing {
        declarations,
        supplied: Vec::new(),
        rules: actions.iter().map(rule).collect(),
    })
}

#[test]
fn vdmj_gives_the_same_values_for_the_text_and_for_its_export() {
    let (mut classes, mut checks) = (Vec::new(), Vec::new());
    // Making an object costs VDMJ time for each of its operations, so the classes are small.
    for (batch, (kind, ty, _)) in (0..50).zip(GRAMMAR.iter().cycle()) {
        let declaration = format!("v : {ty}");
        let texts = (30 * batch..30 * batch + 30)
            .map(|seed| expression(&mut Rng::with_seed(seed), *kind, 1 + seed as u32 % 3));
        let actions =
            texts.map(|text| format!("v := {text}").replace("--", "- -").replace("--", "- -"));
        let actions = Vec::from_iter(
            actions.filter(|it| compile(&declaration, std::slice::from_ref(it)).is_ok()),
        );
        let program = compile(&declaration, &actions).unwrap();
        let (mut class, none) = (Class::new(&program), Parameters::default());
        for (rule, action) in actions.iter().enumerate() {
            let Ok(Some((store, _))) =
                program.fire(rule, &program.initial(), &[], &nothing_supplied)
            else {
                continue;
            };
            let (name, value) = (format!("e{rule}"), &store.values()[0]);
            let exported =
                [class.action(rule, &none), vec![format!("if v <> {value} then return false")]];
            let written = vec![action.clone(), format!("return v = {value}")];
            class.add_operation(
                "public",
                &name,
                &none,
                "bool",
                &block([exported.concat(), written].concat()),
            );
            checks.push((
                format!("{action} gives {value}"),
                format!("return new Batch{batch}().{name}()"),
            ));
        }
        classes.push(
            String::from_utf8(class.finish(&format!("Batch{batch}"), Vec::new()).bytes).unwrap(),
        );
    }
    assert!(checks.len() > 1000, "only {} have a value", checks.len());
    assert_eq!(super::failing(&classes, &checks), [""; 0]);
}
