/* The last few taken branches, from the processor's Last Branch Record stack. */
#ifndef PROFILERS_X86_LBR_H
#define PROFILERS_X86_LBR_H

#include "claims/pmusim-claims.h"
#include "runtime/x86/x86.h"

enum { LBR_MAX_DEPTH = 32 };

/* The entries in this chip's stack; 0 if it has none, and then nothing else here may be called. */
uint32_t lbr_depth(void);

/* From Core 2 on, an overflow's interrupt stops the recording, so that a profiler's `on_sample`
 * finds the branches that led to its sample. Call this again to go on. */
void lbr_start(void);

/* The bit that lbr_start has set. */
extern struct lbr_switch {
    uint32_t msr, bit;
} lbr_switch;

/* Inline, so that stopping records no branch. */
static inline __attribute__((always_inline)) void lbr_stop(void)
{
    write_msr(lbr_switch.msr, read_msr(lbr_switch.msr) & ~(uint64_t)lbr_switch.bit);
}

/* Writes the entries that have been filled, oldest first, and returns how many. */
uint32_t lbr_read(struct pmusim_branch_record branches[LBR_MAX_DEPTH]);

#endif
