#include <stdbool.h>
#include <stdint.h>

enum event { EV_NONE, EV_DIGIT, EV_ENTER, EV_CLOSE, EV_TIMER };
enum state { STATE_LOCKED, STATE_OPEN, STATE_BLOCKED };
enum { CODE_LENGTH = 2, MOST_FAILURES = 3 };

static const uint8_t code[CODE_LENGTH] = { 3, 1 };

/* The keypad's and the timer's drivers leave a message here. */
static volatile struct {
    enum event event;
    uint8_t digit;
} mailbox;

/* They stand for the board's registers. */
static volatile uint8_t solenoid, buzzer;

struct {
    enum state state;
    uint8_t failures;
    uint8_t typed;
    bool mistyped;
} safe;

__attribute__((noinline)) void bolt_retract(void)
{
    solenoid = 1;
}

__attribute__((noinline)) void bolt_extend(void)
{
    solenoid = 0;
}

__attribute__((noinline)) void beep(uint8_t times)
{
    buzzer = times;
}

static void on_digit(uint8_t digit)
{
#ifdef BUG_ignores_extra_digits
    if (safe.typed == CODE_LENGTH)
        return;
#endif
    if (safe.typed >= CODE_LENGTH || digit != code[safe.typed++])
        safe.mistyped = true;
}

static void on_enter(void)
{
    if (safe.typed == CODE_LENGTH && !safe.mistyped) {
#ifndef BUG_remembers_failures
        safe.failures = 0;
#endif
        safe.state = STATE_OPEN;
        bolt_retract();
    } else {
        beep(++safe.failures);
        if (safe.failures == MOST_FAILURES)
            safe.state = STATE_BLOCKED;
    }
    safe.typed = 0;
    safe.mistyped = false;
}

static void handle(enum event event, uint8_t digit)
{
    bool listens = safe.state == STATE_LOCKED;
#ifdef BUG_listens_while_blocked
    listens = safe.state != STATE_OPEN;
#endif
    bool takes_digits = listens, closes = safe.state == STATE_OPEN;
#ifdef BUG_keeps_digits_while_blocked
    takes_digits = safe.state != STATE_OPEN;
#endif
#ifdef BUG_listens_while_open
    listens = safe.state != STATE_BLOCKED;
#endif
#ifdef BUG_unblocks_on_close
    closes = safe.state != STATE_LOCKED;
#endif
    if (event == EV_DIGIT && takes_digits) {
        on_digit(digit);
    } else if (event == EV_ENTER && listens) {
        on_enter();
    } else if (event == EV_CLOSE && closes) {
        bolt_extend();
        safe.state = STATE_LOCKED;
    } else if (event == EV_TIMER && safe.state == STATE_BLOCKED) {
        safe.failures = 0;
        safe.state = STATE_LOCKED;
    }
}

__attribute__((noinline)) enum event take_event(void)
{
    enum event event = mailbox.event;
    mailbox.event = EV_NONE;
    return event;
}

int main(void)
{
    for (;;) {
        enum event event = take_event();
        handle(event, mailbox.digit);
    }
}
