/* The last few taken branches, from the processor's Last Branch Record stack. */
#ifndef PROFILERS_X86_LBR_H
#define PROFILERS_X86_LBR_H

#include "claims/pmusim-claims.h"
#include "runtime/x86/x86.h"

enum { LBR_MAX_DEPTH = 8 };

/* The entries in this chip's stack; 0 if it has none, and then nothing else here may be called. */
uint32_t lbr_depth(void);

/* On a Core 2 an overflow's interrupt stops the recording, so that a profiler's `on_sample` finds
 * the branches that led to its sample. Call this again to go on. */
void lbr_start(void);

/* Inline, so that stopping records no branch. */
static inline __attribute__((always_inline)) void lbr_stop(void)
{
    write_msr(MSR_DEBUGCTL, read_msr(MSR_DEBUGCTL) & ~(uint64_t)DEBUGCTL_LBR);
}

/* Writes the entries that have been filled, oldest first, and returns how many. */
uint32_t lbr_read(struct pmusim_branch_record branches[LBR_MAX_DEPTH]);

#endif
