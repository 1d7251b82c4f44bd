use mutrig_target::{Error, Event, Outcome, Value};

use crate::board::{Board, IMPATIENT, PATIENT, REBOOT, event, hang, step, values};

const ACTIONS: &str = r"[actions]
go = { send = 'go' }
call = { send = 'call $floor' }
alarm = { reply = '^ALARM$' }
sent = { reply = 'sent (?<length>\d+)' }
beep = { reply = 'beep' }
";
const ALARM: usize = 0;
const SENT: usize = 1;
const BEEP: usize = 2;

fn observing(observed: &str) -> String {
    format!("{ACTIONS}[observe]\n{observed}")
}

#[test]
fn outputs_come_in_order_with_their_arguments() {
    let board = Board::new(|line| format!("log\r\nbeep, sent {}, beep\n> ALARM\r> ", &line[5..]));
    let mut target = board.boot(ACTIONS, &[PATIENT]);
    target.send(&Event { binding: 1, args: vec![("floor".into(), Value::Int(42))] }).unwrap();
    let sent = Event { binding: SENT, args: vec![("length".into(), Value::Int(42))] };
    assert_eq!(target.observe().unwrap().outputs, [event(BEEP), sent, event(BEEP), event(ALARM)]);
    assert_eq!(target.console(), "\0\nready\n> log\nbeep, sent 42, beep\n> ALARM\r> ");
    assert_eq!(target.console(), "");
}

#[test]
fn a_value_is_the_last_of_its_own_step() {
    let mut answers = ["n=1\nn=0x10\n> ", "> "].into_iter();
    let mut board = Board::new(move |_| answers.next().unwrap().into());
    let mut target = board.boot(&observing(r"n = { reply = 'n=(\w+)' }"), &[PATIENT]);
    assert_eq!(values(step(&mut *target, 0).unwrap()), [Value::Int(16)]);
    board.say("n=16\n");
    let values = values(step(&mut *target, 0).unwrap());
    assert!(matches!(values[..], [Value::Unreadable(_)]), "{values:?}");
}

#[test]
fn each_query_is_sent_once_and_only_its_answer_counts() {
    let mut asked = 0;
    let board = Board::new(move |line| {
        asked += usize::from(line == "status");
        match line {
            "status" => format!("door=open asked={asked} beep=off\n> "),
            "mode" => "mode IDLE\n> ".into(),
            _ => "door=shut asked=0\n> ".into(),
        }
    });
    let bind = observing(
        r"open = { reply = 'door=(\w+)', is = 'open', send = 'status' }
        state = { reply = 'mode (\w+)', send = 'mode' }
        asked = { reply = 'asked=(\d+)', send = 'status' }",
    );
    let observation = step(&mut *board.boot(&bind, &[PATIENT]), 0).unwrap();
    assert_eq!(observation.outputs, []);
    assert_eq!(values(observation), [Value::Bool(true), Value::Text("IDLE".into()), Value::Int(2)]);
}

#[test]
fn without_a_prompt_a_step_waits_for_its_values() {
    let board = Board::new(|line| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        if line == "restart" { "ready\nn=0\n" } else { "ALARM\nn=1\n" }.into()
    });
    let target = "banner = 'ready'\nquiet = '1ms'\nreset = { send = 'restart' }\n";
    let mut target = board.connect(&observing(r"n = { reply = 'n=(\d)' }"), &[target, PATIENT]);
    target.reset().unwrap();
    assert_eq!(values(target.observe().unwrap()), [Value::Int(0)]);
    let observation = step(&mut *target, 0).unwrap();
    assert_eq!(observation.outputs, [event(ALARM)]);
    assert_eq!(values(observation), [Value::Int(1)]);
}

#[test]
fn an_echo_is_never_taken_for_an_output() {
    let bind = "actions = { go = { send = 'beep' }, beep = { reply = 'beep' } }";
    let board = Board::answering("beep\r\n> ");
    let outputs = |echo| step(&mut *board.boot(bind, &[PATIENT, echo]), 0).map(|it| it.outputs);
    assert_eq!(outputs("echo = true").unwrap(), []);
    assert_eq!(outputs("echo = false").unwrap(), [event(0)]);
    assert!(matches!(outputs(""), Err(Error::BadInput(_))));
}

