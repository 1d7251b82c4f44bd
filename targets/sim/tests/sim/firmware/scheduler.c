/* A preemptive scheduler. Its tasks' sums come out wrong if a switch loses any register or flag. */

enum { TASKS = 3, STACK_WORDS = 256, ROUNDS = 4000 };

static uint32_t stacks[TASKS][STACK_WORDS] __attribute__((aligned(8)));
static uint32_t *saved[TASKS];
static volatile uint32_t current, ticks, switches, shared, done, sums[TASKS];

void systick(void)
{
    ticks++;
    ICSR = PENDSVSET;
    ISPR = 1 << 20;
}

void irq(void) { shared += 1 << 16, shared &= 0xFFFF; }

uint32_t *choose(uint32_t *stack)
{
    if (switches++)
        saved[current] = stack;
    current = (current + 1) % TASKS;
    return saved[current];
}

__attribute__((naked)) void pendsv(void)
{
    ASM("mrs r0, psp\n subs r0, #32\n mov r1, r0\n stm r1!, {r4-r7}\n"
        "mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n stm r1!, {r4-r7}\n"
        "bl choose\n"
        "mov r1, r0\n adds r1, #16\n ldm r1!, {r4-r7}\n msr psp, r1\n"
        "mov r8, r4\n mov r9, r5\n mov r10, r6\n mov r11, r7\n ldm r0!, {r4-r7}\n"
        "movs r0, #2\n mvns r0, r0\n bx r0");
}

FRAME_HANDLER(svcall)
{
    frame->r0 = frame->r0 * 3 + (exc_return & 15);
    ICSR = PENDSVSET;
}

static uint32_t system_call(uint32_t value)
{
    register uint32_t r0 __asm("r0") = value;
    __asm volatile("svc 0" : "+r"(r0)::"memory");
    return r0;
}

static void task(uint32_t id)
{
    uint64_t sum = id;
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        sum = sum * 6364136223846793005u + (int64_t)sum / (int32_t)round + (sum >> round % 64);
        if (round % 100 == 0)
            sum += system_call(sum);
        ASM("cpsid i");
        shared++;
        ASM("cpsie i");
    }
    sums[id] = sum ^ sum >> 32;
    ASM("cpsid i");
    if (++done == TASKS) {
        for (int i = 0; i < TASKS; i++)
            show("sum", sums[i]);
        show("shared", shared);
        show("control", SPECIAL(control));
        show("preempted often", ticks > 100 && switches > 100);
        void finished(void);
        finished();
    }
    ASM("cpsie i");
    for (;;)
        ASM("wfi");
}

int main(void)
{
    static uint32_t first_stack[16];
    for (int id = 0; id < TASKS; id++) {
        struct frame *frame = (struct frame *)(stacks[id] + STACK_WORDS) - 1;
        frame->r0 = id, frame->pc = (uint32_t)task & ~1u, frame->xpsr = 1 << 24;
        saved[id] = (uint32_t *)frame - 8;
    }
    __asm volatile("msr psp, %0" ::"l"(first_stack + 16));
    SHPR3 = 0x80C00000, IPR(5) = 0x40, ISER = 1 << 20;
    start_ticks(997);
    for (;;)
        ASM("wfi");
}
