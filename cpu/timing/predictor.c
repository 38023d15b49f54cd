#include "cpu/timing/predictor.h"

bool timing_branch(struct timing *timing, uint32_t kind, uint64_t pc, uint64_t next, bool taken,
                   uint64_t target)
{
    const struct timing_config *config = &timing->config;
    if ((kind & BRANCH_UNPREDICTED) || !predictor_is_wrong(timing, kind, pc, next, taken, target)) {
        timing_stall(timing, PMUSIM_BRANCH_STALLS, taken ? config->cycles.taken_branch : 0);
        return false;
    }
    timing_note(timing, PMUSIM_MISPREDICTS, 1);
    timing_stall(timing, PMUSIM_BRANCH_STALLS, config->cycles.mispredict);
    if (taken) {
        timing_note(timing, PMUSIM_TAKEN_MISPREDICTS, 1);
    }
    if (kind & BRANCH_RETURN) {
        timing_note(timing, PMUSIM_RETURN_MISPREDICTS, 1);
    } else if (kind & BRANCH_INDIRECT) {
        timing_note(timing, PMUSIM_INDIRECT_MISPREDICTS, 1);
        timing_note(timing, PMUSIM_INDIRECT_CALL_MISPREDICTS, (kind & BRANCH_CALL) != 0);
    }
    return true;
}
