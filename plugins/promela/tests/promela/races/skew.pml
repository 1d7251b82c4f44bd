/* Each doctor leaves if the other is there. */
bool ann = true, bob = true;

active proctype first() { if :: bob -> ann = false :: else fi }
active proctype second() { if :: ann -> bob = false :: else fi }
active proctype ward() { end: atomic { !(ann || bob) -> assert(ann || bob) } }
