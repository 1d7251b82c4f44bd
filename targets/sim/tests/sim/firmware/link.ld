ENTRY(reset)
SECTIONS
{
    .text DEFINED(flash_start) ? flash_start : 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
    /* Nothing copies or clears variables: the boards start with zeros, and a reset keeps them. */
    .bss DEFINED(ram_start) ? ram_start : 0x20000000 (NOLOAD) : { *(.bss*) *(COMMON) }
    PROVIDE(stack_top = 0x20004000);
}
