/* Plain numbers that macros name, and an output that stays in a variable. */

#define CMD_NONE 0
#define CMD_POWER_ON 0x10
#define CMD_POWER_OFF 0x11
#define CMD_SET_TARGET 0x20
#define CMD_MEASURE 0x21

#define ST_OFF 0
#define ST_STANDBY 1
#define ST_HEATING 2

volatile unsigned char rx_cmd, rx_data;
unsigned char state, target = 20;
enum { OUT_NONE, OUT_IGNITE, OUT_CUT_GAS } reply;

__attribute__((noinline)) static void poll(void)
{
    unsigned char command = rx_cmd, data = rx_data;
    rx_cmd = CMD_NONE;
    reply = OUT_NONE;
    if (command == CMD_POWER_ON && state == ST_OFF) {
        state = ST_STANDBY;
    } else if (command == CMD_POWER_OFF) {
#ifndef BUG
        reply = state == ST_HEATING ? OUT_CUT_GAS : OUT_NONE;
#endif
        state = ST_OFF;
    } else if (command == CMD_SET_TARGET && state == ST_STANDBY && data >= 5 && data <= 30) {
        target = data;
    } else if (command == CMD_MEASURE && state == (data < target ? ST_STANDBY : ST_HEATING)) {
        state = data < target ? ST_HEATING : ST_STANDBY;
        reply = data < target ? OUT_IGNITE : OUT_CUT_GAS;
    }
}

int main(void)
{
    for (;;)
        poll();
}
