#ifndef VALVE_H
#define VALVE_H

enum valve_command {
    VALVE_OPEN,     /* for the hub */
    VALVE_CLOSE,    /* for the hub */
    VALVE_SHUT_OFF, /* closes it, and tells nobody */
    VALVE_TRIP,     /* closes it, and keeps it closed even after a reboot */
    VALVE_REARM,    /* lets it open again */
};

void valve_task(void);
void valve_command(enum valve_command command);

#endif
