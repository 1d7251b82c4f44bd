#pragma once

#include <stdint.h>

enum command_kind {
    CMD_NONE,
    CMD_OPEN,
    CMD_CLOSE,
    CMD_FILL,
    CMD_START,
    CMD_STOP,
    CMD_BOLUS,
    CMD_PRESSURE,
    CMD_SILENCE,
};

struct command {
    enum command_kind kind;
    uint16_t value;
};

void pump_handle(struct command command);
