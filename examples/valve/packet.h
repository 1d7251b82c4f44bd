/* A packet on the air: the letter V, its type, and a session number with its high byte first. */

#ifndef PACKET_H
#define PACKET_H

#include <stdbool.h>
#include <stdint.h>

#include "radio.h"

#define PACKET_JOIN 'J'    /* to the hub: may I join, with this session number? */
#define PACKET_ACCEPT 'A'  /* from the hub: you may */
#define PACKET_OPEN 'O'    /* from the hub: open the valve */
#define PACKET_CLOSE 'C'   /* from the hub: close it */
#define PACKET_DONE 'D'    /* to the hub: the valve has moved as you asked */
#define PACKET_DISMISS 'X' /* from the hub: the session is over */

struct packet {
    uint8_t type;
    uint16_t session;
};

/* Returns false if the frame is no packet. */
bool packet_parse(const struct frame *frame, struct packet *packet);

void packet_send(uint8_t type, uint16_t session);

#endif
