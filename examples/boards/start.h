#ifndef START_H
#define START_H

/* Initialises memory and runs main. The stack must be set up. */
_Noreturn void start(void);

#endif
