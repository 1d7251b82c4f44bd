/* CamelCase, and a struct with a flag and a union. The last event is only a record. */

typedef enum { kEvtPowerOn, kEvtPowerOff, kEvtSetTarget, kEvtMeasure } EventType;
typedef enum { kModeOff, kModeStandby, kModeHeating } Mode;

static volatile struct {
    _Bool isReady;
    EventType type;
    union {
        struct { int degrees; } setTarget;
        struct { int reading; } measure;
    } u;
} gInbox;

volatile EventType gLastEvent;
volatile Mode gMode;
volatile int gTargetDegrees = 20;
volatile int gValve;

__attribute__((noinline)) void BurnerIgnite(void) { gValve = 1; }
__attribute__((noinline)) void BurnerCutGas(void) { gValve = 0; }

int main(void)
{
    for (;;) {
        if (!gInbox.isReady) // gInbox.type comes next
            continue;
        gInbox.isReady = 0;
        gLastEvent = gInbox.type;
        switch (gInbox.type) {
        case kEvtPowerOn:
            if (gMode == kModeOff)
                gMode = kModeStandby;
            break;
        case kEvtPowerOff:
#ifndef BUG
            if (gMode == kModeHeating)
                BurnerCutGas();
#endif
            gMode = kModeOff;
            break;
        case kEvtSetTarget:
            if (gMode == kModeStandby && gInbox.u.setTarget.degrees >= 5 && gInbox.u.setTarget.degrees <= 30)
                gTargetDegrees = gInbox.u.setTarget.degrees;
            break;
        case kEvtMeasure:
            if (gMode == kModeStandby && gInbox.u.measure.reading < gTargetDegrees) {
                gMode = kModeHeating;
                BurnerIgnite();
            } else if (gMode == kModeHeating && gInbox.u.measure.reading >= gTargetDegrees) {
                gMode = kModeStandby;
                BurnerCutGas();
            }
        }
    }
}
