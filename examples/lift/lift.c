/* The controller of a lift that serves four floors. `make BUG=name` switches on one BUG_name. */

#include "lift.h"

#include <stdbool.h>

#include "drivers.h"

struct lift lift;

static void (*call_intercom)(uint8_t floor);

void lift_set_intercom(void (*call)(uint8_t floor))
{
    call_intercom = call;
}

void lift_init(void)
{
    lift.door = DOOR_CLOSED;
    lift.journey = AT_LANDING;
#ifndef BUG_brake_off_at_boot
    brake_apply();
#endif
}

static void open_door(void)
{
#ifndef BUG_landing_interlock
    if (lift.journey != AT_LANDING)
        return;
#endif
    door_drive_open();
    lift.door = DOOR_OPEN;
}

static void close_door(void)
{
#ifndef BUG_inverted_hold
    if (lift.door_held)
#else
    if (!lift.door_held)
#endif
        return;
#ifndef BUG_closes_overloaded
    if (lift.overloaded)
        return;
#endif
    door_drive_close();
    lift.door = DOOR_CLOSED;
}

static bool safe_to_depart(void)
{
#ifndef BUG_door_interlock
    if (lift.door != DOOR_CLOSED)
        return false;
#endif
#ifndef BUG_overload_interlock
    if (lift.overloaded)
        return false;
#endif
#ifndef BUG_emergency_interlock
    if (lift.emergency)
        return false;
#endif
    return lift.journey == AT_LANDING;
}

static void start_car(void)
{
    brake_release();
    motor_start(lift.journey == GOING_UP ? MOTOR_UP : MOTOR_DOWN);
}

static void depart(enum journey journey)
{
    if (!safe_to_depart())
        return;
    lift.journey = journey;
    start_car();
}

static void arrive(void)
{
    if (!motor_running())
        return;
    motor_slow_to_stop();
    brake_apply();
    if (lift.journey == GOING_UP) {
        lift.floor++;
    } else {
#ifndef BUG_counts_wrong_way
        lift.floor--;
#else
        lift.floor++;
#endif
#ifdef BUG_double_chime
        chime_sound();
#endif
    }
    lift.journey = AT_LANDING;
    chime_sound();
}

static void overload(void)
{
    /* Between floors, acceleration falsifies the load cell's reading. */
    if (lift.journey != AT_LANDING || lift.overloaded)
        return;
    lift.overloaded = true;
#ifndef BUG_missing_alarm
    alarm_sound();
#endif
}

static void emergency_stop(void)
{
    if (lift.emergency)
        return;
    lift.emergency = true;
    motor_cut();
#ifndef BUG_stop_without_brake
    brake_apply();
#endif
    alarm_sound();
#ifndef BUG_null_callback
    if (call_intercom)
#endif
        call_intercom(lift.floor);
}

static void resume(void)
{
    if (!lift.emergency)
        return;
#ifndef BUG_flag_not_cleared
    lift.emergency = false;
#endif
    if (lift.journey != AT_LANDING)
        start_car();
}

void lift_handle(enum event event)
{
    switch (event) {
    case EV_NONE:
        break;
    case EV_OPEN:
        open_door();
        break;
    case EV_CLOSE:
        close_door();
        break;
    case EV_HOLD:
        lift.door_held = lift.door == DOOR_OPEN;
#ifndef BUG_missing_break
        break;
#endif
    case EV_RELEASE:
        lift.door_held = false;
        break;
    case EV_UP:
#ifndef BUG_off_by_one
        if (lift.floor < TOP_FLOOR)
#else
        if (lift.floor <= TOP_FLOOR)
#endif
            depart(GOING_UP);
        break;
    case EV_DOWN:
        if (lift.floor > 0)
            depart(GOING_DOWN);
        break;
    case EV_ARRIVE:
        arrive();
        break;
    case EV_OVERLOAD:
        overload();
        break;
    case EV_UNLOAD:
        lift.overloaded = false;
        break;
    case EV_STOP:
        emergency_stop();
        break;
    case EV_RESUME:
        resume();
        break;
    }
}
