#ifndef UART_H
#define UART_H

#include <stdbool.h>

void uart_init(void);
void uart_put(char character);

/* Returns false if no character is waiting. */
bool uart_get(char *character);

#endif
