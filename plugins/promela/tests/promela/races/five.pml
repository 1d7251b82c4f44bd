/* Five lost updates, of which two share a counter. */
byte x, y, z, done;

active proctype p() { byte t; t = x; x = t + 1; t = y; y = t + 1; done++ }
active proctype q() { byte t; t = y; y = t + 2; t = z; z = t + 1; done++ }
active proctype r() { byte t; t = z; z = t + 2; x++; done++ }
active proctype audit() { done == 3; assert(x == 2 && y == 3 && z == 3) }
