//! What happens before each test, and reboots within one.

use super::{ALL, BOARDS, Case, Gdb, LAMP, Probe, Qemu, Sim, run};

#[test]
fn set_up_steps_come_before_every_test() {
    Case {
        firmware: "
            volatile enum { EV_NONE, EV_ADDRESS, EV_CONFIGURE, EV_PRESS } event;
            volatile bool addressed, configured, lit;
            int main(void) {
                for (;; event = EV_NONE) {
                    idle();
                    addressed |= event == EV_ADDRESS;
                    configured |= event == EV_CONFIGURE && addressed;
                    if (event == EV_PRESS && configured) lit = BUG || !lit;
                }
            }",
        net: LAMP,
        campaign: "
            [bind]
            input = 'idle'
            setup = ['set_address', 'set_config']
            actions.set_address = { set = { event = 'EV_ADDRESS' } }
            actions.set_config = { set = { event = 'EV_CONFIGURE' } }
            actions.press = { set = { event = 'EV_PRESS' } }
            observe.lit = 'lit'",
    }
    .finds(ALL, &["lit is 1, not 0"]);
}

/// A lamp that is as it was after a reboot.
const REMEMBERING: Case = Case {
    firmware: "
        NOINIT volatile uint8_t lit;
        volatile bool pressed, used;
        int main(void) {
            if (BUG) lit = 0;
            for (;; pressed = false) { idle(); if (pressed) lit = !lit, used = true; }
        }",
    net: "
        tr light : press lit?-1 used?-1 -> lit used
        tr relight : press lit?-1 used?1 -> lit
        tr darken : press lit used?-1 -> used
        tr redarken : press lit used?1 ->
        tr reboot used ->",
    campaign: "
        [bind]
        input = 'idle'
        actions.press = { set = { pressed = true } }
        actions.reboot = { reset = 'warm' }
        observe = { lit = 'lit', used = 'used' }",
};

#[test]
fn a_warm_reboot_keeps_what_the_reset_before_each_test_clears() {
    let mentions = &["`reboot`", "lit is 0, not 1"];
    REMEMBERING.finds_with(BOARDS, "reset = { clear = ['lit'] }", mentions);
    REMEMBERING.finds_with(&[Sim, Qemu], "reset = 'cold'", mentions);
}

#[test]
fn a_warm_reset_shows_firmware_that_trusts_ram_to_be_zero() {
    let case = Case {
        firmware: "
            NOINIT volatile uint8_t lit;
            volatile bool pressed;
            int main(void) {
                if (!BUG) lit = 0;
                for (;; pressed = false) { idle(); if (pressed) lit = 1; }
            }",
        net: "tr press lit?-1 -> lit\n tr tap lit?-1 -> lit",
        campaign: "
            [bind]
            input = 'idle'
            actions.press = { set = { pressed = true } }
            actions.tap = { set = { pressed = true } }
            observe.lit = 'lit'",
    };
    case.finds_with(BOARDS, "reset = 'warm'", &["at the boot"]);
    run(&case.project(true), Sim, "").exits(0);
}

#[test]
fn a_command_takes_part_in_the_reset() {
    let case = Case {
        firmware:
            "
            volatile bool pressed, lit;
            int main(void) { for (;; pressed = false) { idle(); if (pressed) lit = BUG || !lit; } }",
        net: LAMP,
        campaign: "
            [bind]
            input = 'idle'
            actions.press = { set = { pressed = true } }
            observe.lit = 'lit'",
    };
    case.finds_with(ALL, "reset = { command = ['true'] }", &["lit is 1, not 0"]);
    run(&case.project(false), Sim, "reset = { command = ['false'] }").exits(3).says("`false`");
}

#[test]
fn a_cold_reset_is_refused_where_the_board_may_be_physical() {
    let project = REMEMBERING.project(false);
    for kind in [Gdb, Probe] {
        run(&project, kind, "reset = 'cold'").exits(2).says("campaign.toml").says("`clear`");
    }
}
