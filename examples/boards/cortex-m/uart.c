/* The CMSDK UART of mps2-an385, polled. */

#include "uart.h"

#include <stdint.h>

struct uart {
    uint32_t data, state, control, interrupts, baud_divider;
};

#define UART ((volatile struct uart *)0x40004000)

enum { TX_FULL = 1, RX_FULL = 2 };
enum { TX_ENABLE = 1, RX_ENABLE = 2 };

void uart_init(void)
{
    UART->baud_divider = 25000000 / 115200;
    UART->control = TX_ENABLE | RX_ENABLE;
}

void uart_put(char character)
{
    while (UART->state & TX_FULL) {
    }
    UART->data = character;
}

bool uart_get(char *character)
{
    if (!(UART->state & RX_FULL))
        return false;
    *character = UART->data;
    return true;
}
