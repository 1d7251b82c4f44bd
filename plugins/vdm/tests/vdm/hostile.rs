//! No text makes any stage panic, hang or overflow its stack.

use fastrand::Rng;
use mutrig_vdm::nothing_supplied;
use mutrig_vdm::vdmpp::Class;

use crate::support::{after, compile};

const PARTS: [&str; 4] = [
    "M = <A> | <B> ; N = 3 ; P :: x : 0 .. N y : seq of M ; L = nat inv l == l < 9 ; f ( n : int ) : int == n div 2 ; \
     v : L := 1 ; t : map nat to P := { 1 |-> mk_P ( 1 , [ <A> ] ) } ; s : set of int ; inv card s < 5",
    "p : int , m : M",
    "p > N and ( forall x in set s & x <> p ) or m in set elems t ( 1 ) . y",
    "dcl k : int := f ( p ) ; for i = 1 to N do s := s union { i } ; \
     cases m : <A> -> t ( 1 ) . y ( 1 ) := hd [ m ] , others -> beep ( k mod v , t ) end ; \
     if k < 9 and k > 0 then v := k else s := { x * 2 | x in set dom t }",
];

#[test]
fn damaged_code_is_refused_or_runs() {
    let words = PARTS.map(|part| Vec::from_iter(part.split_whitespace()));
    let odd = ["[]", "{}", "{|->}", "0", "9223372036854775807", "-", "**", "tl", "true", "\n"];
    let (pool, mut ran) = ([words.concat(), odd.into()].concat(), 0);
    for seed in 0..20_000 {
        let (mut rng, mut words) = (Rng::with_seed(seed), words.clone());
        let part = &mut words[rng.usize(..4)];
        let at = rng.usize(..part.len());
        part[at] = pool[rng.usize(..pool.len())];
        let [note, parameters, guard, action] = words.map(|it| it.join(" "));
        let Ok(program) = compile(&note, &[[&parameters, &guard, &action]]) else { continue };
        let store = program.initial();
        for args in program.arguments(&[0], &store, &nothing_supplied).tuples {
            program.trace(0, &store, &args, &nothing_supplied);
            if let Ok(Some((next, _))) = program.fire(0, &store, &args, &nothing_supplied) {
                let mut bytes = Vec::new();
                program.encode(&next, &mut bytes);
                assert_eq!(program.decode(&mut &bytes[..]), next, "{note} {action}");
            }
        }
        let mut class = Class::new(&program);
        let parameters = class.parameters(0);
        class.action(0, &parameters);
        class.finish("Damaged", Vec::new());
        ran += 1;
    }
    assert!(ran > 500, "only {ran} compiled");
}

#[test]
fn endless_recursion_is_caught_within_half_a_threads_stack() {
    let bodies = [
        "f(n)",
        "not f(n + 1)",
        "forall a, b, c, d, e, g, h in set {1} & f(n)",
        "card {f(x) | x in set {n}} > 0",
        "let a = n in cases a: 0 -> hd [f(a)], others -> true end",
    ];
    for body in bodies {
        let run = move || after(&format!("v : bool; f(n: nat): bool == {body}"), "v := f(0)");
        let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(run);
        let error = thread.unwrap().join().unwrap();
        assert!(error.ends_with("calls nest too deeply"), "{error}");
    }
}

#[test]
fn deep_and_huge_declarations_are_refused() {
    for step in ["(", "set of ", "{let x : ", "(let x : "] {
        assert!(compile(&format!("v : {}nat", step.repeat(5000)), &[]).is_err());
    }
    let doubling =
        String::from_iter((0..60).map(|it| format!("T{it} = map T{0} to T{0};", it + 1)));
    assert!(after(&format!("{doubling} T60 = nat"), "skip").contains("more than 500 parts"));
    for step in ["(", "if true then ", "while true do ", "dcl x : nat; "] {
        assert!(after("", &format!("{}skip", step.repeat(5000))).contains("nested"), "{step}");
    }
}
