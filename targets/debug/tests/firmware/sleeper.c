/* Only an interrupt wakes it, and it has no tick. */
volatile int request, done, stuck, sink;

void IRQ0_Handler(void)
{
    request = 1;
}

__attribute__((noinline)) void ask(void)
{
    request = 1;
}

__attribute__((noinline)) void idle(void)
{
    sink = 0;
    __asm__ volatile("wfi"); /* sleeps */
    while (stuck == 1)
        __asm__ volatile("nop; wfi"); /* The compiler would merge two that are alike. */
}

__attribute__((noinline)) void await_device(void)
{
    __asm__ volatile("wfi");
}

int main(void)
{
    *(volatile unsigned *)0xe000e100 = 1;
    if (sink)
        ask();
    for (;;) {
        if (stuck == 2)
            await_device();
        done += request;
        request = 0;
        idle();
    }
}
