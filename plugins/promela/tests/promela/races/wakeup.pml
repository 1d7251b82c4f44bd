/* A wake-up is lost between the test and the sleep. */
bool work, asleep, served;

active proctype server()
{
	if
	:: work
	:: else -> asleep = true
	fi;
end:	!asleep;
	served = true
}

active proctype client()
{
	work = true;
	asleep = false
}

ltl serves { <> served }
