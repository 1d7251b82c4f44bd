/* A water valve that a hub commands by radio. `make BUG=name` switches on one BUG_name. */

#include "chip.h"
#include "kernel.h"
#include "link.h"
#include "valve.h"

static volatile struct {
    const char *file;
    int line;
} failure;

void assert_failed(const char *file, int line)
{
    lock();
    failure.file = file;
    failure.line = line;
    for (;;) {
    }
}

void idle_hook(void)
{
    __asm__ volatile("wfi");
}

/* The leak sensor. */
void IRQ1_Handler(void)
{
    valve_command(VALVE_TRIP);
}

/* The service button. */
void IRQ2_Handler(void)
{
    static const struct link_options options = { .channel = 15, .retry_ms = 100 };
    valve_command(VALVE_REARM);
    link_connect(&options);
}

int main(void)
{
    lock();
    task_create(valve_task);
    task_create(link_task);
    NVIC_ISER = 1 << RADIO_IRQ | 1 << LEAK_IRQ | 1 << BUTTON_IRQ;
    kernel_start();
}
