/* The project's profiler, with a claim for all that it measures. It is compiled with -pg.
 *
 * With fault=NAME on its command line, it makes one deliberate mistake. */
#include "claims/pmusim-claims.h"
#include "profilers/arcs.h"
#include "profilers/profiler.h"
#include "runtime/arguments.h"
#include "runtime/machine.h"
#include "runtime/string.h"
#include "runtime/tap.h"

#define SEPARATE static __attribute__((noinline))
#define UNCOUNTED __attribute__((no_instrument_function))

enum { FAULTY_SAMPLE = 5, START = 0, END = 1 };

static volatile uint32_t sink;
static volatile uint32_t turns = 200;

UNCOUNTED static bool has_fault(const char *name)
{
    const char *fault = argument_text("fault");
    return fault != NULL && strcmp(fault, name) == 0;
}

SEPARATE uint32_t leaf(uint32_t value)
{
    for (uint32_t i = value % 8; i != 0; i--) {
        sink = sink + i;
    }
    return sink;
}

SEPARATE uint32_t tail_caller(uint32_t value)
{
    return leaf(value + 3);
}

SEPARATE uint32_t middle(uint32_t value)
{
    return leaf(value) + tail_caller(value) + 1;
}

SEPARATE uintptr_t work(uintptr_t sum)
{
    for (uint32_t i = 0; i < turns; i++) {
        sum += middle(i) + system_call(i);
    }
    return sum;
}

UNCOUNTED static void serve(struct trap *trap)
{
    trap->value++;
}

/* Samples and backtraces. */

struct sampler {
    uint32_t source;
    uint32_t samples;
};

UNCOUNTED static void claim_sample(const struct profiler_sample *sample, void *context)
{
    struct sampler *sampler = context;
    bool faulty = ++sampler->samples == FAULTY_SAMPLE;
    bool timer = sampler->source == PMUSIM_TIMER_SOURCE;
    if (faulty && has_fault(timer ? "lost-tick" : "lost-sample")) {
        return;
    }
    if (faulty && has_fault("duplicate-sample")) {
        pmusim_claim_sample(sampler->source, sample->pc, PMUSIM_EXPECT_RIGHT);
    }
    pmusim_claim_sample(sampler->source, sample->pc - (faulty && has_fault("wrong-pc")),
                        PMUSIM_EXPECT_RIGHT);

    uintptr_t frames[PROFILER_MAX_DEPTH];
    uint32_t depth = sample->depth;
    memcpy(frames, sample->frames, depth * sizeof *frames);
    if (faulty && has_fault("wrong-frame")) {
        frames[1] = frames[2];
    }
    if (faulty && has_fault("short-backtrace")) {
        depth = 1;
    }
    pmusim_claim_backtrace(frames, depth, PROFILER_MAX_DEPTH, PMUSIM_EXPECT_RIGHT);
}

UNCOUNTED static void sample(enum profiler_source source, enum counter_event event,
                             enum counter_levels levels, uint32_t period)
{
    counter_configure(1, event, levels, OVERFLOW_SILENT); /* which settles its number */
    struct sampler sampler = {.source = source == PROFILER_TIMER ? PMUSIM_TIMER_SOURCE
                                                                 : counter_chip_number(1)};
    if (source == PROFILER_TIMER) {
        pmusim_timer_sampling_begin(PMUSIM_ANY_VECTOR, PMUSIM_EXPECT_RIGHT);
    } else {
        pmusim_counter_sampling_begin(sampler.source, PMUSIM_EXPECT_RIGHT);
    }
    const char *problem = profiler_start(&(struct profiler_config){
        .source = source,
        .counter = 1,
        .event = event,
        .levels = levels,
        .period = period,
        .jitter = period / 4,
        .depth = PROFILER_MAX_DEPTH,
        .on_sample = claim_sample,
        .context = &sampler,
    });
    if (problem != NULL) {
        panic("%s", problem);
    }
    run_in_user_mode(work, 0);
    interrupts_enable();
    work(0);
    interrupts_disable();
    profiler_stop();
    pmusim_sampling_end(sampler.source);
    printf("samples=%u\n", sampler.samples);
}

/* Counts. */

UNCOUNTED static void count(void)
{
    counter_configure(0, has_fault("wrong-event") ? COUNT_TAKEN_BRANCHES : COUNT_BRANCHES,
                      has_fault("wrong-privilege") ? COUNT_BOTH : COUNT_USER, OVERFLOW_SILENT);
    counter_configure(1, COUNT_DATA_REFERENCES, COUNT_BOTH, OVERFLOW_SILENT);
    counter_write(1, -100);
    counters_start();

    pmusim_mark_at_read(START, counter_chip_number(1));
    int64_t before = counter_read(1);
    run_in_user_mode(work, 0);
    pmusim_mark_at_read(END, counter_chip_number(1));
    uint64_t references = (uint64_t)(counter_read(1) - before);
    counters_stop();

    if (counter_has_levels()) {
        pmusim_claim_count(START, END, PMUSIM_OF_BRANCHES, PMUSIM_IN_USER,
                           (uint64_t)counter_read(0), 0, PMUSIM_EXPECT_RIGHT);
    }
    pmusim_claim_count(START, END, PMUSIM_OF_LOADS | PMUSIM_OF_STORES, PMUSIM_IN_ANY_LEVEL,
                       references + has_fault("count-off-by-one"), 0, PMUSIM_EXPECT_RIGHT);
    pmusim_claim_counter(START, END, counter_chip_number(1),
                         references - (has_fault("lost-wrap") ? 100 : 0), 0, PMUSIM_EXPECT_RIGHT);
    counter_release(0);
    counter_release(1);
}

/* Call arcs. */

UNCOUNTED static void count_arcs(void)
{
    static struct arc arcs[32];
    pmusim_arcs_begin((uintptr_t)mcount);
    arcs_start(arcs, LENGTH(arcs));
    run_in_user_mode(work, 0);
    arcs_stop();
    pmusim_arcs_end();

    uint32_t seen = 0;
    for (size_t i = 0; i < LENGTH(arcs); i++) {
        bool faulty = arcs[i].count != 0 && ++seen == 2;
        if (arcs[i].count != 0 && !(faulty && has_fault("lost-arc"))) {
            pmusim_claim_arc(arcs[i].from, arcs[i].to,
                             arcs[i].count + (faulty && has_fault("arc-off-by-one")),
                             PMUSIM_EXPECT_RIGHT);
        }
    }
    pmusim_claim_no_more_arcs(PMUSIM_EXPECT_RIGHT);
}

UNCOUNTED int main(void)
{
    trap_set_handler(TRAP_SYSTEM_CALL, serve);
    sample(PROFILER_COUNTER, COUNT_INSTRUCTIONS, COUNT_USER, 500);
    sample(PROFILER_COUNTER, COUNT_BRANCHES, COUNT_BOTH, 300);
    sample(PROFILER_TIMER, COUNT_CYCLES, COUNT_BOTH, 2000);
    count();
    count_arcs();
    return 0;
}
