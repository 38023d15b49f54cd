/* Bare guests whose profiles can be worked out by hand. */
    .macro GUEST name
    .globl \name
    FUNCTION \name
    mov $0x90000, %esp
    .endm

    .macro FUNCTION name
    .type "\name", @function
"\name":
    .endm

    .macro EXIT
    xor %eax, %eax
    out %al, $0xf4
    .endm

    .text
/* 4 instructions of its own. */
GUEST shapes
    call outer
    EXIT

/* 1 + 10 * 4 + 1 = 42. */
FUNCTION outer
    mov $10, %ebx
1:  call leaf
    call tail_caller
    dec %ebx
    jnz 1b
    jmp "</script><img src=x onerror=document.title=1>;&"

/* 102 each time. */
FUNCTION leaf
    mov $50, %ecx
1:  dec %ecx
    jnz 1b
    ret

FUNCTION tail_caller
    nop
    jmp tail_callee

FUNCTION tail_callee
    nop
    nop
    ret

    .type "</script><img src=x onerror=document.title=1>;&", @function
"</script><img src=x onerror=document.title=1>;&":
    .rept 299
    nop
    .endr
    ret

/* Two tasks, on two stacks, hand over to each other 100 times. */
GUEST tasks
    mov $0x80000 - 4, %ebp
    movl $second_task, (%ebp)
    call first_task
    EXIT

FUNCTION first_task
    mov $100, %ebx
1:  call hand_over
    call tail_callee
    dec %ebx
    jnz 1b
    ret

FUNCTION second_task
1:  call leaf
    call hand_over
    jmp 1b

FUNCTION hand_over
    xchg %esp, %ebp
    ret

GUEST endless
1:  jmp 1b

/* Jumps 100 times to a function whose first instruction heads a loop, and recurses 10 deep. */
GUEST calls
    mov $100, %ebx
1:  call jumper
    dec %ebx
    jnz 1b
    mov $10, %ecx
    call _Z7recursei
    EXIT

FUNCTION jumper
    mov $3, %ecx
    jmp looper

FUNCTION looper
    dec %ecx
    jnz looper
    ret

/* 9 * 4 + 3 = 39. */
FUNCTION _Z7recursei
    dec %ecx
    jz 1f
    call _Z7recursei
1:  ret
    .size _Z7recursei, . - _Z7recursei
