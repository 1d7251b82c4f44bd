/* The main loop of the serial build, with a service console that takes events by name:
 *
 *   > overload
 *   ALARM
 *   door=closed held=0 journey=none floor=0 motor=0 brake=1 overloaded=1 emergency=0
 *   >
 */

#include "drivers.h"
#include "events.h"
#include "lift.h"
#include "uart.h"

static const char *const commands[] = {
    [EV_NONE] = "status", [EV_OPEN] = "open",       [EV_CLOSE] = "close",
    [EV_HOLD] = "hold",   [EV_RELEASE] = "release", [EV_UP] = "up",
    [EV_DOWN] = "down",   [EV_ARRIVE] = "arrive",   [EV_OVERLOAD] = "overload",
    [EV_UNLOAD] = "unload", [EV_STOP] = "stop",     [EV_RESUME] = "resume",
};

static char line[16];
static unsigned length;

static void print(const char *text)
{
    while (*text)
        uart_put(*text++);
}

static void print_digit(const char *label, unsigned digit)
{
    print(label);
    uart_put('0' + digit);
}

static void report(void)
{
    static const char *const journeys[] = { "none", "up", "down" };
    static uint8_t alarms, chimes;

    for (; alarms != relays.alarm_pulses; alarms++)
        print("ALARM\r\n");
    for (; chimes != relays.chime_pulses; chimes++)
        print("CHIME\r\n");
    print(lift.door == DOOR_OPEN ? "door=open" : "door=closed");
    print_digit(" held=", lift.door_held);
    print(" journey=");
    print(journeys[lift.journey]);
    print_digit(" floor=", lift.floor);
    print_digit(" motor=", motor_running());
    print_digit(" brake=", relays.brake);
    print_digit(" overloaded=", lift.overloaded);
    print_digit(" emergency=", lift.emergency);
    print("\r\n> ");
}

static bool line_is(const char *command)
{
    for (unsigned at = 0; at < length; at++)
        if (!command[at] || command[at] != line[at])
            return false;
    return command[length] == '\0';
}

static enum event parse_line(void)
{
    for (enum event event = EV_NONE; event <= EV_RESUME; event++)
        if (line_is(commands[event]))
            return event;
    print("unknown command\r\n");
    return EV_NONE;
}

/* Takes one character, and returns whether it finished the line. */
static bool poll_line(void)
{
    char character;
    if (!uart_get(&character))
        return false;
    if (character == '\r' || character == '\n') {
        print("\r\n");
        return true;
    }
    if (length < sizeof line) {
        line[length++] = character;
        uart_put(character);
    }
    return false;
}

/* Waits for the lift's own buttons and sensors, or for a line. */
static enum event next_event(void)
{
    length = 0;
    while (!poll_line()) {
        enum event event = take_event();
        if (event != EV_NONE)
            return event;
    }
    return parse_line();
}

int main(void)
{
    lift_init();
    uart_init();
    print("lift ready\r\n");
    for (;;) {
        report();
        lift_handle(next_event());
    }
}
