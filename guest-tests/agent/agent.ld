/* A static Linux program. */
ENTRY(_start)

SECTIONS
{
    . = 0x400000;
    .text : { *(.text .text.*) }
    .rodata ALIGN(4096) : { *(.rodata .rodata.* .srodata .srodata.*) }
    .data ALIGN(4096) : { *(.data .data.* .sdata .sdata.*) }
    .bss ALIGN(4096) : { *(.bss .bss.* .sbss .sbss.* COMMON) }
    /DISCARD/ : { *(.eh_frame .ARM.exidx* .comment .note.*) }
}
