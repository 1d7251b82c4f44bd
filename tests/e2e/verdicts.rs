//! What passes, and above all what must not.

use mutrig_tests::{Lift, QEMU, SIM};

use crate::{each, list};

fn lift(variables: &[&str]) -> Lift {
    let lift = Lift::build(variables);
    lift.on(SIM);
    lift
}

/// Tests the lift's firmware against another net, with these further keys.
fn remodel(lift: &Lift, net: &str, keys: &str) {
    let head = "model.file = 'model.net'\nbind.input = 'events.c:/= pending_event;/'";
    lift.write("model.net", net).write("campaign.toml", format!("{head}\n{keys}\n{SIM}"));
}

#[test]
fn an_ignored_input_counts_only_once_its_action_was_seen_to_take_effect() {
    let lift = lift(&[]);
    let run = lift
        .suite(&["open up"])
        .run_suite()
        .exits(3)
        .says("`up` was never seen to take effect")
        .json();
    assert_eq!((&run["verdict"], &run["complete"]), (&"inconclusive".into(), &true.into()));
    lift.suite(&["open up", "up"]).run_suite().exits(0);
}

#[test]
fn an_input_that_is_bound_wrongly_gives_no_pass() {
    let lift = lift(&["BUG=door_interlock"]);
    lift.edit(|campaign| campaign.replace("\"EV_UP\"", "\"EV_NONE\""));
    let run = lift.suite(&["open up", "up"]).run_suite().exits(1).json();
    assert_eq!(each(&run["tests"], "verdict"), ["fail", "inconclusive"]);
    lift.run().exits(1).says("`up` never had an effect in the whole run; check its binding at");
}

#[test]
fn an_output_that_is_bound_wrongly_is_named() {
    let lift = lift(&["BUG=missing_alarm"]);
    lift.suite(&["overload"]).run_suite().exits(1).says("`alarm` was never reached");
}

#[test]
fn an_unspecified_input_is_never_sent_when_it_is_free() {
    let lift = lift(&["BUG=door_interlock"]);
    lift.edit(|campaign| campaign.replace("[generate]", "[generate]\nunspecified = \"free\""));
    lift.run().exits(0);
    let run = lift.suite(&["open up"]).run_suite().exits(3).json();
    assert_eq!((&run["verdict"], &run["steps"]), (&"inconclusive".into(), &1.into()));
}

#[test]
fn an_allowed_choice_that_misses_the_goal_is_inconclusive() {
    let lift = lift(&[]);
    let net = "pl shut (1)\ntr works : open shut -> ajar\ntr jams : open shut -> jammed\ntr close ajar -> shut\n";
    remodel(
        &lift,
        net,
        r#"generate.criteria = ["transitions"]
        bind.actions.open.set.pending_event = "EV_OPEN"
        bind.actions.close.set.pending_event = "EV_CLOSE"
        bind.observe.ajar = "lift.door == DOOR_OPEN""#,
    );
    lift.run().exits(3).says("allowed choice");
    lift.suite(&["open close open"]).run_suite().exits(0);
}

#[test]
fn names_in_labels_are_the_firmwares_constants_whatever_the_variables_type() {
    let lift = lift(&[]);
    let net =
        "pl shut (1)\ntr a : {press(key=EV_OPEN)} shut -> due\ntr b : {got(key=EV_OPEN)} due ->\n";
    let campaign = r#"model = { file = "keys.net", unspecified = "free" }
        [bind]
        input = "events.c:/= pending_event;/"
        actions.press.set.pending_event = "$key + 0"
        actions.got = { at = "lift_handle", args.key = "(int)event" }"#;
    lift.write("keys.net", net);
    lift.edit(|_| format!("{campaign}\n{SIM}")).run().exits(0);
    lift.write("keys.net", net.replace("got(key=EV_", "got(key="));
    lift.run().exits(2).says("the firmware has no enumerator or macro `OPEN`");
}

#[test]
fn a_run_that_runs_out_of_time_is_no_pass() {
    let run =
        lift(&[]).mutrig(&["run", "campaign.toml", "--json", "--time-limit", "0"]).exits(3).json();
    assert_eq!(run["complete"], false);
    assert_ne!(run["verdict"], "pass");
}

#[test]
fn a_suite_that_a_limit_cut_short_is_no_pass() {
    let lift = lift(&[]);
    lift.mutrig(&["generate", "campaign.toml", "--state-limit", "1", "--out", "suite.json"]);
    let direct = lift.mutrig(&["run", "campaign.toml", "--json", "--state-limit", "1"]);
    for run in [direct, lift.run_suite()] {
        let run = run.exits(3).says("generation met a limit").json();
        assert_eq!((&run["verdict"], &run["complete"]), (&"inconclusive".into(), &false.into()));
    }
}

