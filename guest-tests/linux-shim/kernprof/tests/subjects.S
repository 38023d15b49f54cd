#include "runtime/x86/asm.h"

        .text
FUNCTION(countdown)
        mov 4(%esp), %ecx
1:      dec %ecx
        jnz 1b
        ret
END(countdown)

FUNCTION(countdown_in_looped_frame)
        push %ebp
        mov %esp, %ebp
        pushl (%ebp)
        mov %ebp, (%ebp)
        pushl 8(%ebp)
        call countdown
        mov -4(%ebp), %ebp
        add $12, %esp
        ret
END(countdown_in_looped_frame)

FUNCTION(outer)
        push %ebp
        mov %esp, %ebp
        call middle
LABEL(outer_return)
        pop %ebp
        ret
END(outer)

FUNCTION(middle)
        push %ebp
        mov %esp, %ebp
        call inner
LABEL(middle_return)
        pop %ebp
        ret
END(middle)

FUNCTION(inner)
LABEL(inner_push)
        push %ebp
LABEL(inner_mov)
        mov %esp, %ebp
LABEL(inner_body)
        nop
LABEL(inner_pop)
        pop %ebp
LABEL(inner_ret)
        ret
END(inner)
