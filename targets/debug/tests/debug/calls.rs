//! Inputs that are calls.

use crate::bench::{BUILDS, Board, Build, PLAIN};

const WAITS: &str = "input = 'calls.c:/waits/'\nobserve.damaged = 'damaged'\n";

#[test]
fn arguments_and_results_follow_each_convention_and_nothing_else_changes() {
    let actions = r#"
        [actions]
        suspend = { call = "on_event", args = [{ id = "EV_SUSPEND", port = "$p" }, true], result = "value" }
        data = { call = "on_event", args = [{ port = 1, data = [5, 6] }, true], result = "value" }
        many = { call = "many", result = "value", args = [-1, 5000000000, { a = -2, b = 300 }, 4, -5, 6, 7, 8, -10000000000, -9] }
        grow = { call = "grow", args = [2, { wide = 40, rest = [3, 0, 0, 0, 4] }], result = { value = "result.wide * 100 + result.rest[4]" } }
        flip = { call = "flip", args = [{ a = -7, b = 3 }], result = { value = "result.a * 100 + result.b" } }
        notify = { at = "notify", args = { port = "port" } }
    "#;
    let scale = "scale = { call = 'scale', args = ['0.5', 4, '2.0', '2.0'], result = 'value' }";
    for build in BUILDS {
        let has_floats = matches!(build.0, Board::CortexM4 | Board::Host);
        let bind = format!("{WAITS}{actions}{}", if has_floats { scale } else { "" });
        let mut bench = build.fixture("calls.c").start(&bind);
        assert_eq!(bench.boot, "0 0");
        let steps = [
            ("suspend -3", "!notify(port=-3) 0 1"),
            ("data", "!notify(port=7) 0 0"),
            ("many", "0 -4999999692"),
            ("grow", "0 4207"),
            ("flip", "0 293"),
        ];
        for (input, expected) in steps.into_iter().chain(has_floats.then_some(("scale", "0 6"))) {
            assert_eq!(bench.step(input), expected, "{input} in {build:?}");
        }
        assert_eq!(bench.restart(), "0 0");
    }
}

#[test]
fn a_call_that_does_not_return_is_a_hang() {
    let actions =
        "actions.spin = { call = 'spin', settled = { at = 'calls.c:/waits/', timeout = '5ms' } }";
    let shown = PLAIN.fixture("calls.c").start(&format!("{WAITS}{actions}")).step("spin");
    assert_eq!(shown, "hung: the call did not return in 5ms in spin main");
}

#[test]
fn a_wrong_call_is_refused() {
    let firmware = PLAIN.fixture("calls.c");
    for (action, cause) in [
        ("call = 'on_evnt'", "did you mean `on_event`?"),
        ("call = 'on_event', args = [1]", "`on_event(event, accept)` needs 2 in `args`"),
        ("call = 'on_event', args = [{ prt = 1 }, 1]", "did you mean `port`?"),
        ("call = 'on_event', args = [{ port = 300 }, 1]", "300 does not fit `event.port`"),
        ("call = 'flip', args = [1]", "no number"),
        ("call = 'flip', args = [{}], result = 'r'", "name a member"),
        ("call = 'spin', result = 'r'", "`spin` returns nothing"),
        ("call = 'many', result = 'damaged'", "`damaged` is observed already"),
    ] {
        let refusal = firmware.refusal(&format!("{WAITS}actions.go = {{ {action} }}"));
        assert!(refusal.contains(":3:") && refusal.contains(cause), "{refusal}");
    }
}

const QUEUE: &str = "#define send checked_send
    #define checked_send _send
    #define send_nothing() _send(0)
    volatile unsigned first, second, never;
    __attribute__((noinline)) void _send(const void *item) {
        first = ((const unsigned *)item)[0], second = ((const unsigned *)item)[1];
    }
    __attribute__((noinline)) void litter(void) {
        volatile unsigned words[32];
        for (int at = 0; at < 32; at++) words[at] = -1;
    }
    __attribute__((noinline)) void idle(void) { if (never) send((void *)never); }
    int main(void) { for (;;) litter(), idle(); }";

#[test]
fn values_for_a_void_pointer_are_as_wide_as_their_casts_and_end_in_zeros() {
    let mut bench = PLAIN.compile("queue.c", QUEUE).start(
        "input = 'idle'
        observe = { first = 'first', second = 'second' }
        actions.byte = { call = '_send', args = [['$p']] }
        actions.bytes = { call = '_send', args = [[1, 1, 0, 0, 2]] }
        actions.mixed = { call = '_send', args = [['(unsigned)$p', 'be16(1)', 1]] }",
    );
    let shown = ["byte 7", "bytes", "mixed 70000"].map(|input| bench.step(input));
    assert_eq!(shown, ["7 0", "257 2", "70000 65792"]);
}

#[test]
fn a_macro_that_renames_a_function_stands_for_it() {
    let firmware = Build(Board::Sim, "gcc", "-O2 -g3").compile("queue.c", QUEUE);
    let bind = "input = 'idle'\nactions.go = { call = 'send', args = [[1]] }";
    assert_eq!(firmware.start(&format!("{bind}\nactions.sent.at = 'send'")).step("go"), "!sent");
    let refusal = firmware.refusal("input = 'send_nothing'");
    assert!(refusal.contains("`send_nothing` is a macro for `_send(0)`"), "{refusal}");
}

#[test]
fn a_method_is_called_with_its_object() {
    let source = "namespace app {
            struct Door { int count; int open(int by); } door;
            __attribute__((noinline)) int Door::open(int by) { return count += by; }
        }
        volatile int never;
        int main() {
            for (;;)
                if (never) app::door.open(never); // waits
        }";
    let bind = "input = 'door.cpp:/waits/'
        actions.open = { call = 'Door::open', args = ['&door', 2], result = 'count' }";
    let mut bench = Build(Board::Host, "clang", "-O2").compile("door.cpp", source).start(bind);
    assert_eq!(["open", "open"].map(|input| bench.step(input)), ["2", "4"]);
}
