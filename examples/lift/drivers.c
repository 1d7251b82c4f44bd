#include "drivers.h"

enum { CRUISING_SPEED = 25, DECELERATION = 10 };

volatile struct relays relays;

void motor_start(enum motor direction)
{
    relays.motor = direction;
    relays.speed = CRUISING_SPEED;
}

void motor_slow_to_stop(void)
{
#ifndef BUG_endless_ramp
    while (relays.speed >= DECELERATION)
#else
    while (relays.speed != 0)
#endif
        relays.speed -= DECELERATION;
    motor_cut();
}

void motor_cut(void)
{
    relays.motor = MOTOR_OFF;
    relays.speed = 0;
}

bool motor_running(void)
{
    return relays.motor != MOTOR_OFF;
}

void brake_apply(void)
{
    relays.brake = true;
}

void brake_release(void)
{
    relays.brake = false;
}

void door_drive_open(void)
{
    relays.door_opener = true;
}

void door_drive_close(void)
{
    relays.door_opener = false;
}

void alarm_sound(void)
{
    relays.alarm_pulses++;
}

void chime_sound(void)
{
    relays.chime_pulses++;
}

void fan_switch(bool on)
{
    relays.fan = on;
}
