//! ProM's data nets.

use mutrig_sdk::{CheckRequest, File};

use crate::{Subject, file};

/// `write` may fire once, and `read` after it.
fn net(variables: &str, write: &str, read: &str) -> File {
    let escaped =
        |guard: &str| guard.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let (write, read) = (escaped(write), escaped(read));
    let text = format!(
        r#"<pnml><net id="n"><page id="g">
        <place id="start"><initialMarking><text>1</text></initialMarking></place>
        <place id="middle"/><place id="done"/>
        <transition id="write" guard="{write}"><writeVariable>x</writeVariable></transition>
        <transition id="read" guard="{read}"/>
        <arc id="a" source="start" target="write"/><arc id="b" source="write" target="middle"/>
        <arc id="c" source="middle" target="read"/><arc id="d" source="read" target="done"/>
        </page><variables><variable {variables}><name>x</name></variable>
        <variable type="java.lang.Long"><name>n</name></variable></variables></net></pnml>"#
    );
    file("data.pnml", text)
}

const REAL: &str = r#"type="java.lang.Double""#;

#[test]
fn written_values_are_arguments() {
    for (variable, write, read, way) in [
        (r#"type="java.lang.Long""#, "x' == 2 * (x + 21)", "!(x != 42)", Some("write(42) read")),
        (
            r#"type="java.lang.Integer" minValue="-3" maxValue="3.0""#,
            "true",
            "x < -2",
            Some("write(-3) read"),
        ),
        (
            r#"type="java.lang.Integer" minValue="-3" maxValue="3""#,
            "true",
            "x > 3 || x - -3 < 0",
            None,
        ),
        (r#"type="java.lang.Boolean""#, "true", "x == true", Some("write(true) read")),
        (r#"type="java.lang.String""#, r#"x' != "NIL""#, r##"x == "#""##, Some("write(#) read")),
        (REAL, "x' > 1.25", "(x <= 1.251E0) && x > n + 1.25", Some("write(12501) read")),
        (REAL, "n' == 3 && x' == n'", "x * x == 9", Some("write(30, 3) read")),
    ] {
        let subject = Subject::load(&net(variable, write, read)).unwrap().fault("done = 1");
        assert_eq!(subject.way().as_deref(), way, "{write} then {read}");
    }
}

#[test]
fn a_fault_can_name_a_real_number_as_the_file_does() {
    let subject = |fault| Subject::load(&net(REAL, "x' == 2.5", "true")).unwrap().fault(fault);
    assert_eq!(subject("x > 2.49 and done >= 1").way().unwrap(), "write(250) read");
    assert_eq!(subject("x > 3").way(), None);
    assert!(subject("x_x100 = 250").way().is_some());
}

#[test]
fn what_cannot_be_translated_is_refused() {
    let deep = "(".repeat(10_000);
    for (variable, guard, complaint) in [
        (REAL, "x / 2 > 1", ":5:9: `/` is not supported"),
        (REAL, "y > 1", "declares no variable `y`"),
        (REAL, "x > 0.1234567891", "decimals"),
        (REAL, "(x > 1", "`)` is missing"),
        (REAL, &deep, "nests"),
        (r#"type="java.util.List""#, "true", "`java.util.List` are not supported"),
    ] {
        let error = Subject::load(&net(variable, "true", guard)).err().unwrap().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn the_road_fines_net_is_searched_with_its_guards() {
    let Some(path) = mutrig_kit::corpus("net-dialects/prom-data-net.pnml") else { return };
    let file = file("fines.pnml", std::fs::read(path).unwrap());
    assert!(mutrig_pn::read(&file).is_err());
    let subject = Subject::load(&file).unwrap().fault(r#"amount > 84.5 and "sink 19" = 1"#);
    let report = subject.check(CheckRequest::default());
    assert!(subject.spell(&report.violations[0].steps).starts_with("Create Fine("));
}
