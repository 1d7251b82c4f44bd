#define LOAD t = n;
#define STORE n = t + 1;
byte n, done;

active [2] proctype worker() { byte t; LOAD STORE done++ }
active proctype judge() { done == 2 -> assert(n == 2) }
