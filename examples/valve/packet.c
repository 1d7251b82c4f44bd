#include "packet.h"

#include "kernel.h"

enum { MAGIC = 'V', PACKET_LENGTH = 4 };

static uint8_t byte_at(const struct frame *frame, unsigned offset)
{
    ASSERT(offset < frame->length);
    return frame->bytes[offset];
}

bool packet_parse(const struct frame *frame, struct packet *packet)
{
#ifndef BUG_unchecked_length
    if (frame->length < PACKET_LENGTH)
        return false;
#endif
    packet->type = byte_at(frame, 1);
    packet->session = byte_at(frame, 2) << 8 | byte_at(frame, 3);
    return byte_at(frame, 0) == MAGIC;
}

void packet_send(uint8_t type, uint16_t session)
{
    const uint8_t bytes[PACKET_LENGTH] = { MAGIC, type, session >> 8, session & 0xFF };
    radio_send(bytes, sizeof bytes);
}
