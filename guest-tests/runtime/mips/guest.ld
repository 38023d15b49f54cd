/* A MIPS guest. It is entered through kseg0, and maps itself. */
ENTRY(mips_entry)

SECTIONS
{
    . = 0x00100000;
    .text : {
        text_start = .;
        *(.text .text.*)
        text_end = .;
    }
    .rodata : { *(.rodata .rodata.*) }
    .data ALIGN(4096) : { *(.data .data.* .sdata .sdata.*) }
    .bss : { *(.sbss .sbss.* .bss .bss.*) }
    image_end = .;
    /* Only for debuggers. In .debug_frame, clang cannot mark the entry of a handler as such. */
    .eh_frame 0 (INFO) : { *(.eh_frame) }
    /DISCARD/ : { *(.MIPS.abiflags .reginfo) }
}
