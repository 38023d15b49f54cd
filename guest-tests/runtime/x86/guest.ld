/* An x86 guest, loaded at 1 MiB. Data starts on a page of its own, because emulators are slow to
 * store into a page that holds code. */
ENTRY(_start)

SECTIONS
{
    . = 0x100000;
    .text : {
        text_start = .;
        KEEP(*(.multiboot))
        *(.text .text.*)
        text_end = .;
    }
    .rodata ALIGN(4096) : { *(.rodata .rodata.*) }
    .data ALIGN(4096) : { *(.data .data.*) }
    .bss : { *(.bss .bss.* COMMON) }
    image_end = .;
    /* Only for debuggers. In .debug_frame, clang cannot mark the entry of a handler as such. */
    .eh_frame 0 (INFO) : { *(.eh_frame) }
    /DISCARD/ : { *(.comment .note.*) }
}
