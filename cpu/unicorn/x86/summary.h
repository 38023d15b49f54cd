/* What a decoded x86 instruction counts as, and who executes it. */
#ifndef CPU_UNICORN_X86_SUMMARY_H
#define CPU_UNICORN_X86_SUMMARY_H

#include "cpu/unicorn/block.h"
#include "cpu/unicorn/x86/decode.h"

enum x86_operation {
    OPERATION_PLAIN,

    /* Executed by Unicorn. */
    OPERATION_STI,
    OPERATION_KEEPS_FLAGS,      /* pushf and the strings; see x86_mend_flags */
    OPERATION_ROTATES_CARRY,    /* rcl and rcr, in memory */
    OPERATION_SKIPS_STORE,      /* cmpxchg8b, cmpxchg16b, loope and loopne: see flags.c */
    OPERATION_USES_DESCRIPTORS, /* reads them as the supervisor, from any ring */

    /* Executed by the core. */
    OPERATION_UNFETCHABLE,
    OPERATION_UNDEFINED,
    OPERATION_CPUID,
    OPERATION_RDTSC,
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

/* Leaves the offset zero. */
struct instruction x86_summarize(const struct x86_decoded *decoded, bool is_64_bit);

#endif
