use mutrig_sdk::File;

use super::{assert_refused, read, summary};

/// The body starts on line 2.
fn document(body: &str) -> String {
    format!("<pnml><net id='n'>\n{body}</net></pnml>")
}

fn lines(body: &str) -> Vec<String> {
    summary(&read("net.pnml", &document(body)))
}

const NODES: &str = "<place id='p'/><transition id='t'/>";

#[test]
fn knows_each_spelling_of_an_arc() {
    let cases = [
        ("type='inhibitor'>", "Inhibitor p*1"),
        ("><type value='inhibitor'/><inscription><value/></inscription>", "Inhibitor p*1"),
        ("><arctype><text>inhibitor</text></arctype>", "Inhibitor p*1"),
        ("><type><text>Inhibitor</text></type>", "Inhibitor p*1"),
        ("><toolspecific tool='x'><inhibitor/></toolspecific>", "Inhibitor p*1"),
        ("type='tapnInhibitor' inscription='[0,inf)' weight='2'>", "Inhibitor p*2"),
        ("type='timed' inscription='[0,inf)' weight='3'>", "Input p*3"),
        ("><type value='test'/><inscription><text> 2 </text></inscription>", "Read p*2"),
        ("><arctype><text>reset</text></arctype>", "Reset p*1"),
        ("><type><text>biflow</text></type>", "Input p*1 Output p*1"),
        ("><inscription><value>Default,2,Red,0</value></inscription>", "Input p*2"),
        ("><inscription><text>1<!-- split -->2</text></inscription><colour/>", "Input p*12"),
    ];
    for (arc, expected) in cases {
        let found = lines(&format!("{NODES}<arc source='p' target='t' {arc}</arc>"));
        assert_eq!(found[1], format!("t: {expected}"));
    }
}

#[test]
fn merges_parallel_arcs() {
    let arcs = ["normal", "read", "inhibitor"].map(|kind| {
        [2, 3].map(|n| format!("<arc source='p' target='t' type='{kind}' weight='{n}'/>"))
    });
    let found = lines(&format!("{NODES}{}", arcs.concat().concat()));
    assert_eq!(found[1], "t: Input p*5 Read p*3 Inhibitor p*2");
}

#[test]
fn follows_references_across_pages() {
    let found = lines(
        "<page><arc source='r2' target='u'/><referencePlace id='r2' ref='r1'/>
           <page><referencePlace id='r1' ref='p'/><referenceTransition id='u' ref='t'/></page></page>
         <page><place id='p'><initialMarking><text>1</text></initialMarking>
           <capacity><value>2</value></capacity></place><transition id='t'/></page>
         <finalmarkings><marking><place idref='p'><text>0</text></place></marking></finalmarkings>",
    );
    assert_eq!(found, ["p=1/2", "t: Input p*1"]);
}

#[test]
fn flattens_a_subprocess_unless_it_is_empty() {
    let outer =
        "<place id='p' initialMarking='1'/><transition id='s'/><arc source='p' target='s'/>";
    let with =
        |inner| lines(&format!("{outer}<page id='s'><net><place id='p'/>{inner}</net></page>"));
    assert_eq!(with("<transition id='t'/><arc source='p' target='t'/>"), ["p=1", "t: Input p*1"]);
    assert_eq!(with(""), ["p=1", "s: Input p*1"]);
}

#[test]
fn labels_become_names_and_actions() {
    let text = document(
        "<place id='p1' name='twin'/><place id='p2' name='twin'/><place id='p3' name='p1'/>
         <place id='p4'><name><text>door\n  open</text></name></place>
         <transition id='t1' name='go'/><transition id='t2' name='go'/><transition id='t3'/>
         <transition id='t4' name='go'><toolspecific activity='$invisible$'/></transition>",
    );
    let net = read("net.pnml", &text);
    let expected = ["p1'=0", "p2=0", "p1=0", "door open=0", "go:", "go:", "t3:", "go' (silent):"];
    assert_eq!(summary(&net), expected);
    assert_eq!(
        net.transitions.iter().map(|it| &it.name).collect::<Vec<_>>(),
        ["t1", "t2", "t3", "t4"]
    );
    assert_eq!(net.actions.len(), 3);

    let yasper = text.replace("id='n'", "type='http://www.yasper.org/specs/epnml-1.1'");
    assert_eq!(summary(&read("net.pnml", &yasper))[6], "t3 (silent):");
}

#[test]
fn immediate_transitions_come_before_timed_ones() {
    let transitions = [("a", true, 9), ("b", false, 1), ("c", false, 2), ("d", true, 1)].map(
        |(id, timed, level)| {
            format!(
                "<transition id='{id}'><timed><value>{timed}</value></timed>
             <priority><value>{level}</value></priority></transition>"
            )
        },
    );
    assert_eq!(lines(&transitions.concat()), ["a: <1 <2", "b: <2", "c:", "d: <1 <2"]);
}

#[test]
fn joins_the_active_components_of_tapaal() {
    let component = |id, active| {
        format!(
            "<net id='{id}' active='{active}'><place id='P0' name='p' initialMarking='N'/>
               <place id='P1' name='bus'/><transition id='sync' name='sync'/>
               <transition id='T0' name='t' timed='true' priority='1'/>
               <arc source='P0' target='sync' weight='N'/><arc source='T0' target='P1'/></net>"
        )
    };
    let with = |active: [bool; 3]| {
        let components = ["a", "b", "c"].into_iter().zip(active).map(|it| component(it.0, it.1));
        let text = format!(
            "<pnml><constant name='N' value='2'/><shared-place name='bus'/>
               <shared-transition name='sync'/>{}</pnml>",
            components.collect::<String>()
        );
        summary(&read("net.tapn", &text))
    };
    let places = ["a.p=2", "bus=0", "c.p=2"];
    let transitions = ["sync: Input a.p*2 Input c.p*2", "a.t: Output bus*1", "c.t: Output bus*1"];
    assert_eq!(with([true, false, true]), [places, transitions].concat());
    assert_eq!(with([false, true, false]), ["p=2", "bus=0", "sync: Input p*2", "t: Output bus*1"]);
}

