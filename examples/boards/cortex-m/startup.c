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

__attribute__((section(".boot"), used)) static const struct {
    void *stack;
    void (*handlers[15])(void);
} vectors = { stack_top, { Reset_Handler, NMI_Handler, HardFault_Handler } };
