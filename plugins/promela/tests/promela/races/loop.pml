/* Three processes add to one total, twice each. */
byte total, done;

active [3] proctype adder()
{
	byte i, t;
	for (i : 1 .. 2) {
		t = total;	// read
		t++;
		printf("%d\n", t);
		total = t	// write
	}
	done++
}

active proctype audit() { done == 3; assert(total == 6) }
