/* Every kind of symbol at a known offset, for any architecture. It never runs. */

#ifdef __thumb__
#define FUNCTION(name) .type name, %function; .thumb_func; name
#else
#define FUNCTION(name) .type name, %function; name
#endif

    .text
    .globl _start, __text_start, hot_loop, table, constant
__text_start:
_start:
    nop

    .org 0x10
FUNCTION(hot_loop):
a_label_at_hot_loop:
#line 30 "src/work.c"
    nop
    .org 0x14
inner_label:
#line 31 "src/work.c"
    nop
    .org 0x18
FUNCTION(nested):
    .org 0x1c
    .size nested, . - nested
    .org 0x20
    .size hot_loop, . - hot_loop

    .org 0x30
FUNCTION(padded):
    .org 0x38
    .size padded, . - padded

    .org 0x40
last_label:
    .word 0
    .org 0x50
text_end:

    .data
    .type table, %object
table:
    .space 0x20
    .size table, . - table

constant = 0xc0100038
