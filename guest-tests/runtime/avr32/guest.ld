/* An AVR32 guest, at the start of SDRAM as application mode may see it. */
ENTRY(_start)

SECTIONS
{
    . = 0x10000000;
    .text : {
        text_start = .;
        *(.text .text.*)
        text_end = .;
    }
    .rodata : { *(.rodata .rodata.*) }
    .data ALIGN(4096) : { *(.data .data.*) }
    .bss : { *(.bss .bss.*) }
    image_end = .;
}
