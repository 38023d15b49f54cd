/* What a decoded x86 instruction counts as, and who executes it. */
#ifndef CPU_ISA_X86_SUMMARY_H
#define CPU_ISA_X86_SUMMARY_H

#include "cpu/isa/x86/chips.h"
#include "cpu/isa/x86/decode.h"
#include "cpu/unicorn/instruction.h"
#include "cpu/unicorn/registers/x86_vector.h"

enum x86_operation {
    OPERATION_PLAIN,
    OPERATION_VECTOR = X86_VECTOR_OPERATION,

    /* Executed by the core. */
    OPERATION_UNDEFINED,
    OPERATION_XCR,
    OPERATION_RANDOM,
    OPERATION_CPUID,
    OPERATION_RDTSC,
    OPERATION_RDTSCP,
    OPERATION_RDPID,
    OPERATION_INVPCID,
    OPERATION_RDPMC,
    OPERATION_RDMSR,
    OPERATION_WRMSR,
    OPERATION_HLT,
    OPERATION_PORT,
    OPERATION_PORT_STRING,
    OPERATION_INT,
    OPERATION_SYSENTER,
    OPERATION_SYSCALL,
    OPERATION_MOVE_DEBUG,
    OPERATION_MOVE_PRIORITY, /* to or from CR8 */
};

/* Leaves the offset zero. The `condition` of an instruction with TRAIT_REPEATS is 16 times the size
 * of an address, plus the size of an element. */
struct instruction x86_summarize(const struct x86_chip *chip, const struct x86_decoded *decoded,
                                 bool is_64_bit);

#endif
