/* A Blackfin guest, in SDRAM. C's names begin with an underscore. */
ENTRY(_start)

SECTIONS
{
    . = 0;
    .text : {
        _text_start = .;
        KEEP(*(.address_zero))
        *(.text .text.*)
        _text_end = .;
    }
    .rodata ALIGN(4096) : { *(.rodata .rodata.*) }
    sequences ALIGN(4) : { __start_sequences = .; KEEP(*(sequences)) __stop_sequences = .; }
    loops ALIGN(4) : { __start_loops = .; KEEP(*(loops)) __stop_loops = .; }
    .data ALIGN(4096) : { *(.data .data.*) }
    .bss : { *(.bss .bss.* COMMON) }
    _image_end = .;
    /DISCARD/ : { *(.eh_frame .comment .note.*) }
}
