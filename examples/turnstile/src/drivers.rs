//! The solenoids. On a real board these variables would be registers.

static mut LOCK: bool = true;
static mut COIN_FLAP: bool = false;

pub fn set_lock(locked: bool) {
    // SAFETY: only the main loop drives the solenoids.
    unsafe { (&raw mut LOCK).write_volatile(locked) };
}

pub fn return_coin() {
    for open in [true, false] {
        // SAFETY: only the main loop drives the solenoids.
        unsafe { (&raw mut COIN_FLAP).write_volatile(open) };
    }
}
