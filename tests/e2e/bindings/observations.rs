//! Outputs, states and faults.

use super::{ALL, Case};

#[test]
fn an_output_from_several_places_has_data() {
    Case {
        firmware: "
            struct pbuf { int tot_len; } whole = { 64 }, rest = { 12 };
            volatile bool asked, begun;
            volatile int wire;
            OPAQUE void tx_first(struct pbuf *p) { wire = p->tot_len; }
            OPAQUE void tx_retry(struct pbuf *p) { wire = -p->tot_len; }
            int main(void) {
                for (;; asked = false) {
                    idle();
                    if (!asked) continue;
                    if (begun) tx_retry(BUG ? &whole : &rest); else tx_first(&whole);
                    begun = true;
                }
            }",
        net: "
            tr first : ask begun?-1 -> begun whole
            tr again : ask begun?1 -> rest
            tr send_whole : {sent(len=64)} whole ->
            tr send_rest : {sent(len=12)} rest ->",
        campaign: "
            [bind]
            input = 'idle'
            actions.ask = { set = { asked = true } }
            actions.sent = { at = ['tx_first', 'tx_retry'], args = { len = 'p->tot_len' } }
            observe.begun = 'begun'",
    }
    .finds(ALL, &["the outputs are", "64", "12"]);
}

const STATES: &str = "
    pl Init (1)
    tr start : next Init -> Selecting
    tr choose : next Selecting -> Bound
    tr release : next Bound -> Init";

/// Its state is a byte behind a `void *`, and its names are macros.
const CLIENT: &str = "
    #define DHCP_STATE_INIT 4
    #define DHCP_STATE_SELECTING 5
    #define DHCP_STATE_BOUND 6
    static struct dhcp { int xid; volatile uint8_t state; } client = { 0, DHCP_STATE_INIT };
    struct { void *volatile client_data[2]; } nif = { { 0, &client } };
    volatile bool next;
    int main(void) {
        for (;; next = false) {
            idle();
            struct dhcp *dhcp = nif.client_data[1];
            if (next && dhcp->state++ == DHCP_STATE_BOUND) dhcp->state = DHCP_STATE_INIT + BUG;
        }
    }";

fn client(state: &str) {
    let campaign = &format!(
        "[bind]
        input = 'idle'
        let.dhcp = '(struct dhcp *)nif.client_data[1]'
        actions.next = {{ set = {{ next = true }} }}
        {state}"
    );
    Case { firmware: CLIENT, net: STATES, campaign }.finds(ALL, &["Selecting", "Init"]);
}

#[test]
fn a_state_is_the_first_condition_that_holds() {
    client(
        "[bind.observe.state]
        Bound = 'dhcp->state >= 6'
        Selecting = 'dhcp->state >= 5'
        Init = 'true'",
    );
}

#[test]
fn a_state_is_named_by_macros_with_a_prefix() {
    client("observe.state = { value = 'dhcp->state', prefix = 'DHCP_STATE_' }");
}

#[test]
fn a_watched_fault_is_seen_though_it_lasts_an_instant() {
    let case = Case {
        firmware: "
            volatile bool pressed, high, low = true;
            int main(void) {
                for (;; pressed = false) {
                    idle();
                    if (!pressed) continue;
                    if (high) high = false, low = true;
                    else if (BUG) high = true, low = false;
                    else low = false, high = true;
                }
            }",
        net: "pl low (1)\n tr rise : press low -> high\n tr fall : press high -> low",
        campaign: "
            [generate]
            criteria = ['mutants']
            [bind]
            input = 'idle'
            actions.press = { set = { pressed = true } }
            observe = { high = 'high', low = 'low' }
            [[fault]]
            name = 'short circuit'
            when = 'high >= 1 and low >= 1'
            watch = true",
    };
    case.finds(ALL, &[r#""kind":"fault""#, "short circuit"]);
    let campaign = &case.campaign.replace("watch = true", "");
    super::run(&Case { campaign, ..case }.project(true), super::Sim, "").exits(0);
}
