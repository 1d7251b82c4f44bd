/* The layout that all boards share. Each board's memory.ld gives FLASH and RAM. */
SECTIONS
{
    .text : {
        KEEP(*(.boot))
        *(.text .text.* .rodata .rodata.* .srodata .srodata.*)
        . = ALIGN(4);
    } > FLASH

    .data : ALIGN(4) {
        data_start = .;
        *(.data .data.* .sdata .sdata.*)
        . = ALIGN(4);
        data_end = .;
    } > RAM AT > FLASH
    data_image = LOADADDR(.data);

    .bss (NOLOAD) : ALIGN(4) {
        bss_start = .;
        *(.bss .bss.* .sbss .sbss.*)
        . = ALIGN(4);
        bss_end = .;
    } > RAM AT > RAM

    /* The start-up code leaves this alone, so it outlasts a reset. */
    .noinit (NOLOAD) : { *(.noinit) } > RAM AT > RAM

    stack_top = ORIGIN(RAM) + LENGTH(RAM);

    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .eh_frame) }
}
