use std::collections::{BTreeSet, HashSet};

use mutrig_vdm::nothing_supplied;

use crate::support::{compile, ints};

/// The diagram of Takagi and Akagi's paper, whose counts were found by enumeration.
#[test]
fn the_papers_diagram_has_its_extended_switch_items() {
    let arcs = [(1, 2), (1, 3), (2, 3), (2, 1), (3, 1), (3, 2)];
    let rules = [
        ["", "", ""],
        ["p: nat", "", "v := v + p"],
        ["", "", ""],
        ["", "", "v := 0"],
        ["p: nat", "v mod 2 = 0", "if v = p then v := 0 else v := p"],
        ["", "", "v := v + 1"],
    ];
    let program = compile("v : nat := 0", &rules).unwrap();
    let (mut items, mut seen) = (BTreeSet::new(), HashSet::new());
    let mut pending = vec![(1, program.initial(), Vec::new())];
    while let Some((state, store, way)) = pending.pop() {
        items.extend(
            (1..=3).filter_map(|length| way.get(way.len().checked_sub(length)?..)).map(Vec::from),
        );
        for rule in (0..arcs.len()).filter(|&rule| arcs[rule].0 == state && way.len() < 5) {
            for args in program.arguments(&[rule], &store, &nothing_supplied).tuples {
                let Some((next, _)) = program.fire(rule, &store, &args, &nothing_supplied).unwrap()
                else {
                    continue;
                };
                let step = (rule, program.trace(rule, &store, &args, &nothing_supplied).statements);
                let way = [way.clone(), vec![step]].concat();
                if seen.insert((next.clone(), way.clone())) {
                    pending.push((arcs[rule].1, next, way));
                }
            }
        }
    }
    assert_eq!(
        [1, 2, 3].map(|length| items.iter().filter(|it| it.len() == length).count()),
        [7, 16, 37]
    );
}

#[test]
fn a_decision_has_the_values_of_the_conditions_that_were_evaluated() {
    let program = compile("", &[["a, b, c: nat", "(a = 1 or b = 1) and not c = 1", ""]]).unwrap();
    let decided = |args| {
        program.trace(0, &program.initial(), &ints(args), &nothing_supplied).decisions.remove(0)
    };
    assert_eq!(decided(&[1, 0, 0]).conditions, [Some(true), None, Some(false)]);
    assert_eq!(decided(&[0, 0, 0]).conditions, [Some(false), Some(false), None]);
}

#[test]
fn definitions_and_uses_come_in_order() {
    let rule = ["", "a = 0", "b := a + 1; q(b) := 2; if a > 0 then a := 0"];
    let program = compile("a : nat; b : nat; q : seq of nat := [0]", &[rule]).unwrap();
    let trace = program.trace(0, &program.initial(), &[], &nothing_supplied);
    let accesses =
        trace.accesses.iter().map(|&it| &program.rule(0).outline().accesses[it as usize]);
    let told: Vec<_> = accesses
        .map(|it| format!("{}{}", it.span.text(), if it.defines { ":=" } else { "" }))
        .collect();
    assert_eq!(told, ["a", "a", "b:=", "q", "b", "q:=", "a"]);
    assert_eq!(trace.statements, [0, 1]);
}
