chan line = [2] of { byte };
byte received;

active proctype Sender() { line!1; line!2 }

active proctype Receiver()
{
    line?1; received++;
    line?2; assert(received == 1)
}
