/* The harness's bts=1, on the Branch Trace Store. */
#include "profilers/x86/bts.h"
#include "runtime/machine.h"
#include "runtime/tap.h"
#include "runtime/x86/x86.h"
#include "workloads/workload.h"

enum { RING_BYTES = 2048 * BTS_MAX_RECORD_SIZE };

static bool is_code(uintptr_t address)
{
    return address >= (uintptr_t)text_start && address < (uintptr_t)text_end;
}

void tracing_start(void)
{
    static uint64_t ring[RING_BYTES / sizeof(uint64_t)];
    const char *problem = bts_start(&(struct bts_config){
        .buffer = ring,
        .size = sizeof ring,
        .levels = x86_is_architectural() ? COUNT_USER : COUNT_BOTH,
    });
    if (problem != NULL) {
        panic("bts=1: %s", problem);
    }
}

void tracing_finish(void)
{
    bts_stop();
    uint32_t count = bts_count();
    uint32_t plausible = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct pmusim_branch_record record = bts_record(i);
        plausible += is_code(record.from) && is_code(record.to);
    }
    tap_check(count > 0 && plausible == count, "the last %u branches were traced", count);
}
