//! The same formulas on a model here and on its twin in the real SPIN.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use crate::{ABP, BUFFER, MUTEX, Subject};

const FORMULAS: usize = 24;

/// Few brackets, so that the two must also agree on what binds tighter. SPIN takes minutes to
/// translate some formulas that are deeper than 2.
fn formula(rng: &mut Rng, atoms: &[&str], depth: u32) -> String {
    if depth == 0 {
        return rng.choice(atoms).unwrap().to_string();
    }
    let (kind, [left, right]) =
        (rng.usize(..12), [depth - 1, rng.u32(..depth)].map(|it| formula(rng, atoms, it)));
    let text = match ["&&", "||", "->", "<->", "U", "W", "V"].get(kind) {
        Some(infix) => format!("{left} {infix} {right}"),
        None => format!("{} {left}", ["[]", "<>", "[] <>", "<> []", "!"][kind - 7]),
    };
    if rng.bool() { format!("({text})") } else { text }
}

fn run(directory: &Path, program: impl AsRef<Path>, args: &[&str]) -> String {
    let output = Command::new(program.as_ref()).args(args).current_dir(directory).output();
    let output = output.expect("spin and a C compiler are installed");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stdout).into()
}

/// The twin numbers the actions from 1, in this order. `{name}` in a formula stands for an action.
fn agree(model: &str, twin: &str, actions: &[&str], chosen: &[&str]) {
    let (mut rng, atoms) =
        (Rng::with_seed(1), Vec::from_iter(actions.iter().map(|it| format!("{{{it}}}"))));
    let random =
        (0..FORMULAS).map(|_| formula(&mut rng, &Vec::from_iter(atoms.iter().map(|it| &**it)), 2));
    let formulas = Vec::from_iter(chosen.iter().map(ToString::to_string).chain(random));

    let mut promela = twin.to_owned();
    for (index, formula) in formulas.iter().enumerate() {
        let spelled = atoms.iter().zip(1..).fold(formula.clone(), |text, (atom, number)| {
            text.replace(atom, &format!("(last == {number})"))
        });
        promela += &format!("ltl f{index} {{ {spelled} }}\n");
    }
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    std::fs::write(directory.join("twin.pml"), promela).unwrap();
    run(directory, "spin", &["-a", "twin.pml"]);
    run(directory, "cc", &["-w", "-DNOREDUCE", "-o", "pan", "pan.c"]);

    let (model, mut satisfied) = (Subject::of(model), 0);
    for (index, formula) in formulas.iter().enumerate() {
        let said = run(
            directory,
            directory.join("pan"),
            &["-a", "-n", "-w16", "-m100000", "-N", &format!("f{index}")],
        );
        assert!(said.contains("errors: ") && !said.contains("too small"), "{said}");
        let holds = model.satisfies(&formula.replace(['{', '}'], ""), false);
        assert_eq!(holds, said.contains("errors: 0"), "{formula}");
        satisfied += usize::from(holds);
    }
    assert!((3..FORMULAS - 3).contains(&satisfied), "{satisfied}");
}

#[test]
fn on_a_buffer_with_two_places() {
    let chosen =
        ["[] ({in} -> <> {out})", "[] ({out} && y == 0 -> <> (y == 1))", "[] ({out} -> y == 0)"];
    agree(BUFFER, include_str!("classics/buffer.pml"), &["in", "mid", "out"], &chosen);
}

#[test]
fn on_a_mutex() {
    let actions = ["lock", "enter1", "leave1", "enter2", "leave2", "unlock"];
    let chosen =
        ["[] ({enter1} -> !{enter2} U {leave1})", "[]<> {enter1}", "[]<> ({enter1} || {enter2})"];
    agree(MUTEX, include_str!("classics/mutex.pml"), &actions, &chosen);
}

#[test]
fn on_the_alternating_bit_protocol() {
    let actions = ["send", "frame", "deliver", "ack", "acked", "tau"];
    let chosen = [
        "[]<> {deliver}",
        "[]<> {acked} -> []<> {deliver}",
        "[] (message == 0 -> (message == 0) W (message == 1))",
    ];
    agree(ABP, include_str!("classics/abp.pml"), &actions, &chosen);
}
