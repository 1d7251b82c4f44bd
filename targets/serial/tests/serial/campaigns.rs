use mutrig_target::Error;

use crate::board::prepare;

#[track_caller]
fn refused(bind: &str, target: &str, expected: &str) {
    match prepare(bind, &format!("port = 'tty'\n{target}")) {
        Err(Error::BadInput(error)) => assert!(error.to_string().contains(expected), "{error}"),
        other => panic!("{:?}", other.err()),
    }
}

#[test]
fn bad_settings_are_refused() {
    for (target, expected) in [
        ("", "no way to reset"),
        ("reset = 'dts'", "2:9: `reset` must be one of"),
        ("reset = {}", "either `command` or `send`"),
        ("reset = { send = 'reboot' }", "set `banner`"),
        ("reset = { command = 'power off; power on' }", "no shell"),
        ("reset = 'dtr'\ndebug = {}", "the debug target does the resetting"),
        ("bud = 9600", "did you mean `baud`"),
        ("baud = 0", "more than zero"),
        ("framing = '9N1'", "like \"8N1\""),
        ("quiet = '0s'", "more than zero"),
        ("prompt = '(>'", "2:11: the regular expression is not valid: unclosed group"),
    ] {
        refused("", target, expected);
    }
}

#[test]
fn bad_bindings_are_refused() {
    for (bind, expected) in [
        ("actions.alarm = { reply = 'a*' }", "even an empty line"),
        (r#"actions.go = { send = "a\nb" }"#, "a single line"),
        ("actions.go = { send = 'go', set = { event = 1 } }", "takes no other key"),
        ("observe.door = { reply = 'door' }", "exactly one value"),
        ("observe.door = 'lift.door'", "`door` needs a debugger"),
        ("input = 'main'", "`main` needs a debugger"),
    ] {
        refused(bind, "reset = 'rts'", expected);
    }
    refused("actions.go = { send = 'go' }\nobserve.door = 'door'", "debug = {}", "`settled`");
}
