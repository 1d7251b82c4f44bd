/* The driver of a radio that moves frames to and from RAM by itself. */

#include "radio.h"

#include "chip.h"
#include "kernel.h"

static volatile struct {
    uint8_t channel;
    struct frame rx, tx;
} radio;

void radio_tune(uint8_t channel)
{
    radio.channel = channel;
}

void radio_send(const uint8_t *bytes, uint8_t length)
{
    ASSERT(length <= MAX_FRAME);
    uint32_t mask = lock();
    for (unsigned i = 0; i < length; i++)
        radio.tx.bytes[i] = bytes[i];
    radio.tx.length = length;
    unlock(mask);
}

void IRQ0_Handler(void)
{
    struct frame frame = radio.rx;
    radio_received(&frame);
}
