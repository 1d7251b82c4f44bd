//! What runs before `main`, and after a fault. The symbols come from `boards/sections.ld`.

use core::arch::{asm, global_asm};

// In assembly, because Rust code may take its statics to be initialised already.
global_asm!(
    ".section .boot, \"a\"",
    ".word stack_top, Reset_Handler, {fault}, {fault}",
    ".text",
    ".global Reset_Handler",
    ".thumb_func",
    "Reset_Handler:",
    "    ldr r0, =data_start",
    "    ldr r1, =data_end",
    "    ldr r2, =data_image",
    "0:  cmp r0, r1",
    "    beq 1f",
    "    ldm r2!, {{r3}}",
    "    stm r0!, {{r3}}",
    "    b 0b",
    "1:  ldr r0, =bss_start",
    "    ldr r1, =bss_end",
    "    movs r2, #0",
    "2:  cmp r0, r1",
    "    beq 3f",
    "    stm r0!, {{r2}}",
    "    b 2b",
    "3:  bl {start}",
    start = sym start,
    fault = sym fault,
);

extern "C" fn start() -> ! {
    crate::main()
}

extern "C" fn fault() -> ! {
    loop {
        core::hint::spin_loop();
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    // SAFETY: the instruction only raises a HardFault.
    unsafe { asm!("udf #0", options(noreturn)) }
}
