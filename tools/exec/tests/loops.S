/* Each takes a number of rounds. */
    .text
    .macro FUNCTION name
    .globl \name
    .type \name, @function
\name:
    push %rbp
    mov %rsp, %rbp
    .endm

    .macro END name
    pop %rbp
    ret
    .size \name, . - \name
    .endm

    /* Four instructions a round, one of them a branch. */
    .irp name, three_parts, one_part
FUNCTION \name
1:  add %rdi, %rax
    xor %rax, %rdx
    dec %rdi
    jnz 1b
END \name
    .endr

    /* All of `culprit` is one branch that cannot be predicted. */
FUNCTION guessing
    mov $1, %eax
1:  imul $1103515245, %eax
    add $12345, %eax
    .size guessing, . - guessing
    .type culprit, @function
culprit:
    js 2f
    .size culprit, . - culprit
    .type bystander, @function
bystander:
    nop
2:  dec %rdi
    jnz 1b
END bystander

    /* Eight operations a round, in one instruction. */
FUNCTION fusing
1:  vfmadd231pd %ymm1, %ymm2, %ymm0
    dec %rdi
    jnz 1b
END fusing

    /* One load a round, in `loader`. Its lines are too many for their sets in L2, but not in L3. */
    .set PAGES, 1024
    .comm pages, PAGES << 12, 1 << 12
FUNCTION striding
    lea pages(%rip), %rsi
    mov $PAGES << 12, %eax
1:  movb $1, -1 << 12(%rsi, %rax)
    sub $1 << 12, %eax
    jnz 1b
    .size striding, . - striding
    .type loader, @function
loader:
    mov (%rsi, %rax), %edx
    .size loader, . - loader
    .type stepping, @function
stepping:
    add $1 << 12, %eax
    and $(PAGES << 12) - 1, %eax
    dec %rdi
    jnz loader
END stepping

    .macro LACKED name, instruction:vararg
FUNCTION lacks_\name
    \instruction
END lacks_\name
    .endm

LACKED popcnt, popcnt %rdi, %rax
LACKED crc32, crc32 %rdi, %rax
LACKED pcmpgtq, pcmpgtq %xmm0, %xmm1
LACKED pcmpistri, pcmpistri $0, %xmm0, %xmm1
LACKED aesenc, aesenc %xmm0, %xmm1
LACKED pclmulqdq, pclmulqdq $0, %xmm0, %xmm1
LACKED movbe, movbe (%rsp), %rax
LACKED vaddps, vaddps %ymm0, %ymm1, %ymm2
LACKED vpxor, vpxor %xmm0, %xmm1, %xmm2
LACKED vzeroupper, vzeroupper
LACKED andn, andn %rdi, %rsi, %rax
LACKED shlx, shlx %rdi, %rsi, %rax
LACKED adcx, adcx %rdi, %rax
LACKED rdrand, rdrand %rax
LACKED rdtscp, rdtscp
LACKED xgetbv, xgetbv

    .section .note.GNU-stack, "", @progbits
