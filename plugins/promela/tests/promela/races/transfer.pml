/* The sum is wrong between the two halves of a transfer. */
byte a = 2, b;

active proctype bank()
{
	byte log;
	do
	:: a > 0 -> a--; log = 1; b++
	:: b > 0 -> b--; a++
	od
}

ltl conserved { [] (a + b == 2) }
