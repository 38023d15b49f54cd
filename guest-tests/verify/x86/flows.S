/* Control flow that C cannot express. */
#include "runtime/x86/asm.h"

/* Saves the caller's context at EAX, as it will be after the return. */
.macro save_context
        mov (%esp), %ecx
        mov %ecx, (%eax)
        lea 4(%esp), %ecx
        mov %ecx, 4(%eax)
        mov %ebp, 8(%eax)
        mov %ebx, 12(%eax)
        mov %esi, 16(%eax)
        mov %edi, 20(%eax)
.endm

/* Loads the context at EDX, all but its PC. */
.macro load_context
        mov 4(%edx), %esp
        mov 8(%edx), %ebp
        mov 12(%edx), %ebx
        mov 16(%edx), %esi
        mov 20(%edx), %edi
        mov $1, %eax
.endm

        .text
FUNCTION(set_jump)
        mov 4(%esp), %eax
        save_context
        xor %eax, %eax
        ret
END(set_jump)

FUNCTION(long_jump)
        mov 4(%esp), %edx
        load_context
        jmp *(%edx)
END(long_jump)

FUNCTION(switch_by_jump)
        mov 4(%esp), %eax
        mov 8(%esp), %edx
        save_context
        load_context
        jmp *(%edx)
END(switch_by_jump)

FUNCTION(switch_by_return)
        mov 4(%esp), %eax
        mov 8(%esp), %edx
        save_context
        load_context
        push (%edx)
        ret
END(switch_by_return)

/* Calls its argument after three calls that never return. */
FUNCTION(call_oddly)
        push %ebp
        mov %esp, %ebp
        call 1f
1:      pop %eax
        call 2f
        .asciz "data"
2:      pop %eax
        mov 8(%ebp), %eax
        call retpoline
        pop %ebp
        ret
retpoline:
        call 3f
        ud2
3:      mov %eax, (%esp)
        ret
END(call_oddly)

/* Takes the four branches in known_branches. */
FUNCTION(take_known_branches)
from_0: jmp to_0
        ud2
to_0:   xor %eax, %eax
        jnz to_0
from_1: jz to_1
        ud2
to_1:
from_2: call to_2
to_3:   ret
to_2:
from_3: ret
END(take_known_branches)

        .data
        .balign 4
LABEL(known_branches)
        .long from_0, to_0, from_1, to_1, from_2, to_2, from_3, to_3
