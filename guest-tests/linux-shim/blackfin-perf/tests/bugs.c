/* The driver's bugs. Each check passes if the driver gives the wrong result that its code implies,
 * and each wrong count is claimed as such for --verify. bug=NAME runs one alone. */
#include "claims/pmusim-claims.h"
#include "linux-shim/blackfin-perf/tests/subject.h"
#include "runtime/arguments.h"

#include <asm/bfin_pfmon.h>

enum { BEGINNING = 0, END = 1 };

static struct perf_event events[MAX_HWEVENTS];

static void schedule_user_event(uint32_t index, uint32_t type, uint32_t config)
{
    open_event(&events[index], type, config, COUNT_USER);
    perf_schedule_in(&events[index], 1);
}

static void count_instructions(void)
{
    schedule_user_event(0, PERF_TYPE_RAW, BFIN_INSTRUCTIONS);
}

/* Checks the first event, which was meant to count user instructions since the beginning. */
static void expect_wrong(s64 wrong, const char *name)
{
    s64 count = perf_read(&events[0]);
    pmusim_mark(END);
    pmusim_claim_count(BEGINNING, END, PMUSIM_OF_INSTRUCTIONS, PMUSIM_IN_USER, (u64)count, 0,
                       PMUSIM_EXPECT_WRONG);
    tap_equal(count, wrong, "%s", name);
}

static uint32_t selected_event(uint32_t counter)
{
    return mmr_read(PFCTL) >> (counter == 0 ? PFMON0_P : PFMON1_P) & PFMON_MASK;
}

/* 0x0D lands in bits 0, 2 and 3. */
static void generic_event(void)
{
    schedule_user_event(0, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
    tap_equal(selected_event(0), BFIN_LOOP0_ITERATIONS, "generic instructions select loop 0");
    tap_check((mmr_read(PFCTL) & PEMUSW0) != 0, "and set PEMUSW0");
    run_in_user_mode(subject, 100);
    expect_wrong(200, "so 100 turns read as their 200 loop passes");
}

/* 0x9A lands in bits 1, 3, 4 and 7. */
static void cache_event(void)
{
    schedule_user_event(0, PERF_TYPE_HW_CACHE,
                        PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_RESULT_MISS << 16);
    tap_equal(selected_event(0), BFIN_PC_INVARIANT_BRANCHES, "data misses select event 0x04");
    tap_equal(mmr_read(PFCTL) & PFCEN0, PFCEN0, "in both modes, though the kernel was excluded");
    tap_check(perf_read(&events[0]) > 0, "so there are misses while the caches are off");
}

/* Shifted by 11, bit 0 of 0x0D lands in counter 0's event. Enabling counter 0 would repair that,
 * but the driver always enables counter 1 after it. */
static void corrupted_neighbour(void)
{
    count_instructions();
    run_user_instructions(1000);
    schedule_user_event(1, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
    tap_equal(selected_event(0), BFIN_INSTRUCTIONS | 0x40,
              "a generic event on counter 1 changes counter 0's event");
    run_user_instructions(300);
    expect_wrong(0, "which then counts nothing");
}

static void rescheduling(void)
{
    count_instructions();
    run_user_instructions(1000);
    perf_schedule_out(events, 1);
    perf_schedule_in(events, 1);
    run_user_instructions(300);
    expect_wrong(300, "1000, rescheduling and 300 more read as 300");

    perf_stop(&events[0]);
    perf_start(&events[0]);
    run_user_instructions(20);
    expect_wrong(20, "stopping and starting loses the count in the same way");
}

static void zeroed_neighbour(void)
{
    count_instructions();
    run_user_instructions(1000);
    schedule_user_event(1, PERF_TYPE_RAW, BFIN_TAKEN_BRANCHES);
    run_user_instructions(300);
    expect_wrong(300, "adding a second event zeroes the first one's running counter");
}

/* Writing the counter stands in for running four billion instructions. */
static void wrap(void)
{
    count_instructions();
    mmr_write(PFCNTR0, UINT32_MAX - 99);
    pmusim_mark_at_read(BEGINNING, 0);
    s64 before = perf_read(&events[0]);
    run_user_instructions(300);
    pmusim_mark_at_read(END, 0);
    s64 more = perf_read(&events[0]) - before;
    pmusim_claim_counter(BEGINNING, END, 0, (u64)more, 0, PMUSIM_EXPECT_WRONG);
    tap_equal(more, 300 - (1LL << 32), "a wrap between two reads loses 2^32");
}

static void number_of_counters(void)
{
    tap_equal(perf_num_counters(), 7, "the driver reports its 7 generic events as counters");
}

int main(void)
{
    static const struct {
        const char *name;
        void (*show)(void);
    } bugs[] = {
        {"generic", generic_event},         {"cache", cache_event},
        {"corrupted", corrupted_neighbour}, {"rescheduling", rescheduling},
        {"zeroed", zeroed_neighbour},       {"wrap", wrap},
        {"number", number_of_counters},
    };
    const char *wanted = argument_text("bug");
    perf_init();
    for (size_t i = 0; i < LENGTH(bugs); i++) {
        if (wanted == NULL || strcmp(wanted, bugs[i].name) == 0) {
            pmusim_mark(BEGINNING);
            bugs[i].show();
            perf_schedule_out(events, MAX_HWEVENTS);
            mmr_write(PFCTL, 0);
        }
    }
    return tap_finish();
}
