/* Two builds of one program, with the line numbers of an imagined work.c. The new one has ten more
 * lines above `parse` and one more inside it, and has lost ten instructions of `finish`. */
    .text

/* 2 + 100 * 4 + 2 = 404, and `finish`. */
    .globl _start
    .type _start, @function
_start:
    mov $0x90000, %esp
    mov $100, %ebx
1:  call parse
    call print
    dec %ebx
    jnz 1b
    xor %eax, %eax
#if !IS_NEW
    .type finish, @function
finish:
    .rept 10
    nop
    .endr
#endif
    .type leave_guest, @function
leave_guest:
    out %al, $0xf4

/* 43 each time, or 44. */
    .type parse, @function
parse:
#if IS_NEW
#line 40 "work.c"
    mov $20, %ecx
    nop
#else
#line 30 "work.c"
    mov $20, %ecx
#endif
1:  dec %ecx
    jnz 1b
    nop
    ret

    .type print, @function
print:
    nop
    nop
    ret
