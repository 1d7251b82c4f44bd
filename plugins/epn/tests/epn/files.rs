//! `.epn.toml`, overlays and exports.

use mutrig_sdk::{Claim, File, Message};

use crate::behaviour::{BOILER, VENDING};
use crate::{Subject, file};

const DRAWN: &str = r#"<pnml><net id="n"><page id="g">
  <place id="p1"><name><text>idle</text></name><initialMarking><text>1</text></initialMarking></place>
  <transition id="t1"><name><text>step</text></name></transition>
  <transition id="t2"><name><text>step</text></name></transition>
  <transition id="t3"><name><text>leave</text></name></transition>
  <arc id="a" source="p1" target="t3"/>
</page></net></pnml>"#;

fn error(file: &File) -> String {
    Subject::load(file).err().expect("the file is refused").to_string()
}

#[test]
fn code_is_laid_over_a_drawn_net() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("drawn.pnml"), DRAWN).unwrap();
    let overlay = |rest: &str| {
        let text = format!("net = 'drawn.pnml'\nvariables.n = 0\n{rest}");
        file(directory.path().join("m.epn.toml").to_str().unwrap(), text)
    };
    let leave = "transitions.leave.guard = 'n = 3'";
    let by_label =
        format!("transitions.step = {{ guard = 'n < 3', action = 'n := n + 1' }}\n{leave}");
    assert_eq!(Subject::load(&overlay(&by_label)).unwrap().way().unwrap(), "step step step leave");
    let by_id = format!("transitions.t1.guard = false\n{}", by_label.replace("step", "t2"));
    assert_eq!(Subject::load(&overlay(&by_id)).unwrap().size(), (5, 4));

    for (rest, complaint) in [
        ("transitions.leve.guard = 'n = 3'", "did you mean `leave`?"),
        ("transitions.leave.in = 'idle'", "unknown key `in`"),
        ("places.extra = 1", "unknown key `places`"),
        ("transitions = { step.guard = true, t1.guard = true }", "described twice"),
        ("transitions.t1.args = 'p: nat'", "share an event"),
    ] {
        assert!(error(&overlay(rest)).contains(complaint), "{}", error(&overlay(rest)));
    }
}

/// A stored suite's fingerprint relies on this.
#[test]
fn an_overlay_written_without_edits_changes_with_its_net_but_not_with_its_folder() {
    let written = |drawn: &str| {
        let directory = tempfile::tempdir().unwrap();
        std::fs::write(directory.path().join("drawn.pnml"), drawn).unwrap();
        let name = directory.path().join("m.epn.toml");
        let model =
            Subject::load(&file(name.to_str().unwrap(), "net = 'drawn.pnml'")).unwrap().model;
        Message::join([]).and_then(|no_edits| model.mutant_file(&no_edits)).unwrap().bytes
    };
    assert_eq!(written(DRAWN), written(DRAWN));
    assert_ne!(written(DRAWN), written(&DRAWN.replace("<text>1<", "<text>2<")));
}

#[test]
fn mistakes_are_pointed_at() {
    for (from, to, complaint) in [
        ("guard", "gaurd", ":9:1: unknown key `gaurd`; did you mean `guard`?"),
        ("out = { paid", "out = { payd", ":7:9: there is no place `payd`"),
        ("coin in set", "con in set", ":9:10: "),
        ("credit + coin", "true", ":10:"),
        ("idle = 1,", "idle = -1,", ":2:19: -1 is out of range"),
        ("{ credit =", "{ paid = 'nat', credit =", "both a place and a variable"),
        ("places = { idle = 1, paid = 0 }", "net = 'missing.pnml'", "cannot read the file"),
    ] {
        let error = error(&file("m.epn.toml", VENDING.replacen(from, to, 1)));
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn a_file_from_windows_reads_the_same() {
    let saved = format!("\u{feff}{}", BOILER.replace('\n', "\r\n"));
    let subject = Subject::load(&file("M.EPN.TOML", saved)).unwrap();
    assert_eq!(subject.size(), Subject::of(BOILER).size());
}

#[test]
fn exported_pnml_keeps_its_code() {
    let original = Subject::of(BOILER);
    let exported = file("m.pnml", original.model.export("pnml").unwrap().bytes);
    assert_eq!(mutrig_epn::plugin().formalisms[0].claim(&exported), Ok(Claim::Certain));
    assert_eq!(Subject::load(&exported).unwrap().size(), original.size());
    assert!(mutrig_pn::read(&exported).unwrap_err().message.contains("guards"));
}

#[test]
fn a_plain_net_is_left_to_pn() {
    let plain =
        DRAWN.replace("</net>", "<variables/></net>").replace("id=\"t1\"", "id='t1' guard='true'");
    assert_eq!(
        mutrig_epn::plugin().formalisms[0].claim(&file("m.pnml", plain)),
        Ok(Claim::Unlikely)
    );
}

#[test]
fn the_drawing_shows_the_code() {
    let dot = String::from_utf8(Subject::of(VENDING).model.export("dot").unwrap().bytes).unwrap();
    assert!(dot.contains(r"insert(coin: nat)\n[coin in set {10, 50}]\n/ credit := credit + coin"));
    assert!(dot.contains("credit : nat := 0"), "{dot}");
}
