#include "start.h"

#include <stdint.h>

/* Set by sections.ld. */
extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[];

int main(void);

void start(void)
{
    const uint32_t *image = data_image;
    for (uint32_t *word = data_start; word < data_end; word++)
        *word = *image++;
    for (uint32_t *word = bss_start; word < bss_end; word++)
        *word = 0;
    main();
    for (;;) {
    }
}