#[test]
fn knows_the_silent_transitions_of_prom() {
    let transition = |name, attributes, body| {
        format!(
            "<transition id='t{name}' name='{name}'>
               <toolspecific tool='ProM' {attributes}>{body}</toolspecific></transition>"
        )
    };
    let unlogged = [transition("a", "", ""), transition("", "", "")].concat();
    assert_eq!(lines(&unlogged), ["a:", "t (silent):"]);
    let logged = unlogged + &transition("b", "", "<logevent/>");
    assert_eq!(lines(&logged), ["a (silent):", "t (silent):", "b:"]);
    assert_eq!(lines(&transition("c", r"activity='c\n$invisible$'", "")), ["c (silent):"]);
}

#[test]
fn takes_the_current_marking_where_there_is_no_other() {
    let place = |id, initial| format!("<place id='{id}'>{initial}<marking>2</marking></place>");
    let places = place("p", "") + &place("q", "<initialMarking>0</initialMarking>");
    assert_eq!(lines(&places), ["p=2", "q=0"]);
}

#[test]
fn reads_signed_numbers_and_tells_attributes_by_their_namespace() {
    let net = |id: &str, sign: &str| {
        lines(&format!(
            "<place {id}><initialMarking><text>{sign}2</text></initialMarking></place>\
             <transition id='t'/><arc source='p' target='t'/>"
        ))
    };
    assert_eq!(net("xmlns:xmi='urn:xmi' xmi:id='_1' id='p'", "+0"), net("id='p'", ""));
}

#[test]
fn decodes_as_declared() {
    let text = |encoding| {
        format!("<?xml version='1.0' encoding='{encoding}'?>{}", document("<place id='Tür'/>"))
    };
    let latin = text("ISO-8859-1").chars().map(|it| it as u8).collect();
    let wide =
        format!("\u{feff}{}", text("UTF-16")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [latin, wide, text("UTF-16").into_bytes()] {
        let net = mutrig_pn::read(&File { name: "NET.XML".into(), bytes }).unwrap();
        assert_eq!(net.places[0].name, "Tür");
    }
    assert_refused("net.pnml", &text("EBCDIC"), "unknown encoding `EBCDIC`");
}

#[test]
fn refuses_by_name_what_it_cannot_represent() {
    let cases = [
        ("<arc source='p' target='t' type='transport'/>", "transport arcs"),
        ("<arc source='p' target='t'><type value='stopwatch'/></arc>", "arcs of type `stopwatch`"),
        ("<flushArc source='p' target='t'/>", "arcs of type <flushArc>"),
        ("<arc source='p' target='t' inscription='[1,2]'/>", "timed-arc nets"),
        ("<arc source='p' target='t'><hlinscription/></arc>", "high-level nets"),
        ("<place id='q' invariant='&lt;= 2'/>", "timed-arc nets"),
        ("<place id='q' initialMarking='Red,1,Blue,1'/>", "coloured tokens"),
        ("<place id='q'><initialMarking><token/></initialMarking></place>", "<token> elements"),
        ("<place id='q'><type><text>store</text></type></place>", "places of type `store`"),
        ("<transition id='u' guard='x &gt; 1'/>", "data guards"),
        ("<transition id='u'><delay/></transition>", "time constraints"),
        (
            "<transition id='u'><type><text>XOR</text></type></transition>",
            "transitions of type `XOR`",
        ),
        ("</net><net>", "several nets"),
        ("<place id='q' initialMarking='1,000'/>", "but found `1,000`"),
        ("<place id='q' initialMarking='-1'/>", "but found `-1`"),
        ("<place id='q' initialMarking='99999999999999999999999'/>", "numbers above"),
        ("<place id='q' initialMarking='2' capacity='1'/>", "has 2 tokens, but a capacity of 1"),
        ("<transition id='u'><timed>yes</timed></transition>", "but found `yes`"),
        ("<place id='p'/>", "`p` is declared twice"),
        ("<place/>", "has no `id`"),
        ("<arc source='p' target='t' weight='0'/>", "at least 1"),
        ("<arc source='p' target='tt'/>", "`tt`; did you mean `t`?"),
        ("<arc source='p' target='p'/>", "must join a place and a transition"),
        ("<arc source='t' target='p' type='inhibitor'/>", "must start at a place"),
        ("<referencePlace id='a' ref='b'/><referencePlace id='b' ref='a'/>", "cycle"),
        ("<referencePlace id='a' ref='t'/>", "the other kind of node"),
        ("<place id='q'>", "not well-formed"),
    ];
    for (body, cause) in cases {
        let text = document(&format!("{NODES}{body}"));
        assert_refused("net.pnml", &text, cause);
        assert_refused("net.pnml", &text, "net.pnml:2:");
    }
}

#[test]
fn refuses_entities_and_endless_nesting() {
    let plain = document(NODES);
    assert_eq!(read("net.pnml", &format!("<!DOCTYPE pnml>{plain}")).places.len(), 1);
    assert_refused("net.pnml", &format!("<!DOCTYPE pnml [<!ENTITY a 'b'>]>{plain}"), "entities");
    let deep = document(&("<page>".repeat(100_000) + &"</page>".repeat(100_000)));
    assert_refused("net.pnml", &deep, "nested");
}
