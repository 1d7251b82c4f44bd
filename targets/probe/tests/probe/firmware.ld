ENTRY(start)
SECTIONS
{
    .text 0 : { KEEP(*(.boot)) *(.text*) *(.rodata*) }
    .options 0x1FFFF800 : { KEEP(*(.options)) }
    .bss 0x20000000 (NOLOAD) : { *(.bss*) }
}
