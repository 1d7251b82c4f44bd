/* A small preemptive kernel: tasks with fixed priorities, queues and a millisecond tick. */

#ifndef KERNEL_H
#define KERNEL_H

#include <stdbool.h>
#include <stdint.h>

#define ASSERT(condition) ((condition) ? (void)0 : assert_failed(__FILE__, __LINE__))

struct queue {
    void *items;
    uint8_t item_size, capacity, first, count;
};

/* A queue that keeps its items in this array. */
#define QUEUE_IN(array) { array, sizeof array[0], sizeof array / sizeof array[0], 0, 0 }

struct timer {
    bool running;
    uint32_t deadline;
};

/* Earlier tasks are more urgent. */
void task_create(void (*body)(void));

/* Runs the tasks, and calls idle_hook whenever all of them wait. Interrupts must be masked. */
_Noreturn void kernel_start(void);

void timer_start(struct timer *timer, uint32_t milliseconds);

/* Never waits, so interrupt handlers may call it. Returns false if the queue is full. */
bool queue_send(struct queue *queue, const void *item);

/* Waits for an item. Returns false if the timer, which may be null, runs out first. */
bool queue_receive(struct queue *queue, void *item, const struct timer *timer);

/* The application defines these. */
void idle_hook(void);
_Noreturn void assert_failed(const char *file, int line);

#endif
