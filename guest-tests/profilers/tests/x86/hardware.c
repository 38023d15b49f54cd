/* The profiler's use of BTS, LBR and PEBS, on whichever of them the chip has. */
#include "profilers/profiler.h"
#include "profilers/x86/bts.h"
#include "profilers/x86/lbr.h"
#include "profilers/x86/pebs.h"
#include "runtime/machine.h"
#include "runtime/tap.h"

enum { MARK = 0, CALLS = 500, CAPACITY = 100, PERIOD = 97, CALLER_BYTES = 256 };

static uint64_t buffer[CAPACITY * BTS_MAX_RECORD_SIZE / sizeof(uint64_t)];
static struct pmusim_branch_record branches[2 * CAPACITY];
static uint32_t calls_seen;

__attribute__((noinline)) static void callee(void)
{
    __asm__ volatile("");
}

__attribute__((noinline)) static uintptr_t caller(uintptr_t calls)
{
    for (volatile uintptr_t i = 0; i < calls; i++) {
        callee();
    }
    return 0;
}

static uint32_t claim_and_count_calls(uint32_t count)
{
    pmusim_claim_branches(MARK, PMUSIM_IN_ANY_LEVEL, branches, count, PMUSIM_EXPECT_RIGHT);
    uint32_t calls = 0;
    for (uint32_t i = 0; i < count; i++) {
        /* The return from a handler may arrive there too. */
        calls += branches[i].to == (uintptr_t)callee &&
                 branches[i].from - (uintptr_t)caller < CALLER_BYTES;
    }
    return calls;
}

static void take_trace(void *context)
{
    (void)context;
    uint32_t count = bts_count();
    for (uint32_t i = 0; i < count; i++) {
        branches[i] = bts_record(i);
    }
    calls_seen += claim_and_count_calls(count);
}

static void test_bts(void)
{
    struct bts_config config = {.buffer = buffer, .size = sizeof buffer, .levels = COUNT_BOTH};
    const char *problem = bts_start(&config);
    if (!tap_equal(problem == NULL, x86_chip() != CHIP_PENTIUM_3 && x86_chip() != CHIP_ZEN_4,
                   "BTS starts where it exists") ||
        problem != NULL) {
        return;
    }
    caller(CALLS);
    bts_stop();
    uint32_t capacity = x86_is_architectural() ? CAPACITY : 2 * CAPACITY;
    tap_equal(bts_count(), capacity, "a ring that has wrapped is full");
    take_trace(NULL);
    tap_between(calls_seen, capacity / 3 - 2, capacity / 3 + 1, "every third branch is a call");

    calls_seen = 0;
    config.on_records = take_trace;
    bts_start(&config);
    run_in_user_mode(caller, CALLS);
    bts_stop();
    tap_equal(calls_seen, CALLS, "a buffer that is drained loses no call");
}

static void take_last_branches(const struct profiler_sample *sample, void *context)
{
    (void)sample;
    (void)context;
    calls_seen += claim_and_count_calls(lbr_read(branches)) != 0;
    lbr_start();
}

static void test_lbr(void)
{
    lbr_start();
    caller(LBR_MAX_DEPTH);
    lbr_stop();
    uint32_t count = lbr_read(branches);
    tap_equal(count, lbr_depth(), "the LBR stack fills");
    claim_and_count_calls(count);
    tap_check(branches[count - 1].from - (uintptr_t)caller < CALLER_BYTES, "up to the last return");
}

static void test_lbr_in_samples(void)
{
    calls_seen = 0;
    lbr_start();
    profiler_start(&(struct profiler_config){.source = PROFILER_COUNTER_NMI,
                                             .levels = COUNT_USER,
                                             .period = PERIOD,
                                             .on_sample = take_last_branches});
    run_in_user_mode(caller, CALLS);
    uint64_t samples = profiler_stop();
    lbr_stop();
    tap_check(samples > 20 && calls_seen == samples, "each sample finds the call that led to it");
}

static void check_record(const struct pebs_record *record, void *context)
{
    uint32_t *in_user_stack = context;
    *in_user_stack += machine_stack_end(true) - record->sp < STACK_SIZE;
}

static void test_pebs(void)
{
    static struct pebs_record records[PEBS_RESERVE + 6];
    uint32_t in_user_stack = 0;
    if (x86_is_architectural()) {
        counter_configure(1, COUNT_INSTRUCTIONS, COUNT_USER, OVERFLOW_SILENT);
    }
    const char *problem = pebs_start(&(struct pebs_config){.levels = COUNT_USER,
                                                           .period = PERIOD,
                                                           .buffer = records,
                                                           .capacity = LENGTH(records),
                                                           .on_record = check_record,
                                                           .context = &in_user_stack});
    if (!tap_equal(problem == NULL, x86_is_architectural(), "PEBS starts where it is driven") ||
        problem != NULL) {
        return;
    }
    run_in_user_mode(caller, CALLS);
    uint64_t samples = pebs_stop();
    tap_equal(samples, counter_read(1) / PERIOD, "each period gives one record");
    tap_between(in_user_stack, samples - 1, samples, "which has the sampled code's registers");
}

int main(void)
{
    pmusim_mark(MARK);
    test_bts();
    if (lbr_depth() != 0) {
        test_lbr();
    }
    if (x86_chip() >= CHIP_CORE_2) {
        test_lbr_in_samples();
    }
    test_pebs();
    return tap_finish();
}
