/* Raw events, which the driver gets right: on both counters, in both modes, by edges and by cycles.
 * Each count is checked by arithmetic, and claimed for --verify. */
#include "claims/pmusim-claims.h"
#include "linux-shim/blackfin-perf/tests/subject.h"

enum { TURNS = 100, BEFORE = 0, AFTER = 1 };

static const struct row {
    uint32_t config;
    uint32_t in_each_turn;
    uint32_t claimed_as; /* or 0 if a claim has no name for it */
} rows[] = {
    {BFIN_INSTRUCTIONS, TURN_INSTRUCTIONS, PMUSIM_OF_INSTRUCTIONS},
    {BFIN_INSTRUCTIONS | BFIN_EACH_CYCLE, TURN_INSTRUCTIONS, PMUSIM_OF_INSTRUCTIONS},
    {BFIN_TAKEN_BRANCHES, 1, PMUSIM_OF_TAKEN_BRANCHES},
    {BFIN_INTERRUPTS, 0, PMUSIM_OF_INTERRUPTS},
    {BFIN_MISPREDICTED_BRANCHES, 0, 0},
    {BFIN_LOOP0_ITERATIONS | BFIN_EACH_CYCLE, 2, 0},
    {BFIN_SYNC_INSTRUCTIONS, 2, 0},
    {BFIN_SYNC_STALLS, 2, 0},
    {BFIN_SYNC_STALLS | BFIN_EACH_CYCLE, 2 * 9, 0},
};

static __attribute__((noinline)) s64 measure(struct perf_event *event, const struct row *row,
                                             enum counter_levels level, uintptr_t turns)
{
    uint32_t counter = (uint32_t)event->hw.idx;
    pmusim_mark_at_read(BEFORE, counter);
    s64 before = perf_read(event);
    if (level == COUNT_USER) {
        run_in_user_mode(subject, turns);
    } else {
        subject(turns);
    }
    pmusim_mark_at_read(AFTER, counter);
    u64 count = (u64)(perf_read(event) - before);

    pmusim_claim_counter(BEFORE, AFTER, counter, count, 0, PMUSIM_EXPECT_RIGHT);
    if (row->claimed_as != 0) {
        uint32_t levels = (event->attr.exclude_user ? 0 : PMUSIM_IN_USER) |
                          (event->attr.exclude_kernel ? 0 : PMUSIM_IN_KERNEL);
        pmusim_claim_count(BEFORE, AFTER, row->claimed_as, levels, count, 0, PMUSIM_EXPECT_RIGHT);
    }
    return (s64)count;
}

static void test_row(const struct row *row, enum counter_levels counted)
{
    struct perf_event events[MAX_HWEVENTS];
    for (uint32_t i = 0; i < MAX_HWEVENTS; i++) {
        open_event(&events[i], PERF_TYPE_RAW, row->config, counted);
    }
    bool right = perf_schedule_in(events, MAX_HWEVENTS) == 0 && events[1].hw.idx == 1;
    for (struct perf_event *event = events; event < events + MAX_HWEVENTS; event++) {
        for (enum counter_levels level = COUNT_USER; level <= COUNT_KERNEL; level++) {
            s64 more = measure(event, row, level, 1 + TURNS) - measure(event, row, level, 1);
            s64 expected = (counted & level) != 0 ? TURNS * row->in_each_turn : 0;
            if (more != expected) {
                tap_note("counter %d, run in mode %u: %" PRId64 " for %" PRId64, event->hw.idx,
                         (uint32_t)level, more, expected);
                right = false;
            }
        }
    }
    perf_schedule_out(events, MAX_HWEVENTS);
    tap_check(right, "raw event 0x%03x with PFCEN %u", row->config, (uint32_t)counted);
}

static void test_life_cycle(void)
{
    struct perf_event events[MAX_HWEVENTS + 1];
    for (size_t i = 0; i < LENGTH(events); i++) {
        open_event(&events[i], PERF_TYPE_RAW, BFIN_INSTRUCTIONS, COUNT_USER);
    }
    tap_equal(perf_schedule_in(events, LENGTH(events)), -EAGAIN, "a third event finds no counter");
    tap_equal(perf_schedule_in(events, MAX_HWEVENTS), 0, "and two fit afterwards");
    run_user_instructions(700);
    perf_stop(&events[0]);
    run_user_instructions(50);
    tap_equal(perf_read(&events[0]), 700, "a stopped event counts no more");
    perf_schedule_out(events, MAX_HWEVENTS);
    run_user_instructions(50);
    tap_equal(perf_read(&events[1]), 750, "nor does a deleted one");
}

static void test_refusals(void)
{
    enum { L1D_READ = 0, L1I_WRITE = PERF_COUNT_HW_CACHE_L1I | PERF_COUNT_HW_CACHE_OP_WRITE << 8 };
    static const struct {
        const char *name;
        struct perf_event_attr attr;
        int error;
    } refusals[] = {
        {"sampling", {.type = PERF_TYPE_RAW, .sample_period = 1000}, EINVAL},
        {"excluding idle time", {.type = PERF_TYPE_RAW, .exclude_idle = true}, EPERM},
        {"cycles", {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES}, EINVAL},
        {"writes to the code cache", {.type = PERF_TYPE_HW_CACHE, .config = L1I_WRITE}, EINVAL},
        {"data cache reads", {.type = PERF_TYPE_HW_CACHE, .config = L1D_READ}, EINVAL},
    };
    for (size_t i = 0; i < LENGTH(refusals); i++) {
        struct perf_event event;
        tap_equal(perf_open(&event, refusals[i].attr), -refusals[i].error, "the driver refuses %s",
                  refusals[i].name);
    }
}

int main(void)
{
    tap_check(perf_init() == 0 && strcmp(perf_pmu_name(), "bfin") == 0, "the driver registers");
    for (const struct row *row = rows; row < rows + LENGTH(rows); row++) {
        for (enum counter_levels counted = COUNT_USER; counted <= COUNT_BOTH; counted++) {
            test_row(row, counted);
        }
    }
    test_life_cycle();
    test_refusals();
    tap_equal(kernel_warnings, 0, "the driver never warned");
    return tap_finish();
}
