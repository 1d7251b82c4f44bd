enum event { EV_NONE, EV_HANG, EV_FAULT, EV_ASSERT, EV_RESET, EV_CHATTER, EV_ABORT };

volatile enum event event;
volatile int sink;

void abort(void);

static inline __attribute__((always_inline)) void park(int line)
{
    for (;;)
        sink = line;
}

__attribute__((noinline)) void assert_failed(int line)
{
    park(line);
}

__attribute__((noinline)) void beep(void)
{
    sink = 0;
}

static inline __attribute__((always_inline)) void spin(void)
{
    while (event == EV_HANG) {
    }
}

__attribute__((noinline)) void handle(void)
{
    spin();
    if (event == EV_FAULT) {
#if defined __arm__
        __asm__ volatile("udf #0");
#elif defined __riscv
        __asm__ volatile("unimp");
#else
        __asm__ volatile("ud2");
#endif
    }
    if (event == EV_ASSERT)
        assert_failed(__LINE__);
    while (event == EV_CHATTER)
        beep();
#if defined __arm__
    if (event == EV_RESET)
        *(volatile unsigned *)0xe000ed0c = 0x05fa0004;
    while (event == EV_RESET) {
    }
#elif __STDC_HOSTED__
    if (event == EV_ABORT)
        abort();
#endif
}

int main(void)
{
    for (;;) {
        sink = 1; /* waits */
        handle();
    }
}
