/* The level is too high whatever happens, though the monitor may miss it. */
byte level;

active proctype pump() { level = 3; printf("full\n") }
active proctype monitor() { assert(level <= 2) }
