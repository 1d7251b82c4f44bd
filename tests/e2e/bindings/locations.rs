//! Where inputs are written, and where steps end.

use super::{ALL, Case, LAMP, run};

#[test]
fn a_condition_picks_one_of_the_callers_of_a_function() {
    Case {
        firmware: "
            struct queue { volatile int item; } presses, lamp_commands;
            volatile bool lit;
            OPAQUE int receive(struct queue *from) { int item = from->item; from->item = 0; return item; }
            int main(void) {
                for (;;) {
                    lamp_commands.item = receive(&presses);
                    if (receive(&lamp_commands)) lit = BUG || !lit;
                }
            }",
        net: LAMP,
        campaign: "
            [bind]
            input = { at = 'receive', if = 'from == &presses' }
            actions.press = { set = { 'from->item' = 1 } }
            observe.lit = 'lit'",
    }
    .finds(ALL, &["lit is 1, not 0"]);
}

#[test]
fn a_step_ends_only_when_the_firmware_has_settled() {
    Case {
        firmware: "
            volatile bool pressed, lit;
            OPAQUE bool take(void) { bool was = pressed; pressed = false; return was; }
            int main(void) {
                for (;;) {
                    int presses = 0;
                    while (take()) presses++;
                    if (presses) lit = BUG || !lit;
                    idle();
                }
            }",
        net: LAMP,
        campaign: "
            [bind]
            input = 'take'
            settled = { at = 'idle', timeout = '20s' }
            actions.press = { set = { pressed = true } }
            observe.lit = 'lit'",
    }
    .finds(ALL, &["lit is 1, not 0"]);
}

#[test]
fn an_action_has_its_own_places_after_a_function_and_a_line() {
    Case {
        firmware: "
            volatile bool pressed, lit;
            OPAQUE void read_button(void) { pressed = false; }
            int main(void) {
                for (;;) {
                    idle();
                    read_button();
                    lit = pressed ? BUG || !lit : lit; /* switch */
                    pressed = false;
                }
            }",
        net: LAMP,
        campaign: "
            [bind]
            input = 'idle'
            observe.lit = 'lit'
            [bind.actions.press]
            input = { after = 'read_button' }
            set = { pressed = true }
            settled = { after = 'main.c:/switch/' }",
    }
    .finds(ALL, &["lit is 1, not 0"]);
}

#[test]
fn an_assert_handler_fails_at_once_and_names_its_caller() {
    Case {
        firmware: "
            volatile bool pressed, lit;
            OPAQUE void assert_failed(void) { idle(); }
            OPAQUE void switch_lamp(void) { if (BUG && lit) assert_failed(); lit = !lit; }
            int main(void) { for (;;) { idle(); if (pressed) switch_lamp(); pressed = false; } }",
        net: LAMP,
        campaign: "
            [bind]
            input = 'idle'
            crash = ['assert_failed']
            actions.press = { set = { pressed = true } }
            observe.lit = 'lit'",
    }
    .finds(ALL, &[r#""kind":"crash""#, "switch_lamp"]);
}

/// The model ignores `press` in the one test, so a dead binding shows just what a live one would.
#[test]
fn an_input_that_is_never_delivered_gives_no_pass() {
    let case = Case {
        firmware: "
            volatile bool pressed, decoy, powered, lit;
            int main(void) { for (;;) { idle(); lit |= pressed && powered; pressed = false; } }",
        net: "tr plug_in powered?-1 -> powered\n tr press powered?1 lit?-1 -> lit",
        campaign: "
            [bind]
            input = 'idle'
            actions.plug_in = { set = { powered = true } }
            actions.press = { set = { decoy = true } }
            observe = { lit = 'lit', powered = 'powered' }",
    };
    let project = case.project(false);
    for &kind in ALL {
        run(&project, kind, "").exits(1).says("`press`");
        let elf = super::compile(&project, kind);
        let ignored = super::on(kind, project.suite(&["press"]), elf, "", |it| it.run_suite());
        assert_eq!(ignored.exits(3).json()["tests"][0]["verdict"], "inconclusive");
    }
}
