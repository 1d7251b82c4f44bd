/* Like an RTOS's scheduler: no function has a size, and the idle loop is a label. */
    .syntax unified
    .thumb
    .text
    .global main
    .thumb_func
main:
    ldr r0, =0x20001000     @ a request
idle:
    ldr r1, [r0]
    cmp r1, #0
    bne serve
    wfi                     @ sleeps
    b idle
serve:
    movs r2, #0
    str r2, [r0]            @ serves
    cmp r1, #2
spin:
    beq spin
    b idle
    .global IRQ0_Handler
    .thumb_func
IRQ0_Handler:
    bx lr
    .balign 4
table:
    .word 0
