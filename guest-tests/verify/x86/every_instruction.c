/* The project's profiler, with a sample and a backtrace on every instruction of user mode. */
#include "claims/pmusim-claims.h"
#include "profilers/profiler.h"
#include "profilers/tests/compiled.h"
#include "runtime/machine.h"

#include <stddef.h>

uintptr_t all_shapes(uintptr_t unused);

static void claim(const struct profiler_sample *sample, void *context)
{
    (void)context;
    pmusim_claim_sample(0, sample->pc, PMUSIM_EXPECT_RIGHT);
    pmusim_claim_backtrace(sample->frames, sample->depth, PROFILER_MAX_DEPTH, PMUSIM_EXPECT_RIGHT);
}

int main(void)
{
    pmusim_counter_sampling_begin(0, PMUSIM_EXPECT_RIGHT);
    const char *problem = profiler_start(&(struct profiler_config){
        .source = PROFILER_COUNTER_NMI,
        .event = COUNT_INSTRUCTIONS,
        .levels = COUNT_USER,
        .period = 1,
        .depth = PROFILER_MAX_DEPTH,
        .on_sample = claim,
    });
    run_in_user_mode(all_shapes, 1);
    run_in_user_mode(compiled_code, 1);
    profiler_stop();
    pmusim_sampling_end(0);
    return problem != NULL;
}
