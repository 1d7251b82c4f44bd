/* The lock is tested and set in two steps, by an inline and by a macro. */
#define ENTER !locked; locked = true
bool locked;
byte inside;

inline enter() {
	!locked ->
	locked = true
}

inline work() {
	inside++; assert(inside == 1); inside--
	locked = false
}

active proctype one() { do :: enter(); work() od }
active proctype other() { do :: ENTER; work() od }
