/* Two locks are taken in opposite orders. */
bit disk, net;

inline take(l) { atomic { !l -> l = 1 } }

active proctype upload()
{
	do
	:: skip -> take(disk); take(net); net = 0; disk = 0
	od
}

active proctype download()
{
	do
	:: skip -> take(net); take(disk); disk = 0; net = 0
	od
}
