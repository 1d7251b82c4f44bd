#include <stdbool.h>
#include <stdint.h>

enum kind { EV_RESUME, EV_SUSPEND };

struct event {
    enum kind id;
    int8_t port;
    const uint8_t *data;
};
struct small {
    int8_t a;
    int16_t b;
};
struct large {
    int64_t wide;
    int rest[5];
};

volatile int64_t seen;
volatile unsigned rounds, damaged, seed = 3, never;
volatile float real = 1.5f;

__attribute__((noinline)) void notify(int port)
{
    seen = port;
}

#define ENTRY __attribute__((noinline, used))

ENTRY bool on_event(const struct event *event, bool accept)
{
    notify(event->port + (event->data ? event->data[1] : 0));
    return accept && event->id == EV_SUSPEND;
}

ENTRY int64_t many(int8_t a, int64_t b, struct small c, int d, int8_t e, int f, int g, int h, int64_t i, int8_t j)
{
    return a + b + c.a + c.b + d + e + f + g + h + i + j;
}

ENTRY struct large grow(int by, struct large value)
{
    value.wide += by;
    value.rest[4] += value.rest[0];
    return value;
}

ENTRY struct small flip(struct small value)
{
    return (struct small){ value.b, value.a };
}

ENTRY void spin(void)
{
    while (!never) {
    }
}

#if defined __ARM_PCS_VFP || defined __x86_64__
ENTRY float scale(float a, int b, double c, float d)
{
    return a * b + d * real + (int)((*(volatile int64_t *)&c) >> 62);
}
#define REAL real
#else
#define scale 0
#define REAL seed
#endif

void *volatile kept;

int main(void)
{
#ifdef __ARM_PCS_VFP
    *(volatile uint32_t *)0xe000ed88 = 0xf << 20;
#endif
    kept = on_event, kept = many, kept = grow, kept = flip, kept = spin, kept = scale;
    for (;;) {
        /* These live in scratch registers across the line where calls are made. */
        unsigned a = seed, b = seed, c = seed;
        __typeof__(REAL + 0) d = REAL;
        rounds++; /* waits */
        damaged += a != seed || b != seed || c != seed || d != REAL;
    }
}
