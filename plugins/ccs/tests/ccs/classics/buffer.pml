/* A message begins with the number of its action, which the receiver stores in `last`. */
byte last, y = 9;
chan c_in = [0] of { byte, byte };
chan c_mid = [0] of { byte, byte };
chan c_out = [0] of { byte, byte };
active proctype Producer() { byte n; do :: c_in!1, n; n = 1 - n od }
active proctype First() { byte x; do :: c_in?last, x; c_mid!2, x od }
active proctype Second() { byte x; do :: c_mid?last, x; c_out!3, x od }
active proctype Consumer() { do :: c_out?last, y od }
