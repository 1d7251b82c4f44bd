#include "start.h"

extern char stack_top[];

void Reset_Handler(void)
{
    start();
}

void NMI_Handler(void)
{
    for (;;) {
    }
}

void HardFault_Handler(void)
{
    for (;;) {
    }
}

/* Each is null unless the firmware defines it. */
__attribute__((weak)) void PendSV_Handler(void), SysTick_Handler(void);
__attribute__((weak)) void IRQ0_Handler(void), IRQ1_Handler(void), IRQ2_Handler(void);

__attribute__((section(".boot"), used)) static const struct {
    void *stack;
    void (*exceptions[15])(void);
    void (*interrupts[3])(void);
} vectors = {
    stack_top,
    { Reset_Handler, NMI_Handler, HardFault_Handler, [13] = PendSV_Handler, SysTick_Handler },
    { IRQ0_Handler, IRQ1_Handler, IRQ2_Handler },
};
