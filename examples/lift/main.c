#include "events.h"
#include "lift.h"

int main(void)
{
    lift_init();
    for (;;)
        lift_handle(take_event());
}
