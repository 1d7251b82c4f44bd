/* A Cortex-M device with a receive interrupt, a timer and a counter that survives a reset. */
#include <stdint.h>

#include "start.h"

#define LINK_STATE_DOWN 0
#define LINK_STATE_ASKING (LINK_STATE_DOWN + 1)
#define LINK_STATE_UP 5
#define RX_IRQ 1
#define REGISTER(address) (*(volatile uint32_t *)(address))

struct link {
    uint8_t state;
    uint32_t id;
};

struct link the_link = { LINK_STATE_DOWN, 0x11223344 };
void *volatile client = &the_link;
volatile uint8_t packet[8], received, rx_register;
volatile uint32_t ticks, length, command, idles, total, door, motor, line;
#define boots REGISTER(0x20001000)

__attribute__((noinline)) int add(int amount)
{
    return total += amount;
}

__attribute__((noinline)) void send(int kind, int size)
{
    line = kind + size;
}

void rx_handler(void)
{
    received = rx_register; /* receives */
    send(received, 1);
}

void tick_handler(void)
{
    if (++ticks % 10 == 0)
        send(0, ticks);
}

__attribute__((noinline)) void idle(void)
{
    idles++;
}

int main(void)
{
    struct link *volatile link = client;
    boots++;
    send(9, 0);
    REGISTER(0xe000e100) = 1 << RX_IRQ;
    for (;;) {
        uint32_t taken = command; /* takes */
        uint32_t id = packet[2] << 24 | packet[3] << 16 | packet[4] << 8 | packet[5];
        if (length == 8 && packet[0] == 'O' && id == link->id)
            link->state = packet[7];
        if (taken == 1) {
            REGISTER(0xe000e014) = CLOCK / 1000 - 1;
            REGISTER(0xe000e018) = 0;
            REGISTER(0xe000e010) = 7;
        } else if (taken == 2) {
            motor = 1; /* starts */
            door = 0;
            door = 0;
            motor = 0;
        } else if (taken == 3) {
            add(1);
        }
        idle();
    }
}

void Reset_Handler(void)
{
    start();
}

extern char stack_top[];

__attribute__((section(".boot"), used)) static const void *const vectors[18] = {
    stack_top, Reset_Handler, [15] = tick_handler, [16 + RX_IRQ] = rx_handler
};
