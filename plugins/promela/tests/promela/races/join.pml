/* The result is checked before the workers have run. */
byte sum;

proctype worker(byte part)
{
	sum = sum + part	/* one step */
}

init
{
	run worker(1); run worker(2);
	assert(sum == 3)
}
