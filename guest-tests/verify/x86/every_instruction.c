/* The project's profiler, with a sample and a backtrace on every instruction of user mode. */
#include "claims/pmusim-claims.h"
#include "profilers/profiler.h"
#include "runtime/machine.h"
#include "runtime/print.h"

#include <stddef.h>

/* Functions in every shape of prologue and epilogue, in assembly. */
uintptr_t all_shapes(uintptr_t unused);

/* Some of what the compiler makes: variable arguments, a switch, loops and leaves. */
static uintptr_t format(uintptr_t value)
{
    char text[16];
    return (uintptr_t)snprintf(text, sizeof text, "%-4s%c", "sum", (int)('0' + value));
}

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
    run_in_user_mode(format, 1);
    profiler_stop();
    pmusim_sampling_end(0);
    return problem != NULL;
}
