@ Runs the instructions that follow this file on the process stack. After each, an `svc` appends
@ all registers to a log, and `log_full` is reached when that has LOG_RECORDS records.
    .syntax unified
    .thumb
    .section .vectors, "a"
    .word 0x20004000, reset, 0, 0, 0, 0, 0, 0, 0, 0, 0, record

@ Loads a constant without changing the flags.
    .macro put register, value
    ldr \register, 8f
    b 9f
    .balign 4
8:  .word \value
9:
    .endm

    .text
    .thumb_func
record:
    push {r4-r7}
    ldr r3, =LOG - 4
    ldr r2, [r3]
    adds r0, r2, r3
    adds r0, #4
    stm r0!, {r4-r7}
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    mrs r1, psp
    stm r0!, {r1, r4-r7}
    ldm r1!, {r4-r7}
    stm r0!, {r4-r7}
    ldm r1!, {r4-r7}
    stm r0!, {r4-r7}
    adds r2, #4 * RECORD_WORDS
    ldr r0, =4 * RECORD_WORDS * LOG_RECORDS
    cmp r2, r0
    bne 1f
    .global log_full
log_full:
    movs r2, #0
1:  str r2, [r3]
    pop {r4-r7}
    bx lr
    .ltorg

@ The data that loads meet is scrambled first.
    .global reset
    .thumb_func
reset:
    put r0, 0x20000000
    put r1, LOG - 4
    put r2, 0x9E3779B1
    movs r3, #1
1:  muls r3, r2
    stm r0!, {r3}
    cmp r0, r1
    bne 1b
    put r0, 0x20001800
    msr psp, r0
    movs r0, #2
    msr control, r0
    isb
    mov lr, r0
