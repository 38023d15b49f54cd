/* What the AArch64 core shares with the translator. tcg/aarch64.h checks the layout when it is
 * compiled. Unicorn knows only whether the core is at EL0, and none of its system registers. */
#ifndef CPU_UNICORN_REGISTERS_AARCH64_H
#define CPU_UNICORN_REGISTERS_AARCH64_H

#include <stdint.h>
#include <unicorn/unicorn.h> /* the numbers of its models and registers */

struct aarch64_general {
    uint64_t x[32]; /* the last is the stack pointer that is in use */
    uint64_t pc;
};

struct aarch64_flags {
    uint32_t carry;
    uint32_t overflow; /* these two are in bit 31 */
    uint32_t negative;
    uint32_t not_zero;
};

/* All that a translation depends on. */
#define AARCH64_MODE_ALWAYS (UINT32_C(1) << 31)
enum {
    AARCH64_MODE_PRIVILEGED = 2 << 24,
    AARCH64_MODE_FLOAT_TRAPS = 1 << 22,
    AARCH64_MODE_LOWERS = 1 << 14, /* ldtr and sttr access memory as EL0 */
    AARCH64_MODE_ALIGNS = 1 << 16, /* every access has to be aligned; Unicorn ignores this bit */

    /* Only the core's decoder looks at these. */
    AARCH64_MODE_OWN_STACK = 1 << 2, /* the stack pointer is not SP_EL0 */
    AARCH64_MODE_ZVA_TRAPS = 1 << 3,
    AARCH64_MODE_GUARDED = 1 << 20, /* HCR_EL2 traps some system instruction */
    AARCH64_MODE_CHECKS = 1 << 21,  /* the core has to see every access */
};

/* Generated code can reach these words. The core's system registers follow those that are named. */
enum {
    WORD_DAIF,
    WORD_WAITING, /* the bits of DAIF whose clearing has to be reported to the core at once */

    /* Inside generated code, while the first is not 0, the flags are those of LEFT - RIGHT. */
    WORD_FLAGS_ARE_LAZY,
    WORD_LEFT,
    WORD_RIGHT,

    WORD_FIRST_SYSTEM,
    WORD_COUNT = 128,
};
enum { DAIF_SHIFT = 6, DAIF_BITS = 0xf << DAIF_SHIFT, ZVA_BYTES = 64 };

/* The `operation` of an instruction that is translated. */
enum aarch64_translation {
    A64_ORDINARY,
    A64_REPLACES_FLAGS, /* Unicorn translates these too */
    A64_USES_FLAGS,
    A64_STORES_TWICE,

    A64_NOTHING,
    A64_SUBTRACT, /* subs and cmp, with an immediate or a shifted register */
    A64_SELECT,
    A64_BRANCH_ON_FLAGS,
    A64_BRANCH_ON_ZERO,
    A64_BRANCH_ON_BIT,
    A64_SIGNED_EXTREME, /* ldsmax and ldsmin */
    A64_READ_WORD,      /* these two have the word's number as their `condition` */
    A64_WRITE_WORD,
    A64_WRITE_DAIF,
    A64_ZERO_BLOCK,

    A64_FIRST_FOR_CORE,
};

struct aarch64_view {
    struct aarch64_general *general;
    struct aarch64_flags *flags;
    uint64_t *words;
    uint32_t *mode;
    uint64_t *exclusive_address; /* all ones unless the monitor is held */

    /* The ID registers by which Unicorn decides which instructions exist. */
    uint64_t *isar0;
    uint64_t *isar1;
    uint64_t *pfr0;
};

#endif
