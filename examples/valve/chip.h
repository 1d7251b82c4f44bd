#ifndef CHIP_H
#define CHIP_H

#include <stdint.h>

#define CLOCK_HZ 25000000

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define SYST_CVR REGISTER(0xE000E018)
#define NVIC_ISER REGISTER(0xE000E100)
#define SCB_ICSR REGISTER(0xE000ED04)
#define SCB_SHPR3 REGISTER(0xE000ED20)

enum irq { RADIO_IRQ, LEAK_IRQ, BUTTON_IRQ };

/* Masks interrupts, and returns what `unlock` needs to undo that. */
static inline uint32_t lock(void)
{
    uint32_t mask;
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(mask)::"memory");
    return mask;
}

static inline void unlock(uint32_t mask)
{
    __asm__ volatile("msr primask, %0\n isb" ::"r"(mask) : "memory");
}

#endif
