#include "events.h"

static volatile enum event pending_event;

void post_event(enum event event)
{
    pending_event = event;
}

enum event take_event(void)
{
    enum event event = pending_event;
    if (event != EV_NONE)
        pending_event = EV_NONE;
    return event;
}
