#ifndef CHARGER_H
#define CHARGER_H

#include <stdint.h>

enum event { EV_NONE, EV_PLUG, EV_UNPLUG, EV_SET_LIMIT, EV_VOLTAGE, EV_TEMPERATURE };

/* The value is in milliamperes, millivolts or degrees Celsius. */
void charger_handle(enum event event, int32_t value);

/* The board's side. */
void regulator_drive(uint16_t ma);
void alarm_sound(void);

#endif
