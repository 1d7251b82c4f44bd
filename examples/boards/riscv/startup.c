__attribute__((aligned(4))) void trap_handler(void)
{
    for (;;) {
    }
}

__attribute__((section(".boot"), naked)) void reset_handler(void)
{
    __asm__("la sp, stack_top\n"
            "la t0, trap_handler\n"
            "csrw mtvec, t0\n"
            "j start");
}
