/* The first value is read when the process starts. */
byte count, done;

active [2] proctype clerk()
{
	byte t = count;
	count = t + 1;
	done++
}

active proctype audit() { done == 2; assert(count == 2) }
