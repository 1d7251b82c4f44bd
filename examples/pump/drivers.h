#pragma once

#include <stdint.h>

void motor_run(uint16_t ml_per_hour);
void plunger_push(uint16_t ml);
void buzzer_sound(void);
