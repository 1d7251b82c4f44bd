/* A pool of two buffers, which clients claim and release through two registers. */

#include <stdbool.h>

enum { CLAIM = 0, BUFFERS = 2 };

/* A request is CLAIM, or else the number of the buffer to release. */
volatile int request_register;
volatile int reply_register;

#ifdef BUG_last_in_first_out
static int used;

static int claim(void) { return ++used; }

static void release(int buffer)
{
    (void)buffer;
    used--;
}
#else
static bool is_used[BUFFERS + 1];

static int claim(void)
{
    int buffer = is_used[1] ? 2 : 1;
    is_used[buffer] = true;
    return buffer;
}

static void release(int buffer) { is_used[buffer] = false; }
#endif

int main(void)
{
    for (;;) {
        volatile int request = request_register;
        if (request == CLAIM)
            reply_register = claim();
        else
            release(request);
    }
}
