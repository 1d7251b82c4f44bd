bit a, b;
inline take(lock) { atomic { !lock -> lock = 1 } }
active proctype one() { do :: take(a); take(b); b = 0; a = 0 od }
active proctype two() { do :: take(b); take(a); a = 0; b = 0 od }
