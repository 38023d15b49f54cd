/* An AArch64 guest, near the start of RAM, which holds the device tree. */
ENTRY(_start)

SECTIONS
{
    . = 0x40200000;
    .text : {
        text_start = .;
        *(.text .text.*)
        text_end = .;
    }
    .rodata : { *(.rodata .rodata.*) }
    .data ALIGN(4096) : { *(.data .data.*) }
    .bss : { *(.bss .bss.*) }
    image_end = .;
    /* Only for debuggers. */
    .eh_frame 0 (INFO) : { *(.eh_frame) }
}
