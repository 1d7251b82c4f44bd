use std::fs;
use std::os::unix::fs::symlink;

use mutrig_target::{Error, Health};

use crate::board::{Board, CONSOLE, PATIENT, event, hang, prepare, step, values};

const ACTIONS: &str = "actions = { go = { send = 'go' }, beep = { reply = 'beep' } }";

#[test]
fn a_command_gets_its_arguments_as_they_are() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("a b; $HOME");
    let mut board = Board::answering("> ");
    let reset = format!("reset = {{ command = ['touch', '{}'] }}", file.display());
    let mut target = board.connect(ACTIONS, &[CONSOLE, &reset]);
    board.say("ready\nbeep\nbeep\n> ");
    target.reset().unwrap();
    assert!(file.exists());

    board.say("ready\nbeep\n> ");
    assert_eq!(target.observe().unwrap().outputs, [event(0)], "only the new boot counts");
}

#[test]
fn a_command_that_fails_or_never_ends_is_an_error() {
    let board = Board::answering("> ");
    for command in ["['false']", "['sleep', '600'], timeout = '50ms'"] {
        let reset = format!("reset = {{ command = {command} }}");
        let result = board.connect(ACTIONS, &[CONSOLE, &reset]).reset();
        assert!(matches!(result, Err(Error::Transient(_))), "{result:?}");
    }
}

#[test]
fn a_prompt_alone_does_not_prove_a_reset() {
    let board = Board::answering("> ");
    let boot = |reset| {
        let console = "prompt = '> '\nbanner = 'ready'\nboot_timeout = '100ms'\n";
        let mut target = board.connect(ACTIONS, &[console, reset]);
        target.reset().unwrap();
        target.observe()
    };
    assert!(matches!(boot("reset = { send = 'rebot' }"), Err(Error::Fatal(_))));
    assert!(hang(boot("reset = { command = ['true'] }")).contains("`banner`"));
}

#[test]
fn a_port_without_modem_lines_cannot_reset() {
    let board = Board::answering("> ");
    let result = board.connect(ACTIONS, &[CONSOLE, "reset = 'DTR'"]).reset();
    assert!(matches!(result, Err(Error::Fatal(message)) if message.contains("DTR")));
}

#[test]
fn a_port_may_go_and_come_back_during_a_reset() {
    let directory = tempfile::tempdir().unwrap();
    let link = directory.path().join("ttyACM0");
    let (old, mut new) = (Board::answering("> "), Board::answering("beep\n> "));
    symlink(&old.path, &link).unwrap();
    let target = format!("port = {link:?}\n{CONSOLE}{PATIENT}reset = {{ command = ['true'] }}");
    let mut target = prepare(ACTIONS, &target).unwrap().connect().unwrap();
    target.reset().unwrap();

    drop(old);
    fs::remove_file(&link).unwrap();
    symlink(&new.path, &link).unwrap();
    new.say("ready\n> ");
    values(target.observe().unwrap());
    assert_eq!(step(&mut *target, 0).unwrap().outputs, [event(0)]);
}

#[test]
fn the_port_and_the_command_are_examined() {
    let board = Board::answering("> ");
    let health = |port: &str, program| {
        let target = format!("port = '{port}'\nreset = {{ command = ['{program}'] }}");
        let findings = prepare(ACTIONS, &target).unwrap().examine();
        findings.iter().map(|finding| finding.health).collect::<Vec<_>>()
    };
    assert_eq!(health(&board.path, "true"), [Health::Good; 2]);
    assert_eq!(health("no-such-port", "no-such-program"), [Health::Problem; 2]);

    let host = mutrig_serial::examine_host();
    assert!(!host.is_empty() && host.iter().all(|finding| finding.health != Health::Problem));
}
