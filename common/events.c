#include "pmusim/events.h"

const char *pmusim_event_name(enum pmusim_event event)
{
    static const char *const names[PMUSIM_EVENT_COUNT] = {
        [PMUSIM_INSTRUCTIONS] = "instructions",
        [PMUSIM_CYCLES] = "cycles",
        [PMUSIM_BRANCHES] = "branches",
        [PMUSIM_TAKEN_BRANCHES] = "taken_branches",
        [PMUSIM_CALLS] = "calls",
        [PMUSIM_RETURNS] = "returns",
        [PMUSIM_LOADS] = "loads",
        [PMUSIM_STORES] = "stores",
        [PMUSIM_EXCEPTIONS] = "exceptions",
        [PMUSIM_INTERRUPTS] = "interrupts",
        [PMUSIM_MULTIPLIES] = "multiplies",
        [PMUSIM_DIVIDES] = "divides",
        [PMUSIM_FLOAT_OPERATIONS] = "float_operations",
        [PMUSIM_SEGMENT_LOADS] = "segment_loads",
        [PMUSIM_MMX_INSTRUCTIONS] = "mmx_instructions",
        [PMUSIM_SSE_PACKED_INSTRUCTIONS] = "sse_packed_instructions",
        [PMUSIM_SSE_SCALAR_INSTRUCTIONS] = "sse_scalar_instructions",
        [PMUSIM_LOOP_0_PASSES] = "loop_0_passes",
        [PMUSIM_LOOP_1_PASSES] = "loop_1_passes",
        [PMUSIM_ABSOLUTE_BRANCHES] = "absolute_branches",
        [PMUSIM_SYSTEM_CALLS] = "system_calls",
        [PMUSIM_ALIGNMENT_FAULTS] = "alignment_faults",
        [PMUSIM_SYNCS] = "syncs",
        [PMUSIM_SYNC_STALLS] = "sync_stalls",
        [PMUSIM_MASKED_CYCLES] = "masked_cycles",
        [PMUSIM_MASKED_PENDING_CYCLES] = "masked_pending_cycles",
    };
    return names[event];
}
