/* Prints a greeting from the transmit interrupt, and then echoes each byte in upper case. */

#ifndef UART
#define UART 0x40004000
#endif
#define DATA WORD(UART)
#define STATE WORD(UART + 4)
#define CTRL WORD(UART + 8)
#define INTERRUPTS WORD(UART + 12)
#define BAUDDIV WORD(UART + 16)

static volatile uint32_t sent;

void irq(void)
{
    static const char greeting[] = "ready\n";
    if (SPECIAL(ipsr) == 16) {
        uint32_t byte = DATA;
        INTERRUPTS = 2;
        DATA = byte & ~32u;
    } else {
        INTERRUPTS = 1;
        if (sent < 6)
            DATA = greeting[sent++];
    }
}

int main(void)
{
    BAUDDIV = 139, CTRL = 15, ISER = 3;
    while (STATE & 1) {
    }
    DATA = '>';
    while (sent < 6) {
    }
    show("interrupts", INTERRUPTS);
}
