#ifndef EVENTS_H
#define EVENTS_H

enum event {
    EV_NONE,
    EV_OPEN,     /* the door buttons */
    EV_CLOSE,
    EV_HOLD,     /* the key that holds the door open for loading */
    EV_RELEASE,
    EV_UP,       /* a call to the next floor */
    EV_DOWN,
    EV_ARRIVE,   /* the shaft sensor has found a landing */
    EV_OVERLOAD, /* the load cell under the car */
    EV_UNLOAD,
    EV_STOP,     /* the emergency stop button */
    EV_RESUME,
};

/* Hands an event to the main loop. */
void post_event(enum event event);

/* Returns the event that is waiting, or EV_NONE. */
enum event take_event(void);

#endif
