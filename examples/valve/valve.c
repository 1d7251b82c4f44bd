#include "valve.h"

#include <stddef.h>

#include "kernel.h"
#include "link.h"

/* RAM is unlikely to hold this by chance after power-on. */
#define TRIPPED 0x7219BEDu

static enum valve_command waiting_commands[4];
static struct queue commands = QUEUE_IN(waiting_commands);

static volatile bool solenoid;

#ifndef BUG_forgets_the_leak
__attribute__((section(".noinit")))
#endif
static volatile uint32_t latch;

void valve_command(enum valve_command command)
{
    ASSERT(queue_send(&commands, &command));
}

static void move(bool open)
{
    if (solenoid == open || latch == TRIPPED)
        return;
    solenoid = open;
    link_confirm();
}

static void carry_out(enum valve_command command)
{
    switch (command) {
    case VALVE_OPEN:
        move(true);
        break;
    case VALVE_CLOSE:
#ifdef BUG_confirms_twice
        if (solenoid)
            link_confirm();
#endif
        move(false);
        break;
    case VALVE_SHUT_OFF:
        solenoid = false;
        break;
    case VALVE_TRIP:
        solenoid = false;
        latch = TRIPPED;
        break;
    case VALVE_REARM:
        latch = 0;
        break;
    }
}

void valve_task(void)
{
    for (;;) {
        enum valve_command command;
        queue_receive(&commands, &command, NULL);
        carry_out(command);
    }
}
