/* Tickets must reach the queue in the order in which they were drawn. */
chan queue = [2] of { byte };
byte next;

proctype customer(chan out) { byte mine; atomic { mine = next; next++ }; out!mine }

init
{
	byte got;
	run customer(queue); run customer(queue);
	queue?got; assert(got == 0)
}
