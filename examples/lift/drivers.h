#ifndef DRIVERS_H
#define DRIVERS_H

#include <stdbool.h>
#include <stdint.h>

enum motor { MOTOR_OFF, MOTOR_UP, MOTOR_DOWN };

/* The image of the relay board. On a real lift these would be its registers. */
struct relays {
    enum motor motor;
    uint8_t speed;
    bool brake;
    bool door_opener;
    bool fan;
    uint8_t alarm_pulses;
    uint8_t chime_pulses;
};

extern volatile struct relays relays;

void motor_start(enum motor direction);
void motor_slow_to_stop(void);
void motor_cut(void);
bool motor_running(void);

void brake_apply(void);
void brake_release(void);

void door_drive_open(void);
void door_drive_close(void);

void alarm_sound(void);
void chime_sound(void);

void fan_switch(bool on);

#endif
