#include "charger.h"

/* The drivers leave a message here. */
static volatile struct {
    enum event event;
    int32_t value;
} mailbox;

/* They stand for the board's registers. */
static volatile uint16_t regulator;
static volatile uint8_t buzzer;

void regulator_drive(uint16_t ma)
{
    regulator = ma;
}

void alarm_sound(void)
{
    buzzer = 1;
}

int main(void)
{
    for (;;) {
        enum event event = mailbox.event;
        mailbox.event = EV_NONE;
        charger_handle(event, mailbox.value);
    }
}
