/* A hotel safe with the code 3-1. Three wrong codes block it, until a timer runs out. */

mtype = { DIGIT, ENTER, CLOSE, RETRACT, EXTEND };
mtype:mode = { LOCKED, OPEN, BLOCKED };

chan keys = [0] of { mtype, byte };
chan bolt = [0] of { mtype };
chan buzzer = [0] of { byte };

mtype:mode state = LOCKED;
byte failures;

/* The environment. Its sends are the inputs of the tests. */
active proctype Guest()
{
    byte digit;
    do
    :: select (digit : 1 .. 3); keys!DIGIT,digit
    :: keys!ENTER,0
    :: keys!CLOSE,0
    od
}

active proctype Hardware()
{
end:
    do
    :: bolt?_
    :: buzzer?_
    od
}

/* What the firmware must do. */
active proctype Safe()
{
    byte digit, typed, right;
    do
    :: keys?DIGIT,digit ->
        if
        :: typed == 0 && digit == 3 -> right++
        :: typed == 1 && digit == 1 -> right++
        :: else
        fi;
        typed = (typed < 3 -> typed + 1 : 3)
    :: keys?ENTER,_ ->
        if
        :: typed == 2 && right == 2 ->
            failures = 0;
            state = OPEN;
            bolt!RETRACT;
            do
            :: keys?DIGIT,_
            :: keys?CLOSE,_ -> break
            od;
            bolt!EXTEND;
            state = LOCKED
        :: else ->
            failures++;
            buzzer!failures
        fi;
        typed = 0;
        right = 0;
        if
        :: failures == 3 ->
            state = BLOCKED;
expire:     timeout;
            failures = 0;
            state = LOCKED
        :: else
        fi
    od
}

ltl opens_only_with_no_failures { [] (state == OPEN -> failures == 0) }
ltl at_most_three_tries { [] (failures <= 3) }
