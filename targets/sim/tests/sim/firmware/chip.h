#pragma once
#include <stdint.h>

#define WORD(address) (*(volatile uint32_t *)(address))
#define SYST_CSR WORD(0xE000E010)
#define SYST_RVR WORD(0xE000E014)
#define SYST_CVR WORD(0xE000E018)
#define ISER WORD(0xE000E100)
#define ICER WORD(0xE000E180)
#define ISPR WORD(0xE000E200)
#define ICPR WORD(0xE000E280)
#define IPR(n) WORD(0xE000E400 + 4 * (n))
#define CPUID WORD(0xE000ED00)
#define ICSR WORD(0xE000ED04)
#define VTOR WORD(0xE000ED08)
#define AIRCR WORD(0xE000ED0C)
#define SCR WORD(0xE000ED10)
#define CCR WORD(0xE000ED14)
#define SHPR2 WORD(0xE000ED1C)
#define SHPR3 WORD(0xE000ED20)

#define NMIPENDSET (1u << 31)
#define PENDSVSET (1u << 28)
#define PENDSVCLR (1u << 27)
#define PENDSTSET (1u << 26)
#define PENDSTCLR (1u << 25)

#define ASM(text) __asm volatile(".syntax unified\n" text ::: "memory")
#define SPECIAL(name) ({ uint32_t value; __asm volatile("mrs %0, " #name : "=l"(value)); value; })
#define BARRIER() ASM("dsb\n isb")

struct frame {
    uint32_t r0, r1, r2, r3, r12, lr, pc, xpsr;
};

/* Defines a handler that is given the stacked registers and EXC_RETURN. */
#define FRAME_HANDLER(name)                                                                     \
    __attribute__((naked)) void name(void)                                                      \
    {                                                                                           \
        ASM("mov r1, lr\n mrs r0, msp\n lsls r2, r1, #29\n bpl 1f\n mrs r0, psp\n"              \
            "1: ldr r2, =" #name "_body\n bx r2\n .ltorg");                                     \
    }                                                                                           \
    void name##_body(struct frame *frame, uint32_t exc_return)

extern void (*const vectors[48])(void);

void print(const char *text);
void show(const char *name, uint32_t value);

static inline void start_ticks(uint32_t period)
{
    SYST_RVR = period - 1;
    SYST_CVR = 0;
    SYST_CSR = 7;
}
