/* Only a block around the polling loop would help, and that would never end. */
bool locked;
byte inside;

active [2] proctype user()
{
	do
	:: do
	   :: !locked -> break
	   :: else -> skip
	   od;
	   locked = true;
	   inside++;
cs:	   inside--;
	   locked = false
	od
}

ltl exclusion { [] !(user[0]@cs && user[1]@cs) }
