/* What an ARM or Thumb instruction counts as, and who executes it. */
#ifndef CPU_ISA_ARM_DECODE_H
#define CPU_ISA_ARM_DECODE_H

#include "cpu/isa/risc/risc.h"

enum { CONDITION_ALWAYS = 14, CONDITION_NONE = 15 };
enum { SEMIHOSTING_CALL = 0x123456, THUMB_SEMIHOSTING_CALL = 0xab };

enum arm_operation {
    ARM_ORDINARY,
    ARM_IF_THEN,

    /* Executed by the core. */
    ARM_UNDEFINED,
    ARM_MRS,
    ARM_MSR,
    ARM_CPS,
    ARM_SETEND,
    ARM_HINT,
    ARM_SVC,
    ARM_BKPT,
    ARM_CP15,
    ARM_COMPUTED_RETURN, /* subs pc, lr and its like */
    ARM_BANKED_TRANSFER, /* ldm and stm with ^ */
    ARM_SRS,
    ARM_RFE,
};

/* `is_conditional` says that it is in an IT block. The instruction's `condition` is then the
 * caller's to set; it is in the high half, as in ITSTATE. */
struct instruction arm_decode(uint32_t word, bool is_conditional);

static inline bool thumb_is_wide(uint32_t first_half)
{
    return first_half >= 0xe800;
}

static inline bool thumb_is_if_then(uint32_t first_half)
{
    return (first_half & 0xff00) == 0xbf00 && (first_half & 0xf) != 0;
}

/* An ARM instruction that counts as the Thumb one does. If it is the core's to execute, it also
 * does the same. A wide instruction has its first half in the high bits. */
uint32_t thumb_equivalent(uint32_t encoding);

static inline uint32_t advance_if_then(uint32_t state)
{
    return (state & 7) == 0 ? 0 : (state & 0xe0) | (state << 1 & 0x1f);
}

#endif
