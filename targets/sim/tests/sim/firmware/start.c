#include "chip.h"

extern char stack_top[];
int main(void);

void print(const char *text)
{
    register uint32_t call __asm("r0") = 4;
    register const char *argument __asm("r1") = text;
    __asm volatile("bkpt 0xAB" : "+r"(call) : "r"(argument) : "memory");
}

void show(const char *name, uint32_t value)
{
    char digits[11];
    digits[0] = ' ', digits[9] = '\n', digits[10] = 0;
    for (int i = 8; i > 0; i--, value >>= 4)
        digits[i] = "0123456789abcdef"[value & 15];
    print(name);
    print(digits);
}

__attribute__((noipa)) void finished(void)
{
    for (;;) {
    }
}

void reset(void)
{
    main();
    finished();
}

static void unexpected(void)
{
    ASM("bkpt 1");
}

#define HANDLER(name) void name(void) __attribute__((weak, alias("unexpected")))
HANDLER(nmi);
HANDLER(hard_fault);
HANDLER(svcall);
HANDLER(pendsv);
HANDLER(systick);
HANDLER(irq);

__attribute__((section(".vectors"))) void (*const vectors[48])(void) = {
    (void (*)(void))stack_top, reset, nmi, hard_fault,
    [11] = svcall, [14] = pendsv, systick, [16 ... 47] = irq,
};
