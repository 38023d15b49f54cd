/* What an AArch64 instruction counts as, and who executes it. */
#ifndef CPU_ISA_AARCH64_DECODE_H
#define CPU_ISA_AARCH64_DECODE_H

#include "common/aarch64_registers.h"
#include "cpu/isa/risc/risc.h"
#include "cpu/unicorn/registers/aarch64.h"

/* The `operation` of an instruction that the core executes. */
enum aarch64_operation {
    A64_UNDEFINED = A64_FIRST_FOR_CORE,
    A64_MISALIGNED_PC,
    A64_EXCEPTION, /* svc, hvc, smc, brk and hlt */
    A64_ERET,
    A64_WFI,
    A64_WRITE_PSTATE,
    A64_SYSTEM_OPERATION, /* dc, ic, at and tlbi */
    A64_SYSTEM_REGISTER,
};

enum { SEMIHOSTING_HALT = 0xf000 };

/* `mode` is the set of AARCH64_MODE_*. */
struct instruction aarch64_decode(uint32_t word, uint32_t mode, bool has_atomics);

/* Of a system instruction, as SYSTEM_REGISTER makes it. */
static inline uint32_t system_address(uint32_t word)
{
    return SYSTEM_REGISTER(bits(word, 20, 19), bits(word, 18, 16), bits(word, 15, 12),
                           bits(word, 11, 8), bits(word, 7, 5));
}

#endif
