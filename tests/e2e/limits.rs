//! Absurd input is refused, and large work stops, within little memory.

use std::process::Command;

use mutrig_tests::{Output, Project, binary};

const MANY: usize = 100_000;
const GIBIBYTE: &str = "-v 1048576";

fn under(ulimit: &str, project: &Project, args: &[&str]) -> Output {
    let mut shell = Command::new("bash");
    shell.args(["-c", &format!("ulimit {ulimit} && exec \"$@\""), "bash"]).arg(binary()).args(args);
    shell.args(["--json", "--threads", "2"]).current_dir(project.path()).output().unwrap().into()
}

fn each(count: usize, text: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| text(index, index + 1)).collect()
}

#[test]
fn input_past_a_limit_is_refused_with_its_line() {
    let open = |text: &str| text.repeat(MANY);
    let guard = |text| format!("[transitions.t]\nguard = '{text}'");
    let doubling = each(60, |old, new| format!("#define A{new} A{old} A{old}\n"));
    let inlines = each(60, |old, new| format!("inline f{new}() {{ f{old}(); f{old}() }}\n"));
    let types = each(3000, |old, new| format!("typedef T{new} {{ T{old} a }}\n"));
    let names = each(1000, |index, _| format!("e{index} "));
    let wildcards = each(1000, |it, _| format!("<transition event='e{it} *'/>"));
    let shared = each(1000, |it, _| format!(r#"{{"id":"{it}","name":"v","sharedState":"s"}},"#));
    let walk = format!(r#"{{"models":[{{"startElementId":"0","vertices":[{shared}{{}}]}}]}}"#);
    let project = Project::empty();
    for (file, text, cause) in [
        ("m.pnml", "<!DOCTYPE a [<!ENTITY a '&a;'>]><pnml/>".into(), "entities"),
        ("m.pnml", format!("<a {}/>", each(999, |it, _| format!("xmlns:a{it}='a' "))), "prefixes"),
        ("m.net", format!("pl p ({})", open("9")), "2147483647"),
        ("m.epn.toml", guard(open("(")), "100 deep"),
        ("m.epn.toml", format!("a = {}", open("[")), "recursion"),
        ("m.puml", each(MANY, |it, _| format!("state s{it} {{\n")), "64 deep"),
        ("m.puml", "a --> a\n".repeat(6 * MANY), "500000 lines"),
        ("m.puml", format!("a --> a : {} / {}", open("e,"), "o;".repeat(99)), "MiB of labels"),
        ("m.dot", format!("digraph {{ {{ {names} }} -> {{ {names} }} }}"), "500000 transitions"),
        ("m.scxml", format!("<scxml><state>{wildcards}</state></scxml>"), "500000 transitions"),
        ("m.json", walk, "500000 transitions"),
        ("m.pml", "#include \"m.pml\"\n".into(), "200 deep"),
        ("m.pml", "inline f() { f() } init { f() }".into(), "calls itself"),
        ("m.pml", format!("{doubling}A60"), "tokens"),
        ("m.pml", format!("#define F(x) x\n{}{}", open("F("), open(")")), "tokens"),
        ("m.pml", format!("inline f0() {{ skip }}\n{inlines}init {{ f60() }}"), "tokens"),
        ("m.pml", format!("typedef T0 {{ bit a }}\n{types}T3000 t"), "2000 proctypes"),
        ("m.pml", format!("init {{ {}1 }}", open("1+")), "2000 operators"),
        ("m.ccs", open("("), "400"),
        ("m.cypher", format!("RETURN {}1", open("1+")), "too deeply"),
        ("m.cypher", "// Nothing yet.".into(), "no statement"),
    ] {
        project.write(file, text);
        let error =
            &under(GIBIBYTE, &project, &["mutate", file]).exits(2).says(cause).json()["error"];
        assert!(error["file"] == file && error["line"].is_u64(), "{error}");
    }
}

#[test]
fn a_search_stops_within_the_systems_limit() {
    let project = Project::empty();
    project.write("m.pml", "int a[500]; init { do :: a[0]++ :: a[1]++ od }");
    let check = under("-v 400000", &project, &["check", "m.pml", "--full"]).exits(3).json();
    assert_eq!((&check["complete"], &check["limit"]), (&false.into(), &"memory".into()));
}

#[test]
fn other_work_ends_by_itself_when_memory_runs_out() {
    let project = Project::empty();
    project.write("m.net", each(3000, |old, new| format!("tr t{old} p{old} -> p{new}\n")));
    for ulimit in ["-v 400000", "-m 100000"] {
        let ended = under(ulimit, &project, &["mutate", "m.net"]).exits(3).json();
        assert_eq!(ended["error"]["message"], "the job ran out of memory");
    }
}
