/* The recorder, the sampler and the actions. */
#include "kernel/kernel.h"
#include "profilers/avm/front_end.h"
#include "profilers/avm/sampler.h"
#include "profilers/avm/tests/session.h"
#include "runtime/tap.h"

static void record_for(const char *action, uint32_t milliseconds)
{
    type("echo %s > action", action);
    task_sleep(milliseconds);
    type("echo stop > action");
}

static void check_actions(void)
{
    static const struct {
        const char *words;
        uint32_t mask;
        enum recorder_mode mode;
    } cases[] = {
        {"all", 0x073fffff, RECORDER_UNTIL_FULL},
        {"allext", 0x1fbffffe, RECORDER_UNTIL_FULL},
        {"bh workitem wrap", 0x33f0, RECORDER_WRAP},
        {"tasklet", 0xf00, RECORDER_UNTIL_FULL},
        {"bh nowrap", 0x3f0, RECORDER_UNTIL_FULL},
        {"notimer\tbh", 0x330, RECORDER_UNTIL_FULL},
        {"code backtrace", 0x800000, RECORDER_UNTIL_FULL},
        {"all stop", 0x800000, RECORDER_OFF},
        {"install", 0x800000, RECORDER_OFF},
        {"all mbytes=16777216", 0x800000, RECORDER_OFF},
        {"all mbytes=1000", 0x800000, RECORDER_OFF},
        {"all mbytes=2x", 0x800000, RECORDER_OFF},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        type("echo %s > action", cases[i].words);
        tap_check(recorder_mask() == cases[i].mask && recorder_mode() == cases[i].mode,
                  "'%s' leaves mask 0x%x and mode %u", cases[i].words, cases[i].mask,
                  cases[i].mode);
    }
    tap_equal(recorder_pages(), 500, "a size that is refused changes nothing");
}

static void check_types(void)
{
    record_for("all", 17);
    uint32_t types = recorded_types();
    tap_equal(types, 0x073fffff, "all records every type in its mask");
    tap_equal(recorder_milliseconds(), 17, "a run knows its length");
    tap_check(csv_matches_records(type("cat csv")), "the CSV has the records' numbers");
    record_for("backtrace spinlock dirq", 9);
    tap_equal(types | recorded_types(), (1U << 29) - 1, "three more actions make it 29 types");
    tap_check(csv_matches_records(type("cat csv")), "and the CSV has those too");
    type("echo mbytes=2 > action");
    tap_check(recorder_pages() == 512 && recorder_count() == 0, "resizing drops the records");
}

static void check_buffer(void)
{
    recorder_resize(1);
    type("echo all > action");
    task_sleep(10);
    tap_check(recorder_mode() == RECORDER_OFF && recorder_count() == 112,
              "a run stops when all of a page's 113 slots but the first are full");
    uint32_t start = clock_read();
    record_for("all wrap", 20);
    bool is_in_order = recorder_at(0)->time - start > 10000 * CLOCK_MEGAHERTZ;
    for (uint32_t i = 1; i < recorder_count(); i++) {
        is_in_order &= recorder_at(i)->time > recorder_at(i - 1)->time;
    }
    tap_check(recorder_count() == 113 && is_in_order,
              "with wrap it keeps the latest 113, in order");
    recorder_resize(20);
}

static void check_samples(void)
{
    const uint32_t least = GAP_LEAST_MICROSECONDS * CLOCK_MEGAHERTZ;
    const uint32_t span = GAP_STEP_CLOCKS << GAP_RANDOM_BITS;
    const uint32_t handling = 100 * CLOCK_MEGAHERTZ;
    record_for("backtrace", 100);
    uint32_t shortest = UINT32_MAX;
    uint32_t longest = 0;
    for (uint32_t i = 1; i < recorder_count(); i++) {
        uint32_t gap = recorder_at(i)->time - recorder_at(i - 1)->time;
        shortest = gap < shortest ? gap : shortest;
        longest = gap > longest ? gap : longest;
    }
    tap_between(shortest, least, least + span / 4, "the shortest gap is near the least");
    tap_between(longest, least + span * 3 / 4, least + span + handling,
                "and the longest near the most");
    const char *csv = type("cat csv");
    tap_check(after(csv, ";IDLE;65535;") != NULL, "a sample of the idle task says so");
    tap_check(after(after(csv, ";encrypt_word+"), ";encrypt_packet+") != NULL,
              "user code has callers");
}

/* Busy for longer than the longest gap. */
static void check_masked_code_is_sampled(void)
{
    type("echo code > action");
    bool were_enabled = irqs_save();
    uint32_t ticks = kernel_ticks;
    for (uint32_t start = clock_read(); clock_read() - start < 1600 * CLOCK_MEGAHERTZ;) {
        for (volatile uint32_t turn = 0; turn < 1000; turn++) {
        }
    }
    tap_check(kernel_ticks == ticks && recorder_count() != 0, "samples come while IRQs are masked");
    irqs_restore(were_enabled);
    recorder_stop();
}

void run_checks(void)
{
    claim_records();
    front_end_start(PROFILE_DIRECTORY);
    check_actions();
    check_types();
    check_buffer();
    check_samples();
    check_masked_code_is_sampled();
}
