/* A message is the number of its action, which the receiver stores in `last`. */
byte last;
chan lock = [0] of { byte };
chan unlock = [0] of { byte };
chan room = [0] of { byte };
active proctype Lock() { do :: lock?last; unlock?last od }
active proctype First() { do :: lock!1; room!2; room!3; unlock!6 od }
active proctype Second() { do :: lock!1; room!4; room!5; unlock!6 od }
active proctype Room() { do :: room?last od }