#[test]
fn a_net_can_carry_data_in_its_labels_and_states_in_its_places() {
    let lift = lift(&[]);
    let net = "pl Closed (1)\ntr a : {door(event=EV_OPEN)} Closed -> Open\n\
        tr b : {door(event=EV_CLOSE)} Open -> Closed\n";
    remodel(
        &lift,
        net,
        r#"bind.actions.door.set.pending_event = "$event"
        bind.observe.state = "lift.door""#,
    );
    lift.run().exits(0);
    let steps = "door(EV_OPEN) door(event=EV_CLOSE)";
    lift.mutrig(&["replay", "campaign.toml", "--test", steps]).exits(0).says("2 steps executed");

    lift.write("model.net", net.replace("-> Open", "-> Open count"));
    lift.run().exits(2).says("`state` stands for `count` too");
    lift.edit(|campaign| campaign.replace("$event", "$evnt"));
    lift.run().exits(2).says("did you mean `event`?");
}

#[test]
fn a_watched_fault_that_the_model_passes_through_is_the_models_error() {
    let lift = lift(&[]);
    lift.edit(|campaign| format!("[[fault]]\nwhen = \"alarm_due = 1\"\n{campaign}"));
    lift.mutrig(&["check", "campaign.toml"]).exits(0);
    lift.edit(|campaign| campaign.replacen("[[fault]]", "[[fault]]\nwatch = true", 1));
    let check = lift.mutrig(&["check", "campaign.toml", "--json"]).exits(1).json();
    assert_eq!(each(&check["violations"][0]["steps"], "action").len(), 1);
}

#[test]
fn a_pass_says_what_it_does_not_show() {
    let lift = lift(&[]);
    lift.edit(|campaign| campaign.replace(", \"mutants\"]", "]"));
    lift.run().exits(0).says("only ways to the faults were tested");

    remodel(
        &lift,
        "pl on (1)\ntr noise on -> on\n",
        r#"bind.actions.noise.set.pending_event = "EV_NONE"
        bind.observe.on = "relays.brake""#,
    );
    lift.run().exits(0).says("no test shows that it arrives");
}

#[test]
fn a_fault_that_the_model_reaches_stops_the_run() {
    let lift = lift(&[]);
    lift.edit(|campaign| {
        format!("[[fault]]\nname = \"opens\"\nwhen = \"door_open = 1\"\n{campaign}")
    });
    let run = lift.run().exits(1).json();
    assert_eq!(each(&run["violations"][0]["steps"], "action"), ["open"]);
    assert_eq!((&run["verdict"], &run["steps"]), (&"error".into(), &0.into()));
}

#[test]
fn shared_first_steps_run_once() {
    let tests =
        ["up", "open", "open hold", "stop"].map(|it| format!("open hold release close {it}"));
    assert_eq!(lift(&[]).suite(&tests).run_suite().exits(0).json()["steps"], 8);
}

#[test]
fn a_negative_test_goes_on_to_its_fault_unless_told_not_to() {
    let lift = lift(&["BUG=missing_alarm"]);
    let suite = r#"{"tests": [{"fault": "moves while overloaded", "steps": [{"action": "overload"}, {"action": "up"}]}]}"#;
    lift.write("suite.json", suite);
    assert_eq!(lift.run_suite().exits(1).json()["steps"], 2);
    lift.edit(|campaign| format!("[run]\nfollow_faults = false\n{campaign}"));
    assert_eq!(lift.run_suite().exits(1).json()["steps"], 1);
}

#[test]
fn several_emulators_at_once_find_what_one_finds() {
    for (variables, status) in
        [(&[][..], 0), (&["BUG=door_interlock"], 1), (&["BUG=double_chime"], 1)]
    {
        let lift = Lift::build(variables);
        lift.on(QEMU).mutrig(&["generate", "campaign.toml", "--out", "suite.json"]).exits(0);
        let [one, three] = ["1", "3"].map(|threads| {
            let run =
                ["run", "campaign.toml", "--suite", "suite.json", "--json", "--threads", threads];
            let run = lift.mutrig(&run).exits(status).json();
            let mut tests = list(&run["tests"]).to_vec();
            tests.sort_by_key(ToString::to_string);
            (tests, run["failures"].clone(), run["caveats"].clone(), run["steps"].clone())
        });
        assert_eq!((one.0, one.1, one.2), (three.0, three.1, three.2), "{variables:?}");
        assert_ne!(one.3, three.3, "each copy starts from a reset of its own");
    }
}
