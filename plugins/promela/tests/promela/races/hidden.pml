/* The check is wrong, and only an order that skips it would pass. */
bool busy;
byte level;

active proctype pump() { busy = true; level = 1; busy = false }
active proctype gauge() { if :: busy -> assert(level == 7) :: else fi }
