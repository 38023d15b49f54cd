/* Called just after a function has set up its frame. GCC expects every register to be kept. */
#include "runtime/x86/asm.h"

        .text
FUNCTION(mcount)
        push %ebp
        mov %esp, %ebp
        push %eax
        push %ecx
        push %edx
        push 4(%ebp)
        mov (%ebp), %eax
        push 4(%eax)
        call arcs_record
        add $8, %esp
        pop %edx
        pop %ecx
        pop %eax
        pop %ebp
        ret
END(mcount)
