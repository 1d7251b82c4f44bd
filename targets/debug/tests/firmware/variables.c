#include <stdbool.h>
#include <stdint.h>

enum event { EV_NONE, EV_OPEN, EV_CLOSE };
enum door { DOOR_JAMMED = -1, DOOR_CLOSED, DOOR_OPEN };

struct node {
    struct node *next;
    int16_t value;
};

struct panel {
    uint8_t lamp : 1;
    int level : 5;
    unsigned code : 13;
    union {
        uint32_t word;
        uint8_t bytes[4];
    };
    bool armed;
    int64_t total;
};

volatile enum event event;
extern volatile enum door door;
volatile enum door door;
volatile struct panel panel = { .lamp = 1, .level = -3, .code = 4000, .word = 0x04030201 };
volatile int8_t grid[2][3] = { { 1, 2, 3 }, { 4, 5, -6 } };
struct node last = { 0, 20 }, first = { &last, 10 };
struct node *volatile head = &first;
void *volatile opaque = &last;
static volatile int hidden = 7;
volatile float ratio = 2.5f;
volatile int sink;
const volatile int limit __attribute__((section(".rodata"))) = 9;
static int never_written = 3;

void discarded(void)
{
    sink = 1;
    sink = 2; /* in no image */
}

__attribute__((noinline)) void report(int amount, struct node *node)
{
    sink = amount + node->value;
}

__attribute__((noinline)) void handle(enum event taken)
{
    static volatile unsigned calls;
    int doubled = sink * 2;
    calls++;
    if (taken == EV_OPEN) {
        door = DOOR_OPEN;
        report(hidden, head); /* reports */
    } else if (taken == EV_CLOSE) {
        door = DOOR_CLOSED;
    }
}

int main(void)
{
    for (;;) {
        enum event taken = event; /* takes */
        event = EV_NONE; /* has taken */
        handle(taken);
        sink = panel.lamp + grid[0][0] + (opaque != 0) + *(volatile char *)&ratio + limit;
        sink = never_written;
    }
}
