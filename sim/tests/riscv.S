/* Guests for riscv_test.sh. Each GUEST is an entry. */

.macro GUEST name
    .globl \name
\name:
.endm

/* Hands the request in t1 to the host, and waits until it is taken. */
.macro REQUEST
    sd t1, tohost, t0
1:  ld t1, tohost
    bnez t1, 1b
.endm

GUEST speak
    li t1, 0x0101 << 48 | 'A'
    REQUEST
    lla t1, write_call
    REQUEST
    li a0, 7
exit:
    slli t1, a0, 1
    addi t1, t1, 1
    sw t1, tohost, t0
    j .

/* Calls the address that fw_dynamic_info gives. What it calls returns the exit code. */
GUEST firmware
    ld t0, 16(a2)
    jalr t0
    slli a0, a0, 16
    li t0, 0x3333
    or a0, a0, t0
    li t0, 0x100000
    sw a0, (t0)
    j .

/* It takes MINH for an enable bit. */
GUEST inhibited
    li t0, 7 << 60 | 2
    csrw mhpmevent3, t0
    li t0, 20000
1:  addi t0, t0, -1
    bnez t0, 1b
    csrr a0, mhpmcounter3
    j exit

    .data
    .balign 8
    .globl tohost, fromhost
tohost:     .dword 0
fromhost:   .dword 0
write_call: .dword 64, 1, text, 3
text:       .ascii "BC\n"
