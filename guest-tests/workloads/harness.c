/* Runs a workload in user mode while counting its instructions and branches.
 *
 *   scale=S     multiplies the number of rounds, as in scale=0.01
 *   period=N    also samples the PC every N instructions */
#include "profilers/histogram.h"
#include "runtime/arguments.h"
#include "runtime/counter.h"
#include "runtime/machine.h"
#include "runtime/tap.h"
#include "workloads/workload.h"

enum { INSTRUCTION_COUNTER, BRANCH_COUNTER };

static struct {
    uint32_t period;
    uint64_t next_overflow; /* in instructions since the start; the counter is 0 there */
    struct histogram histogram;
    uint32_t bins[4096];
} sampler;

/* Keeps the overflows on multiples of the period even if an interrupt comes late. */
static void take_sample(uint32_t index, uint32_t excess, struct trap *trap)
{
    histogram_add(&sampler.histogram, trap->pc);
    uint32_t ahead = sampler.period - excess % sampler.period;
    sampler.next_overflow += excess + ahead;
    counter_arm(index, ahead);
}

static void start_counting(uint32_t period)
{
    counter_configure(BRANCH_COUNTER, COUNT_BRANCHES, COUNT_USER, OVERFLOW_SILENT);
    counter_configure(INSTRUCTION_COUNTER, COUNT_INSTRUCTIONS, COUNT_USER,
                      period != 0 ? OVERFLOW_NON_MASKABLE : OVERFLOW_SILENT);
    if (period != 0) {
        sampler.period = period;
        sampler.next_overflow = period;
        histogram_init(&sampler.histogram, sampler.bins, LENGTH(sampler.bins),
                       (uintptr_t)text_start, (uintptr_t)text_end);
        counter_on_overflow(INSTRUCTION_COUNTER, take_sample);
        counter_arm(INSTRUCTION_COUNTER, period);
    }
    counters_start();
}

static void check_counts(int64_t elapsed)
{
    int64_t instructions = (int64_t)sampler.next_overflow + counter_read(INSTRUCTION_COUNTER);
    int64_t branches = counter_read(BRANCH_COUNTER);
    int64_t samples = (int64_t)histogram_sum(&sampler.histogram, 0, UINTPTR_MAX);
    tap_note("instructions=%" PRId64 " branches=%" PRId64 " samples=%" PRId64, instructions,
             branches, samples);

    tap_between(instructions, 1, elapsed, "instructions were counted, at most one in a cycle");
    tap_between(branches, 1, instructions - 1, "some of them were branches");
    if (sampler.period != 0) {
        tap_equal(samples, instructions / sampler.period, "each period gave one sample");
    }
}

static uintptr_t count_wrong_rounds(uintptr_t rounds)
{
    uintptr_t wrong = 0;
    for (uint32_t round = 0; round < rounds; round++) {
        wrong += !workload.run(round);
    }
    return wrong;
}

int main(void)
{
    uint32_t rounds = argument_scaled("scale", workload.rounds);
    rounds = rounds > 0 ? rounds : 1;
    uint32_t period = argument_number("period", 0);
    if (period > COUNTER_MAX_PERIOD) {
        panic("period= can be at most %u", COUNTER_MAX_PERIOD);
    }

    bool counting = counters_work();
    uint64_t began = machine_time();
    start_counting(counting ? period : 0);
    uintptr_t wrong = run_in_user_mode(count_wrong_rounds, rounds);
    counters_stop();
    uint64_t elapsed = machine_time() - began;

    tap_equal(wrong, 0, "%s: %u rounds gave the right result", workload.name, rounds);
    if (counting) {
        check_counts((int64_t)elapsed);
    } else {
        tap_note("the counters are dead, so nothing was counted or sampled");
    }
    return tap_finish();
}
