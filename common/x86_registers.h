/* The numbers by which the x86 core's `read_register` knows its main registers. They are here
 * because the PMU reads them for a precise sample, and may not include the core's headers. */
#ifndef COMMON_X86_REGISTERS_H
#define COMMON_X86_REGISTERS_H

/* The general registers, in the order of their encodings. */
enum x86_register {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    X86_REGISTER_COUNT
};

enum { X86_REGISTER_IP = X86_REGISTER_COUNT, X86_REGISTER_FLAGS };

/* For PEBS: the time-stamp counter, and the low and the high half of each XMM register in turn. */
enum { X86_REGISTER_TSC = 4096, X86_REGISTER_XMM_HALVES };

/* CR8 is a part of the local APIC. On the bus it comes after the MSRs. */
#define X86_CR8_REGISTER (1ULL << 32)

#endif
