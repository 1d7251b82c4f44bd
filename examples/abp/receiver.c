/* The receiving side of the alternating-bit protocol. */

#include <stdbool.h>
#include <stdint.h>

/* The line's driver leaves a frame here. */
static volatile struct {
    uint8_t bit, data;
    bool full;
} rx;

/* They stand for the transmitter's register and the application's mailbox. */
static volatile uint8_t tx, mailbox;

static uint8_t expected;

__attribute__((noinline)) void send_ack(uint8_t bit)
{
    tx = bit;
}

__attribute__((noinline)) void hand_up(uint8_t data)
{
    mailbox = data;
}

static void on_frame(uint8_t bit, uint8_t data)
{
    bool is_new = bit == expected;
#ifdef BUG_delivers_duplicates
    is_new = true;
#endif
#ifdef BUG_ignores_duplicates
    if (!is_new)
        return;
#endif
    if (is_new) {
        hand_up(data);
        expected = !bit;
    }
    send_ack(bit);
}

int main(void)
{
    for (;;) {
        bool full = rx.full;
        rx.full = false;
        if (full)
            on_frame(rx.bit, rx.data);
    }
}
