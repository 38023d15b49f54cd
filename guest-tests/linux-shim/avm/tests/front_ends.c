/* AVM's front end beside the project's, on one recorder. */
#include "linux-shim/avm/avm_profile.h"
#include "profilers/avm/front_end.h"
#include "profilers/avm/tests/session.h"
#include "runtime/tap.h"

static void check_run(const char *action, uint32_t types, uint32_t milliseconds)
{
    type("echo %s > original/action", action);
    task_sleep(milliseconds);
    type("echo stop > original/action");
    tap_equal(recorded_types(), types, "'%s' records its types", action);
    const char *csv = type("cat original/csv");
    tap_check(csv_matches_records(csv), "the original's CSV has the records' numbers");
    tap_check(strcmp(csv, type("cat own/csv")) == 0, "both front ends give the same CSV");
}

static void check_other_files(void)
{
    static const char *const names[] = {"statistic", "totalcall", "totalweight", "perform",
                                        "performlist"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *text = type("cat original/%s", names[i]);
        tap_check(strlen(text) > 50 && strcmp(text, type("cat own/%s", names[i])) == 0,
                  "both give the same %s", names[i]);
    }
}

static uint32_t mask_from(const char *front_end, const char *action)
{
    type("echo %s > %s/action", action, front_end);
    return recorder_mode() != RECORDER_OFF ? recorder_mask() : 0;
}

static void check_parsers(void)
{
    static const char *const actions[] = {
        "all",      "allext",  "backtrace", "skb",       "spinlock",        "code",
        "sched",    "hwirq",   "dirq",      "exception", "swirq",           "timer",
        "workitem", "trigger", "func",      "bh",        "all nocode nobh",
    };
    for (size_t i = 0; i < LENGTH(actions); i++) {
        uint32_t mask = mask_from("original", actions[i]);
        recorder_stop();
        tap_check(mask != 0 && mask_from("own", actions[i]) == mask, "both read '%s' alike",
                  actions[i]);
    }
}

static void check_bugs(void)
{
    tap_equal(mask_from("original", "tasklet"), 0x500, "the original's 'tasklet' has no ends");
    tap_equal(mask_from("original", "install"), 0x073fffff, "its 'install' means 'all'");
    mask_from("original", "bh nowrap");
    tap_equal(recorder_mode(), RECORDER_WRAP, "its 'nowrap' wraps");
    mask_from("original", "mbytes=16777217");
    tap_equal(recorder_pages(), PAGES_PER_MBYTE, "its size is cut to 32 bits of pages");
}

void run_checks(void)
{
    claim_records();
    original_start("/proc/original");
    front_end_start("/proc/own");

    type("echo mbytes=2 > original/action");
    tap_equal(recorder_pages(), 512, "mbytes=2 makes 512 pages");
    check_run("backtrace", TRACE_BIT(TRACE_BACKTRACE), 30);
    check_run("bh workitem wrap", 0x33f0, 9);
    check_run("all", 0x073fffff, 9);
    check_other_files();
    check_parsers();
    check_bugs();
}
