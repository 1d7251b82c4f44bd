#include "pump.h"

/* Filled by the keypad's and the sensor's interrupts. */
static volatile struct command mailbox;

int main(void)
{
    for (;;) {
        enum command_kind kind = mailbox.kind;
        if (kind == CMD_NONE)
            continue;
        mailbox.kind = CMD_NONE;
        pump_handle((struct command){ kind, mailbox.value });
    }
}
