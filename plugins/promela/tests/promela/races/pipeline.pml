/* Three stages, none of which waits for the one before. */
byte raw, cooked;

active proctype eat() { assert(cooked == 2) }
active proctype cook() { cooked = raw + 1 }
active proctype buy() { raw = 1 }
