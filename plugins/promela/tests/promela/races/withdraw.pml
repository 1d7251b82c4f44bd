/* Each option checks the balance and then takes from it. */
short balance = 3;

active [2] proctype client()
{
end:	do
	:: balance >= 2 -> balance = balance - 2
	:: balance >= 3 -> balance = balance - 3
	od
}

active proctype audit() { assert(balance >= 0) }
