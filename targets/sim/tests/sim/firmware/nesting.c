/* Priorities, masking and the system registers. Nothing that it prints depends on timing. */

static volatile uint32_t pend_from[48];
static uint32_t random_state;
static void (*moved_vectors[48])(void) __attribute__((aligned(256)));

static uint32_t random(void)
{
    random_state = random_state * 1664525 + 1013904223;
    return random_state ^ random_state >> 15;
}

/* QEMU also shows RETTOBASE, which ARMv6-M lacks. */
static uint32_t interrupt_state(void)
{
    return ICSR & ~(1u << 11);
}

static void pend(uint32_t set)
{
    ICSR = set & (PENDSVSET | PENDSTSET);
    BARRIER();
    ISPR = set & 0xFF0000;
    BARRIER();
}

static void trace(uint32_t exc_return)
{
    uint32_t number = SPECIAL(ipsr), more = pend_from[number];
    pend_from[number] = 0;
    show("enter", exc_return << 8 | number);
    pend(more);
    show("leave", interrupt_state());
}

FRAME_HANDLER(irq) { trace(exc_return); }
FRAME_HANDLER(pendsv) { trace(exc_return); }
FRAME_HANDLER(systick) { trace(exc_return); }
FRAME_HANDLER(nmi) { trace(exc_return); }

FRAME_HANDLER(svcall)
{
    show("svc", ((uint8_t *)frame->pc)[-2]);
    show("frame alignment", (uint32_t)frame & 7);
    show("padded", frame->xpsr >> 9 & 1);
    trace(exc_return);
}

static void random_storms(void)
{
    for (int round = 0; round < 60; round++) {
        IPR(4) = random(), IPR(5) = random(), SHPR2 = random();
        SHPR3 = random() << 16; /* QEMU keeps a priority for DebugMonitor, which ARMv6-M lacks. */
        show("priorities", IPR(4) ^ IPR(5) >> 2 ^ SHPR2 >> 4 ^ SHPR3 >> 6);
        ICER = ~0u;
        ISER = (random() | random()) & 0xFF0000;
        for (int number = 0; number < 48; number++)
            pend_from[number] = random() & random();
        ASM("cpsid i");
        pend(random());
        ICPR = random() & random();
        show("masked", interrupt_state());
        if (round % 4 == 0)
            ICSR = NMIPENDSET;
        BARRIER();
        ASM("cpsie i\n isb");
        ASM("svc 7");
        ASM("sub sp, #4\n svc 200\n add sp, #4");
        show("left pending", ISPR);
    }
    ICER = ICPR = ~0u;
}

static void withdrawn_requests(void)
{
    ASM("cpsid i");
    ICSR = PENDSVSET | PENDSTSET;
    ICSR = PENDSVCLR | PENDSTCLR;
    show("withdrawn", interrupt_state());
    ASM("cpsie i");
}

static void masked_interrupt_ends_sleep(void)
{
    ASM("cpsid i");
    start_ticks(20000);
    ASM("wfi");
    show("counted", SYST_CSR);
    SYST_CSR = 0;
    show("awake", SPECIAL(primask));
    ASM("cpsie i\n isb");
}

static void moved_handler(void) { print("moved\n"); }

static void moved_table(void)
{
    moved_vectors[14] = moved_handler;
    VTOR = (uint32_t)moved_vectors;
    pend(PENDSVSET);
    VTOR = 0;
}

int main(void)
{
    static volatile uint32_t boots;
    show("boot", boots++);
    show("enabled", ISER);
    show("priorities", SHPR3);
    if (boots == 1) {
        ISER = 5, SHPR3 = ~0u;
        AIRCR = 4;
        BARRIER();
        print("a reset needs the key\n");
        AIRCR = 0x05FA0004;
        for (;;) {
        }
    }
    show("cpuid", CPUID);
    show("ccr", CCR);
    show("aircr", AIRCR);
    random_storms();
    for (int number = 0; number < 48; number++)
        pend_from[number] = 0;
    withdrawn_requests();
    masked_interrupt_ends_sleep();
    moved_table();
}
