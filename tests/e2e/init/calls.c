/* A function for each input, and a main loop with nothing to do. */

static enum { OFF, STANDBY, HEATING } state;
static int target = 20;
volatile int valve;

__attribute__((noinline)) void gas_ignite(void) { valve = 1; }
__attribute__((noinline)) void cut_gas(void) { valve = 0; }

void heater_power_on(void)
{
    if (state == OFF)
        state = STANDBY;
}

void heater_power_off(void)
{
#ifndef BUG
    if (state == HEATING)
        cut_gas();
#endif
    state = OFF;
}

void heater_set_target(int value)
{
    if (state == STANDBY && value >= 5 && value <= 30)
        target = value;
}

void heater_measure(int celsius)
{
    if (state == STANDBY && celsius < target) {
        state = HEATING;
        gas_ignite();
    } else if (state == HEATING && celsius >= target) {
        state = STANDBY;
        cut_gas();
    }
}

int main(void)
{
    for (;;) {
    }
}
