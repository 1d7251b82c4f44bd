use mutrig_sdk::{Event, Offer, PartnerRequest, Role, Snippet, Value};

use crate::{ECHO, Subject};

#[test]
fn the_program_stands_in_for_the_process_with_its_ends() {
    let echo = Subject::of(ECHO);
    let [srv, reply] = ["srv", "srv_res"].map(|name| echo.action(name));
    let bound = vec![(srv, Some(Role::Input)), (reply, Some(Role::Output))];
    let propositions = ["srv_res", "yyy = x"].map(|text| Snippet::new("--ltl", text)).into();
    let request = PartnerRequest { bound, propositions, ..PartnerRequest::default() };
    let mut partner = echo.behaviour.partner(&request).unwrap().unwrap();

    let start = partner.initial().unwrap().state;
    let [Offer::Send(sent, stage)] = &partner.offers(start).unwrap()[..] else { panic!() };
    assert_eq!(sent, &Event { action: srv, args: vec![Value::Int(100)] });
    let [Offer::Own(_, stage)] = &partner.offers(stage.state).unwrap()[..] else { panic!() };
    assert!(partner.offers(stage.state).unwrap().contains(&Offer::Receive(reply)));
    for (value, holds) in [(100, [true, true]), (7, [true, false])] {
        let given = Event { action: reply, args: vec![Value::Int(value)] };
        assert_eq!(partner.receive(stage.state, &given).unwrap()[0].holds, holds);
    }
}

#[test]
fn a_model_with_only_the_programs_ends_is_no_partner() {
    let server = Subject::of("(define Server() (ask(x):~answer(x):Server)) (Server)");
    let bound = vec![
        (server.action("ask"), Some(Role::Input)),
        (server.action("answer"), Some(Role::Output)),
    ];
    let request = PartnerRequest { bound, ..PartnerRequest::default() };
    assert!(server.behaviour.partner(&request).unwrap().is_none());
}
