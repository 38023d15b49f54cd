/* AVM's front end on a core with two VPEs, whose threads a third one samples. */
#include "linux-shim/avm/avm_profile.h"
#include "profilers/avm/front_end.h"
#include "profilers/avm/tests/session.h"
#include "profilers/avm/traffic.h"
#include "runtime/tap.h"

static uint32_t samples_of(uint32_t cpu, uint32_t tc)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < recorder_count(); i++) {
        const struct trace_record *record = recorder_at(i);
        count += record->type == TRACE_CODE && record->cpu_id == cpu && record->tc_id == tc;
    }
    return count;
}

void run_checks(void)
{
    enum { MILLISECONDS = 12, LONGEST_GAP_MICROSECONDS = 1000 };
    monitor_start(filter_voice);
    claim_records();
    original_start("/proc/original");
    front_end_start("/proc/own");

    type("echo code hwirq sched > original/action");
    task_sleep(MILLISECONDS);
    type("echo stop > original/action");
    tap_between(samples_of(1, FIRMWARE_TC), 1000 * (MILLISECONDS - 1) / LONGEST_GAP_MICROSECONDS,
                1000 * (MILLISECONDS + 2) / GAP_LEAST_MICROSECONDS,
                "each gap samples the firmware");
    tap_between(samples_of(0, 0), 1, samples_of(1, FIRMWARE_TC), "and the kernel, unless it waits");
    tap_equal(samples_of(1, MONITOR_TC), 0, "the monitor does not sample itself");

    const char *csv = type("cat original/csv");
    tap_check(after(csv, "cpu_ofs 0 vpes 2\n") != NULL, "the original's CSV has two VPEs");
    tap_check(after(after(after(csv, "\n1;C0;T1;"), "filter_voice"), ";firmware;") != NULL,
              "it names the thread that is not Linux's");
    tap_check(csv_matches_records(csv), "it has the records' numbers");
    tap_check(strcmp(csv, type("cat own/csv")) == 0, "both front ends give the same CSV");

    const char *statistic = type("cat original/statistic");
    tap_check(after(after(after(statistic, "CPU0-CPU1"), "CPU1 Code"), "firmware") != NULL,
              "the statistic has a section for each CPU");
    tap_check(after(type("cat original/totalcall"), "filter_voice") != NULL,
              "the histogram has the firmware's function");
}
