#include "charger.h"

#include <stdbool.h>

enum state { STATE_IDLE, STATE_TRICKLE, STATE_FAST, STATE_FULL, STATE_COOLING, STATE_LOCKED };

static struct {
    enum state state;
    uint16_t limit_ma;
    uint8_t trips;
} charger = { STATE_IDLE, 500, 0 };

static bool is_charging(void)
{
    return charger.state == STATE_TRICKLE || charger.state == STATE_FAST;
}

static void start(void)
{
    charger.state = STATE_TRICKLE;
    regulator_drive(charger.limit_ma / 10);
}

static void stop(enum state next)
{
    if (is_charging())
        regulator_drive(0);
    charger.state = next;
}

static void set_limit(int32_t ma)
{
#ifdef BUG_refuses_least_limit
    bool allowed = ma > 100 && ma <= 2000;
#else
    bool allowed = ma >= 100 && ma <= 2000;
#endif
    if (allowed && charger.state == STATE_IDLE)
        charger.limit_ma = (uint16_t)ma;
}

static void measure_voltage(int32_t mv)
{
#ifdef BUG_fast_too_early
    bool recovered = mv >= 2999;
#else
    bool recovered = mv >= 3000;
#endif
#ifdef BUG_overcharges
    bool full = mv > 4200;
#else
    bool full = mv >= 4200;
#endif
#ifdef BUG_restarts_too_early
    bool drained = mv <= 4050;
#else
    bool drained = mv < 4050;
#endif
    if (charger.state == STATE_TRICKLE && recovered) {
        charger.state = STATE_FAST;
        regulator_drive(charger.limit_ma);
    } else if (is_charging() && full) {
        stop(STATE_FULL);
    } else if (charger.state == STATE_FULL && drained) {
        start();
    }
}

static void trip(int32_t celsius)
{
    charger.trips++;
#ifdef BUG_one_trip_more
    bool often = charger.trips > 3;
#else
    bool often = charger.trips >= 3;
#endif
#ifdef BUG_locks_too_late
    bool severe = celsius > 60;
#else
    bool severe = celsius >= 60;
#endif
    stop(often || severe ? STATE_LOCKED : STATE_COOLING);
    if (charger.state == STATE_LOCKED)
        alarm_sound();
}

static void measure_temperature(int32_t celsius)
{
#ifdef BUG_trips_too_early
    bool hot = celsius >= 45;
#else
    bool hot = celsius > 45;
#endif
    if (is_charging() && hot)
        trip(celsius);
    else if (charger.state == STATE_COOLING && celsius <= 40)
        start();
}

void charger_handle(enum event event, int32_t value)
{
    switch (event) {
    case EV_PLUG:
        if (charger.state == STATE_IDLE)
            start();
        break;
    case EV_UNPLUG:
        if (charger.state == STATE_LOCKED)
            charger.trips = 0;
        stop(STATE_IDLE);
        break;
    case EV_SET_LIMIT:
        set_limit(value);
        break;
    case EV_VOLTAGE:
        measure_voltage(value);
        break;
    case EV_TEMPERATURE:
        measure_temperature(value);
        break;
    case EV_NONE:
        break;
    }
}
