/* An ARM guest, near the start of RAM. */
ENTRY(_start)

SECTIONS
{
    . = 0x60010000;
    .text : {
        text_start = .;
        *(.text .text.*)
        text_end = .;
    }
    .rodata : { *(.rodata .rodata.*) }
    .data ALIGN(4096) : { *(.data .data.*) }
    .bss : { *(.bss .bss.*) }
    image_end = .;
    /* Only for debuggers. In .debug_frame, clang cannot mark the entry of a handler as such. */
    .eh_frame 0 (INFO) : { *(.eh_frame) }
    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
}
