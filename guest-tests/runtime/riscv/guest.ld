/* A RISC-V guest. QEMU starts one at the start of RAM, whatever its entry point. */
ENTRY(_start)

SECTIONS
{
    . = 0x80000000;
    .text : {
        text_start = .;
        *(.text.start)
        *(.text .text.*)
        text_end = .;
    }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    .data ALIGN(4096) : { *(.data .data.* .sdata .sdata.*) }
    .bss : { *(.sbss .sbss.* .bss .bss.*) }
    image_end = .;
}
