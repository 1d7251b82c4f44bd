/* Each kind of HardFault, with a handler that reports it and goes on. */

static volatile uint32_t start, recovery;

FRAME_HANDLER(hard_fault)
{
    show("fault at", frame->pc - start < 64 ? frame->pc - start : frame->pc);
    show("xpsr", frame->xpsr & 0x0100003F);
    show("return", exc_return);
    frame->pc = recovery;
    frame->xpsr |= 1 << 24;
}

#define TRY(code, value)                                                                  \
    do {                                                                                  \
        print(code "\n");                                                                 \
        register uint32_t r0 __asm("r0") = (value);                                       \
        __asm volatile(".syntax unified\n adr r1, 1f\n str r1, [%1]\n"                    \
                       "adr r1, 2f\n str r1, [%2]\n .balign 4\n 1:" code "\n .balign 4\n 2:" \
                       : "+r"(r0) : "l"(&start), "l"(&recovery) : "r1", "r2", "lr", "cc", "memory"); \
    } while (0)

void svcall(void) { TRY("svc 1", 0); }

int main(void)
{
    TRY("ldr r1, [r0]", 0x20000002);
    TRY("str r1, [r0]", 0x20003001);
    TRY("ldrh r1, [r0]", 0x20000001);
    TRY("strh r1, [r0]", 0x20003001);
    TRY("ldm r0!, {r1, r2}", 0x20000002);
    TRY("stm r0!, {r1, r2}", 0x20003002);
    TRY("ldr r1, [r0]", 0x90000000);
    TRY("strb r1, [r0]", 0x90000000);
    TRY("udf 3", 0);
    TRY(".inst.w 0xf7f0a000", 0);
    TRY(".inst.n 0xba80", 0);
    TRY(".inst.n 0xb800", 0);
    TRY("blx r0", 0x100);
    TRY("bx r0", 0x30000001);
    TRY("cpsid i\n svc 0", 0);
    ASM("cpsie i\n svc 0");
    print("survived\n");
}
