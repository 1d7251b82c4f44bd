/* A dispatcher with a context and an event struct, and one function for all outputs. */

enum signal { POWER_ON_SIG = 4, POWER_OFF_SIG, SET_TARGET_SIG, MEASURE_SIG };
enum action { DO_IGNITE, DO_CUT_GAS };

struct event {
    enum signal sig;
    int value;
};

struct heater {
    enum { HEATER_OFF, HEATER_STANDBY, HEATER_HEATING } state, previous_state;
    int target;
} heater = { .target = 20 };

volatile int valve;
struct event *volatile queued;

__attribute__((noinline)) void perform(enum action action) { valve = action; }

__attribute__((noinline)) void heater_dispatch(struct heater *me, const struct event *e)
{
    me->previous_state = me->state;
    if (e->sig == POWER_ON_SIG && me->state == HEATER_OFF) {
        me->state = HEATER_STANDBY;
    } else if (e->sig == POWER_OFF_SIG) {
#ifndef BUG
        if (me->state == HEATER_HEATING)
            perform(DO_CUT_GAS);
#endif
        me->state = HEATER_OFF;
    } else if (e->sig == SET_TARGET_SIG && me->state == HEATER_STANDBY) {
        if (e->value >= 5 && e->value <= 30)
            me->target = e->value;
    } else if (e->sig == MEASURE_SIG && me->state == HEATER_STANDBY && e->value < me->target) {
        me->state = HEATER_HEATING;
        perform(DO_IGNITE);
    } else if (e->sig == MEASURE_SIG && me->state == HEATER_HEATING && e->value >= me->target) {
        me->state = HEATER_STANDBY;
        perform(DO_CUT_GAS);
    }
}

int main(void)
{
    while (1) {
        struct event *next = queued;
        if (next)
            heater_dispatch(&heater, next);
    }
}
