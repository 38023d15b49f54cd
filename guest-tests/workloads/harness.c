/* Runs a workload while counting. workload.h lists the arguments. */
#include "profilers/histogram.h"
#include "runtime/arguments.h"
#include "runtime/counter.h"
#include "runtime/machine.h"
#include "runtime/tap.h"
#include "workloads/workload.h"

enum { INSTRUCTION_COUNTER, OTHER_COUNTER };

static const struct other_event {
    const char *name; /* of its argument, and of its count */
    enum counter_event event;
} other_events[] = {
    {"branches", COUNT_BRANCHES},
    {"mispredicts", COUNT_MISPREDICTS},
    {"misses", COUNT_CACHE_MISSES},
};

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

static const struct other_event *choose_other_event(void)
{
    const struct other_event *chosen = &other_events[0];
    for (size_t i = 1; i < LENGTH(other_events); i++) {
        if (argument_number(other_events[i].name, 0) == 0) {
            continue;
        }
        if (chosen != &other_events[0]) {
            panic("there is one counter for %s= and %s=", chosen->name, other_events[i].name);
        }
        chosen = &other_events[i];
        if (!counter_has_event(chosen->event)) {
            panic("this chip cannot count %s", chosen->name);
        }
    }
    static const struct other_event taken = {"taken branches", COUNT_TAKEN_BRANCHES};
    return counter_has_event(chosen->event) ? chosen : &taken;
}

__attribute__((weak)) void tracing_start(void)
{
    panic("bts=1: this architecture has no Branch Trace Store");
}

__attribute__((weak)) void tracing_finish(void)
{
}

static void start_counting(enum counter_event other, uint32_t period)
{
    counter_configure(OTHER_COUNTER, other, COUNT_USER, OVERFLOW_SILENT);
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

/* For a counter that started at 0. One of 32 bits reads as negative in the top half of its range.
 */
static int64_t read_total(uint32_t index)
{
    int64_t value = counter_read(index);
    return value < 0 ? (uint32_t)value : value;
}

static void check_counts(const struct other_event *other, int64_t elapsed)
{
    int64_t instructions = sampler.period == 0
                               ? read_total(INSTRUCTION_COUNTER)
                               : (int64_t)sampler.next_overflow + counter_read(INSTRUCTION_COUNTER);
    int64_t others = read_total(OTHER_COUNTER);
    int64_t samples = (int64_t)histogram_sum(&sampler.histogram, 0, UINTPTR_MAX);
    tap_note("instructions=%" PRId64 " %s=%" PRId64 " samples=%" PRId64, instructions, other->name,
             others, samples);

    tap_between(instructions, 1, elapsed, "instructions were counted, at most one in a cycle");
    tap_between(others, 1, instructions - 1, "there were fewer %s", other->name);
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

    const struct other_event *other = choose_other_event();
    bool tracing = argument_number("bts", 0) != 0;

    bool counting = counters_work();
    if (tracing) {
        tracing_start();
    }
    uint64_t began = machine_time();
    start_counting(other->event, counting ? period : 0);
    uintptr_t wrong = run_in_user_mode(count_wrong_rounds, rounds);
    counters_stop();
    uint64_t elapsed = machine_time() - began;

    if (tracing) {
        tracing_finish();
    }
    tap_equal(wrong, 0, "%s: %u rounds gave the right result", workload.name, rounds);
    if (counting) {
        check_counts(other, (int64_t)elapsed);
    } else {
        tap_note("the counters are dead, so nothing was counted or sampled");
    }
    return tap_finish();
}
