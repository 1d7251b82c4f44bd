#ifndef RADIO_H
#define RADIO_H

#include <stdint.h>

enum { MAX_FRAME = 6, FIRST_CHANNEL = 11, LAST_CHANNEL = 26 };

struct frame {
    uint8_t length;
    uint8_t bytes[MAX_FRAME];
};

void radio_tune(uint8_t channel);
void radio_send(const uint8_t *bytes, uint8_t length);

/* The application defines this. It runs in the receive interrupt. */
void radio_received(const struct frame *frame);

#endif
