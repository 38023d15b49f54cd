/* Joins AVM's front end to the project's recorder. */
#include "linux-shim/avm/arch_profile.h"
#include "linux-shim/avm/avm_profile.h"
#include "profilers/avm/perform.h"
#include "profilers/avm/reports.h"

enum { FORMAT_LIST = 1 };

extern int (*const original_device_initcall)(void);
extern int (*const original_late_initcall)(void);

struct simple_profiling simple_profiling;

void avm_simple_profiling_enable(enum _simple_profile_enable_mode mode, uint32_t counts,
                                 uint32_t mask, uint32_t *entries, unsigned long *milliseconds,
                                 uint32_t is_busy)
{
    (void)counts, (void)is_busy;
    static const enum recorder_mode modes[sp_enable_max] = {
        [sp_enable_on] = RECORDER_UNTIL_FULL,
        [sp_enable_wrap] = RECORDER_WRAP,
        [sp_enable_uart] = RECORDER_UART,
    };
    recorder_start(modes[mode], mask);
    if (entries != NULL) {
        *entries = recorder_count();
        *milliseconds = recorder_milliseconds();
    }
}

uint32_t profilestat_category(char *text, uint32_t size, uint32_t core, uint32_t first_cpu,
                              uint32_t cpus, uint32_t is_full)
{
    (void)core, (void)first_cpu, (void)cpus, (void)is_full;
    struct text_writer buffer = text_writer(text, size);
    recorder_stop();
    report_statistic(recorder_at, &buffer.writer);
    return strlen(text);
}

void profilestat_totalcall(char *text, uint32_t size, int32_t core, uint32_t first_cpu,
                           uint32_t cpus, uint32_t is_weighted)
{
    (void)core, (void)first_cpu, (void)cpus;
    struct text_writer buffer = text_writer(text, size);
    recorder_stop();
    report_totalcall(recorder_at, is_weighted != 0, &buffer.writer);
}

static void print_help(struct seq_file *seq)
{
    perform_print_help(seq != NULL ? &seq->page.writer : &console_writer);
}

static void print_counters(uint32_t core, struct seq_file *seq, uint32_t format)
{
    (void)core;
    (format == FORMAT_LIST ? perform_print_rates : perform_print_ratios)(&seq->page.writer);
}

void original_start(const char *directory)
{
    static struct _cpucore_profile core;
    core.vpe_nr = sampled_cpus();
    arch_profile_ctrl =
        (struct _arch_profile_ctrl){&core, print_help, perform_command, print_counters};
    proc_directory = directory;
    original_device_initcall();
    original_late_initcall();
}
