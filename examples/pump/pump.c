/* A syringe pump. Each BUG_ macro moves one boundary. */

#include "pump.h"

#include <stdbool.h>

#include "drivers.h"

#define CAPACITY_ML 60
#define MIN_RATE 5
#define MAX_RATE 1200
#define MAX_BOLUS_ML 20
#define MAX_BOLUSES 3
#define OCCLUSION_MMHG 750

static struct {
    enum { STOPPED, RUNNING, ALARM } mode;
    bool lid_open;
    uint16_t volume;
    uint8_t boluses;
} pump;

static bool fits(uint16_t ml)
{
#ifdef BUG_overfills
    return pump.volume + ml <= CAPACITY_ML + 1;
#endif
#ifdef BUG_ignores_what_is_left
    return ml <= CAPACITY_ML;
#endif
    return pump.volume + ml <= CAPACITY_ML;
}

static bool is_safe_rate(uint16_t rate)
{
#ifdef BUG_refuses_top_rate
    return rate >= MIN_RATE && rate < MAX_RATE;
#endif
#ifdef BUG_runs_too_slowly
    return rate >= MIN_RATE - 1 && rate <= MAX_RATE;
#endif
    return rate >= MIN_RATE && rate <= MAX_RATE;
}

static bool may_give_bolus(uint16_t ml)
{
#ifdef BUG_fourth_bolus
    bool allowed = pump.boluses <= MAX_BOLUSES;
#else
    bool allowed = pump.boluses < MAX_BOLUSES;
#endif
#ifdef BUG_keeps_the_last_ml
    bool available = ml < pump.volume;
#else
    bool available = ml <= pump.volume;
#endif
    return allowed && available && ml > 0 && ml <= MAX_BOLUS_ML;
}

static bool is_occluded(uint16_t mmhg)
{
#ifdef BUG_late_alarm
    return mmhg > OCCLUSION_MMHG;
#else
    return mmhg >= OCCLUSION_MMHG;
#endif
}

static void while_stopped(struct command command)
{
    if (command.kind == CMD_OPEN || command.kind == CMD_CLOSE) {
        pump.lid_open = command.kind == CMD_OPEN;
    } else if (command.kind == CMD_FILL && pump.lid_open) {
        if (command.value > 0 && fits(command.value)) {
            pump.volume += command.value;
            pump.boluses = 0;
        }
    } else if (command.kind == CMD_START && !pump.lid_open) {
        if (pump.volume > 0 && is_safe_rate(command.value)) {
            pump.mode = RUNNING;
            motor_run(command.value);
        }
    }
}

static void while_running(struct command command)
{
    if (command.kind == CMD_STOP) {
        pump.mode = STOPPED;
        motor_run(0);
    } else if (command.kind == CMD_BOLUS && may_give_bolus(command.value)) {
        pump.volume -= command.value;
        pump.boluses++;
        plunger_push(command.value);
    } else if (command.kind == CMD_PRESSURE && is_occluded(command.value)) {
        pump.mode = ALARM;
        motor_run(0);
        buzzer_sound();
    }
}

void pump_handle(struct command command)
{
    if (pump.mode == STOPPED)
        while_stopped(command);
    else if (pump.mode == RUNNING)
        while_running(command);
    else if (command.kind == CMD_SILENCE)
        pump.mode = STOPPED;
}
