#include "drivers.h"

/* Stands in for the peripherals' registers. */
static volatile struct {
    uint16_t motor;
    uint16_t plunger;
    uint16_t buzzer;
} outputs;

void motor_run(uint16_t ml_per_hour)
{
    outputs.motor = ml_per_hour;
}

void plunger_push(uint16_t ml)
{
    outputs.plunger = ml;
}

void buzzer_sound(void)
{
    outputs.buzzer = 1;
}
