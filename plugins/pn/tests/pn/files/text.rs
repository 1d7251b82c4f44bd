//! The formats of Tina and LoLA.

use fastrand::Rng;
use mutrig_pn::Format;

use super::{assert_refused, read, summary};
use crate::random;

#[test]
fn reads_every_declaration_of_tina() {
    let text = r"# a comment
        pr c > b
        net {my net}
        tr a : {go \{on\}} [0,w[ p*2 p q?3 -> r*2K
        tr b q?-1M ->
        pl p : start (2) b -> c a?1
        nt n0 1 {a note}
        pr a < b
        lb c stop";
    let net = read("x.net", &text.replace('\n', "\r\n"));
    assert_eq!(net.name, "my net");
    let expected = [
        "start=2",
        "q=0",
        "r=0",
        "go {on}: Input start*3 Output r*2000 Read start*1 Read q*3 <1 <2",
        "b: Output start*1 Inhibitor q*1000000 <2",
        "stop: Input start*1",
    ];
    assert_eq!(summary(&net), expected);
}

#[test]
fn reads_lola_and_takes_safe_for_no_capacity() {
    let text = "{ a comment } PLACE SAFE 1: a.0, 7; SAFE: b; /* another */ c-1;
        MARKING a.0, a.0: 2, 7:1;
        TRANSITION t[x=1] WEAK FAIR CONSUME a.0, a.0: 2; PRODUCE b: 0, c-1;
        TRANSITION u CONSUME ; PRODUCE ;";
    let net = read("x.lola", text);
    assert_eq!(
        summary(&net),
        ["a.0=3", "7=1", "b=0", "c-1=0", "t[x=1]: Input a.0*3 Output c-1*1", "u:"]
    );
    assert!(!net.allows_inhibitors);
}

#[test]
fn reads_what_other_tools_save_as_net() {
    let texts = [
        "# Snoopy\rtr t [0,0] p -> \rpl p (1)",
        "{ LoLA 1 } PLACE p; MARKING p; TRANSITION t CONSUME p; PRODUCE; FORMULA (p = 0)",
        "<pnml><net><place id='p' initialMarking='1'/><transition id='t'/>
           <arc source='p' target='t'/></net></pnml>",
    ];
    for text in texts {
        assert_eq!(summary(&read("x.net", text)), ["p=1", "t: Input p*1"]);
    }
}

#[test]
fn errors_give_the_line_and_the_cause() {
    let cases = [
        ("x.net", "\ntr t [1,2] p -> q", "2:6: time intervals"),
        ("x.net", "tr t ]0,w[ p -> q", "1:6: time intervals"),
        ("x.net", "tr t p -> q\ntr u [0,0]", "2:1: time intervals"),
        ("x.net", "|0|\n|\nf 0 1", "1:1: this is a net in GreatSPN's own format"),
        ("x.net", "tr t p!1 -> q", "1:6: stopwatch arcs"),
        ("x.net", "tr t p -> q?1", "1:11: a test or inhibitor arc must start at a place"),
        ("x.net", "tr t p q\npl p", "2:1: expected `->`"),
        ("x.net", "tr t p*3G -> q", "1:8: numbers above"),
        ("x.net", "tr t p*2G p*2G ->", "1:11: numbers above"),
        ("x.net", "pl p (1)\npl p (2)", "2:6: this place already has a marking"),
        ("x.net", "tr a\ntr b\npr a > b\npr b > a", "1:1: the priorities above `a` form a cycle"),
        ("x.net", "tr open\npr open > opne", "2:11: there is no transition `opne`; did you mean"),
        ("x.net", "tr {a p -> q", "1:4: this brace is never closed"),
        ("x.net", "", "no places and no transitions"),
        ("x.lola", "SORT s = [1, 2];", "1:1: high-level nets"),
        ("x.lola", "PLACE p : s;", "1:7: high-level nets"),
        ("x.lola", "PLACE p, p;", "1:10: the place `p` is declared twice"),
        ("x.lola", "PLACE p;\nMARKING q;", "2:9: there is no place `q`"),
        ("x.lola", "PLACE p q;", "1:9: expected `,` or `;`"),
        ("x.lola", "PLACE p;", "1:9: expected a name, but found the end of the file"),
    ];
    for (name, text, expected) in cases {
        assert_refused(name, text, expected);
    }
}

#[test]
fn a_damaged_file_is_refused_or_gives_a_net_that_can_be_written() {
    let mut refused = 0;
    for seed in 0..6_000 {
        let mut rng = Rng::with_seed(seed);
        let format = [Format::Pnml, Format::Tina, Format::Lola][seed as usize % 3];
        let mut file = random::file(&mut rng, format);
        let at = rng.usize(..file.bytes.len());
        match rng.u8(..3) {
            0 => file.bytes.truncate(at),
            1 => file.bytes[at] = file.bytes[rng.usize(..file.bytes.len())],
            _ => file.bytes[at] = rng.u8(..),
        }
        match mutrig_pn::read(&file) {
            Ok(net) => {
                let again = mutrig_pn::read(&mutrig_pn::write(&net, format)).unwrap();
                assert_eq!(summary(&again), summary(&net));
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 3_000);
}
