/* Kernprof's frame walk, with one sample on each instruction of outer, middle and inner.
 *
 * The command line's expect=N gives the enum pmusim_expect of every backtrace. Without it, those
 * that Kernprof is known to get wrong are marked so. */
#include "claims/pmusim-claims.h"
#include "linux-shim/kernprof/sampler.h"
#include "linux-shim/kernprof/tests/subjects.h"
#include "runtime/arguments.h"
#include "runtime/x86/x86.h"

#include <stddef.h>

enum { PUSH_EBP = 0x55, RET = 0xC3 };

static void claim(const struct kernprof_sample *sample, void *context)
{
    (void)context;
    pmusim_claim_sample(0, sample->pc, PMUSIM_EXPECT_RIGHT);
    if (sample->pc < (uintptr_t)outer || sample->pc > (uintptr_t)inner_ret) {
        return;
    }
    uint8_t opcode = *(const uint8_t *)sample->pc; /* NOLINT(performance-no-int-to-ptr) */
    bool known_bug = opcode == PUSH_EBP || opcode == RET;
    uint32_t expect =
        argument_number("expect", known_bug ? PMUSIM_EXPECT_WRONG : PMUSIM_EXPECT_RIGHT);
    pmusim_claim_backtrace(sample->frames, sample->depth, KERNPROF_MAX_DEPTH,
                           (enum pmusim_expect)expect);
}

int main(void)
{
    interrupts_enable();
    pmusim_counter_sampling_begin(0, PMUSIM_EXPECT_RIGHT);

    /* Each period puts the sample one instruction further on. The first ones end in countdown. */
    for (uint32_t period = 200; period < 300; period++) {
        if (!kernprof_start(period, P6_INST_RETIRED | EVNTSEL_OS, claim, NULL)) {
            return 1;
        }
        countdown(100);
        outer();
        kernprof_stop();
    }
    pmusim_sampling_end(0);
    return 0;
}
