/* The session with the hub. */

#ifndef LINK_H
#define LINK_H

#include <stdbool.h>
#include <stdint.h>

struct link_options {
    uint8_t channel;
    uint16_t retry_ms;
};

void link_task(void);

/* Starts to join, unless there is a session already. Returns false if the options are bad. */
bool link_connect(const struct link_options *options);

/* Tells the hub that its command was carried out. */
void link_confirm(void);

#endif