#[test]
fn a_garbled_echo_is_the_fault_of_the_rig() {
    let board = Board::answering("g\r\n> ");
    let result = step(&mut *board.boot(ACTIONS, &["echo = true\ntimeout = '3s'"]), 0);
    assert!(matches!(result, Err(Error::Transient(_))), "{result:?}");
}

#[test]
fn late_output_fails_the_next_step_and_is_not_credited_to_it() {
    let mut board = Board::answering("> ");
    let mut target = board.boot(ACTIONS, &[PATIENT]);
    board.say("ALARM\n");
    let observation = step(&mut *target, 0);
    assert_eq!(observation.clone().unwrap().outputs, []);
    assert!(hang(observation).contains("\"ALARM\" came after its step"));
}

#[test]
fn output_before_the_echo_or_during_a_query_is_late() {
    let board = Board::answering("ALARM\ngo\n> ");
    assert!(hang(step(&mut *board.boot(ACTIONS, &[PATIENT, "echo = true"]), 0)).contains("after"));

    let mut answers = ["n=1\n> ", "> ", "ALARM\nn=1\n> "].into_iter();
    let board = Board::new(move |_| answers.next().unwrap().into());
    let bind = observing(r"n = { reply = 'n=(\d)', send = 'get' }");
    assert!(hang(step(&mut *board.boot(&bind, &[PATIENT]), 0)).contains("after"));
}

#[test]
fn late_output_at_the_end_of_a_test_is_not_lost() {
    let mut board = Board::answering("> ");
    let mut target = board.boot(ACTIONS, &[PATIENT]);
    board.say("ALARM\n");
    assert!(matches!(target.reset(), Err(Error::Fatal(message)) if message.contains("ALARM")));
}

#[test]
fn silence_is_a_hang_even_after_a_stray_prompt() {
    let mut board = Board::answering("");
    let mut target = board.boot(ACTIONS, &[IMPATIENT]);
    board.say("> ");
    assert_eq!(hang(step(&mut *target, 0)), "within 100ms, no prompt came");
}

#[test]
fn half_a_line_does_not_end_a_step() {
    let mut board = Board::answering("> ");
    let mut target = board.boot(ACTIONS, &[IMPATIENT]);
    board.say("ALA");
    assert!(hang(step(&mut *target, 0)).contains("\"ALA\" got no line break"));
}

#[test]
fn a_flood_is_a_hang_and_the_console_stays_bounded() {
    let board = Board::new(|_| "x".repeat((1 << 20) + 1));
    let mut target = board.boot(ACTIONS, &[PATIENT, "quiet = '1s'"]);
    assert_eq!(hang(step(&mut *target, 0)), "the firmware did not stop printing");
    assert_eq!(target.console().len(), 1 << 20);
}

#[test]
fn a_banner_or_a_crash_message_is_a_crash() {
    for answer in ["beep\nready\n> ", "beep\nassert failed\n"] {
        let board = Board::answering(answer);
        let mut target = board.boot(ACTIONS, &[PATIENT, "crash = ['panic', '^assert']"]);
        let observation = step(&mut *target, 0).unwrap();
        assert_eq!(observation.outputs, [event(BEEP)]);
        assert!(matches!(observation.outcome, Outcome::Crashed { .. }), "{observation:?}");
    }
}

#[test]
fn a_vanished_port_is_the_fault_of_the_rig() {
    let board = Board::answering("> ");
    let mut target = board.boot(ACTIONS, &[PATIENT]);
    drop(board);
    assert!(matches!(step(&mut *target, 0), Err(Error::Transient(_))));
}

#[test]
fn a_port_serves_one_run_at_a_time() {
    let board = Board::answering("> ");
    let _first = board.boot(ACTIONS, &[]);
    let target = format!("port = '{}'\nbanner = 'ready'\n{REBOOT}", board.path);
    let second = crate::board::prepare(ACTIONS, &target).unwrap().connect();
    assert!(matches!(second, Err(Error::Fatal(message)) if message.contains("close the program")));
}
