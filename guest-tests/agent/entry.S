/* The agent's start, and the two functions of linux.h. */
    .text
    .globl _start, linux_call, linux_clone

#if defined(__x86_64__)
_start:
    call agent_main
linux_call:
    mov 8(%rsp), %rax
    mov %rcx, %r10
    syscall
    ret
linux_clone:
    mov %rcx, %rax
    syscall
    test %rax, %rax
    jz 1f
    ret
1:  call *%rdx

#elif defined(__arm__)
    .type _start, %function
    .type linux_call, %function
    .type linux_clone, %function
_start:
    bl agent_main
linux_call:
    push {r4, r5, r7, lr}
    add ip, sp, #16
    ldm ip, {r4, r5, r7}
    svc #0
    pop {r4, r5, r7, pc}
linux_clone:
    push {r7, lr}
    mov r7, r3
    svc #0
    cmp r0, #0
    popne {r7, pc}
    blx r2

#elif defined(__aarch64__)
_start:
    bl agent_main
linux_call:
    mov x8, x6
    svc #0
    ret
linux_clone:
    mov x8, x3
    svc #0
    cbz x0, 1f
    ret
1:  blr x2

#else
_start:
    call agent_main
linux_call:
    mv a7, a6
    ecall
    ret
linux_clone:
    mv a7, a3
    ecall
    beqz a0, 1f
    ret
1:  jalr a2
#endif
