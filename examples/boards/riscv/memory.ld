/* QEMU's virt has only RAM here. Its first part stands in for flash. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x80000000, LENGTH = 64K
    RAM (rw)   : ORIGIN = 0x80010000, LENGTH = 16K
}
ENTRY(reset_handler)
INCLUDE sections.ld
