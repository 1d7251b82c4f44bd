#ifndef LIFT_H
#define LIFT_H

#include <stdint.h>

#include "events.h"

enum { TOP_FLOOR = 3 };

enum door { DOOR_CLOSED, DOOR_OPEN };
enum journey { AT_LANDING, GOING_UP, GOING_DOWN };

struct lift {
    enum door door;
    enum journey journey;
    uint8_t floor; /* the last landing that the car was at */
    unsigned door_held : 1;
    unsigned overloaded : 1;
    unsigned emergency : 1;
};

extern struct lift lift;

void lift_init(void);
void lift_handle(enum event event);

/* Where the building has an intercom, an emergency stop calls it. */
void lift_set_intercom(void (*call)(uint8_t floor));

#endif
