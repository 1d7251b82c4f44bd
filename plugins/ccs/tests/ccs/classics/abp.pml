/* examples/abp/abp.ccs. A message begins with the number of its action, which goes to `last`. */
byte last, message = 9;
chan send = [0] of { byte, byte, byte };
chan frame = [0] of { byte, byte, byte };
chan deliver = [0] of { byte, byte };
chan ack = [0] of { byte, byte };
chan acked = [0] of { byte, byte };
active proctype Sender() {
  byte b, m, a;
  do
  :: send!1, b, m;
     do
     :: acked?last, a; if :: a == b -> b = 1 - b; m = (m + 1) % 3; break :: else fi
     :: send!1, b, m
     od
  od
}
active proctype Forth() { byte b, m; do :: send?last, b, m; if :: frame!2, b, m :: last = 6 fi od }
active proctype Back() { byte b; do :: ack?last, b; if :: acked!5, b :: last = 6 fi od }
active proctype Receiver() {
  byte expected, b, data;
  do
  :: frame?last, b, data;
     if :: b == expected -> deliver!3, data; expected = 1 - b :: else fi;
     ack!4, b
  od
}
active proctype User() { do :: deliver?last, message od }
