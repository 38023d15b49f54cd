ENTRY(_start)

SECTIONS
{
    .text 0xc0100000 : AT(0x100000) { *(.text) }
    .data 0xc0101000 : AT(0x101000) { *(.data) }
    /DISCARD/ : { *(.MIPS.abiflags .reginfo) }
}
