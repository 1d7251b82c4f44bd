#include "kernel.h"

#include <stddef.h>

#include "chip.h"

enum { MAX_TASKS = 3, STACK_WORDS = 256 };
enum { PENDSVSET = 1 << 28, THUMB = 1 << 24, TICK_FROM_CORE_CLOCK = 7 };

/* What a task that is not running has on top of its stack. */
struct context {
    uint32_t r4_to_r11[8], r0_to_r3[4], r12, lr, pc, xpsr;
};

struct task {
    struct context *context;
    const struct queue *awaited;
    const struct timer *timer;
    _Alignas(8) uint32_t stack[STACK_WORDS];
};

static struct task tasks[MAX_TASKS];
static struct task *current;
static unsigned task_count;
static volatile uint32_t ticks;

static bool has_run_out(const struct timer *timer)
{
    return timer && timer->running && (int32_t)(ticks - timer->deadline) >= 0;
}

static struct task *most_urgent(void)
{
    struct task *task = tasks;
    while (task->awaited && task->awaited->count == 0 && !has_run_out(task->timer))
        task++;
    return task;
}

static void reschedule(void)
{
    if (most_urgent() != current)
        SCB_ICSR = PENDSVSET;
}

void SysTick_Handler(void)
{
    ticks++;
    reschedule();
}

__attribute__((used)) struct context *switch_task(struct context *saved)
{
    uint32_t mask = lock();
    current->context = saved;
    current = most_urgent();
    unlock(mask);
    return current->context;
}

__attribute__((naked)) void PendSV_Handler(void)
{
    __asm__(".syntax unified\n"
            "mrs r0, psp; subs r0, #32; mov r1, r0\n"
            "stmia r1!, {r4-r7}\n"
            "mov r4, r8; mov r5, r9; mov r6, r10; mov r7, r11; stmia r1!, {r4-r7}\n"
            "mov r4, lr; bl switch_task; mov lr, r4\n"
            "mov r1, r0; adds r1, #16\n"
            "ldmia r1!, {r4-r7}; mov r8, r4; mov r9, r5; mov r10, r6; mov r11, r7\n"
            "ldmia r0!, {r4-r7}\n"
            "msr psp, r1; bx lr");
}

void task_create(void (*body)(void))
{
    ASSERT(task_count < MAX_TASKS - 1);
    struct task *task = &tasks[task_count++];
    task->context = (struct context *)(task->stack + STACK_WORDS) - 1;
    task->context->pc = (uint32_t)body & ~1u;
    task->context->xpsr = THUMB;
}

static _Noreturn void idle_task(void)
{
    SCB_SHPR3 = 0xFFFF0000; /* The tick and the task switch yield to every interrupt. */
    SYST_RVR = CLOCK_HZ / 1000 - 1;
    SYST_CVR = 0;
    SYST_CSR = TICK_FROM_CORE_CLOCK;
    reschedule();
    unlock(0);
    for (;;)
        idle_hook();
}

void kernel_start(void)
{
    current = &tasks[task_count];
    __asm__ volatile("msr psp, %0\n msr control, %1\n isb\n bx %2"
                     :
                     : "r"(current->stack + STACK_WORDS), "r"(2), "r"(idle_task)
                     : "memory");
    __builtin_unreachable();
}

void timer_start(struct timer *timer, uint32_t milliseconds)
{
    *timer = (struct timer){ .running = true, .deadline = ticks + milliseconds };
}

static uint8_t *slot(const struct queue *queue, unsigned index)
{
    return (uint8_t *)queue->items + (queue->first + index) % queue->capacity * queue->item_size;
}

/* There is no C library. */
void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    return to;
}

bool queue_send(struct queue *queue, const void *item)
{
    uint32_t mask = lock();
    bool has_room = queue->count < queue->capacity;
    if (has_room)
        memcpy(slot(queue, queue->count++), item, queue->item_size);
    reschedule();
    unlock(mask);
    return has_room;
}

bool queue_receive(struct queue *queue, void *item, const struct timer *timer)
{
    uint32_t mask = lock();
    current->awaited = queue;
    current->timer = timer;
    reschedule();
    unlock(mask); /* Other tasks run here, until there is an item or the time is up. */

    mask = lock();
    current->awaited = NULL;
    bool has_item = queue->count > 0;
    if (has_item) {
        memcpy(item, slot(queue, 0), queue->item_size);
        queue->first = (queue->first + 1) % queue->capacity;
        queue->count--;
    }
    unlock(mask);
    return has_item;
}
