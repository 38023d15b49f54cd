#include "tools/cli/guest_run.h"

#include "common/number.h"
#include "tools/cli/console.h"
#include "tools/cli/message.h"
#include "tools/cli/observers.h"
#include "tools/cli/signals.h"
#include "tools/cli/stats.h"
#include "tools/cli/status.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

struct guest_run {
    const struct run_options *options;
    struct console console;
    struct pmusim *machine;
    struct observers observers;
    struct output_file stats_file; /* open if the options name one */

    struct pmusim_result result;
    struct pmusim_stats stats;
    struct verdict verdict;
};

static void print_warning(void *context, enum pmusim_warning kind, const char *text)
{
    (void)kind;
    console_make_way(context, STDERR_FILENO);
    say("warning: %s", text);
}

static bool create_machine(struct guest_run *run, struct pmusim_error *error)
{
    struct pmusim_options options = run->options->machine;
    options.console = console_open(&run->console);
    options.log = (struct pmusim_log){&run->console, print_warning};
    run->machine = run->console.machine = pmusim_create(&options, error);
    return run->machine != NULL;
}

static void run_machine(struct guest_run *run)
{
    signals_stop(run->machine);
    run->result = pmusim_run(run->machine, run->options->limit);
    signals_stop(NULL);
    console_close(&run->console);
    pmusim_stats(run->machine, &run->stats);
    run->verdict = observers_finish(&run->observers, &run->console);
}

static int report_exit(struct guest_run *run)
{
    uint64_t warnings = run->stats.warnings + run->verdict.warnings;
    if (run->options->strict && warnings != 0) {
        console_make_way(&run->console, STDERR_FILENO);
        say("--strict: failing because of %" PRIu64 " warning%s; the guest exited with %" PRIu32,
            warnings, warnings == 1 ? "" : "s", run->result.exit_code);
        return STATUS_CHECK_FAILED;
    }
    /* A status has 8 bits, and a failure must not look like a success. */
    uint8_t status = (uint8_t)run->result.exit_code;
    return status == 0 && run->result.exit_code != 0 ? 1 : status;
}

static int report_interruption(const struct guest_run *run)
{
    if (signals_caught() == 0) {
        return STATUS_BAD_INPUT; /* the console or an observer stopped it, and has said why */
    }
    char place[512];
    pmusim_describe_address(run->machine, pmusim_pc(run->machine), place, sizeof place);
    uint64_t retired =
        pmusim_total(&run->stats.totals, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS), PMUSIM_ALL_LEVELS);
    say("interrupted at %s, after %s instruction%s", place, grouped(retired).text,
        retired == 1 ? "" : "s");
    return STATUS_SIGNAL + signals_caught();
}

/* Says how the run ended, unless the guest simply exited, and returns the status. */
static int report_stop(struct guest_run *run)
{
    if (run->result.stop == PMUSIM_STOP_GUEST) {
        return report_exit(run);
    }
    console_make_way(&run->console, STDERR_FILENO);
    if (run->result.stop == PMUSIM_STOP_REQUESTED) {
        return report_interruption(run);
    }
    say_report(run->result.report);
    return run->result.stop == PMUSIM_STOP_LIMIT ? STATUS_LIMIT : STATUS_CRASH;
}

/* A failed check comes before a limit or a crash, since it names the first wrong thing. */
static int report_end(struct guest_run *run)
{
    int status = report_stop(run);
    if (run->verdict.check_failed) {
        return STATUS_CHECK_FAILED;
    }
    bool lost_output = run->verdict.output_failed ||
                       (run->console.output_failed && run->result.stop == PMUSIM_STOP_GUEST);
    return lost_output ? STATUS_BAD_INPUT : status;
}

static bool is_same_path(const char *path, const char *other)
{
    struct stat first;
    struct stat second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool open_stats(struct guest_run *run, struct pmusim_error *error)
{
    const char *path = run->options->stats_path;
    const struct pmusim_options *machine = &run->options->machine;
    bool is_input = is_same_path(path, machine->guest);
    for (size_t i = 0; i < machine->module_count; i++) {
        is_input |= is_same_path(path, machine->modules[i]);
    }
    if (is_input) {
        return pmusim_fail(error, "%s: is an input of this run; give --stats another file", path);
    }
    return output_file_open(&run->stats_file, path, error);
}

static int write_stats(struct guest_run *run, int status)
{
    console_make_way(&run->console, run->stats_file.stream);
    enum pmusim_stop stop = run->result.stop;
    const struct stats_exit end = {
        .stop = stop,
        .stopped_by_check = stop == PMUSIM_STOP_REQUESTED && run->verdict.check_failed,
        .code = stop == PMUSIM_STOP_GUEST ? run->result.exit_code : (uint32_t)status,
    };
    struct pmusim_error error;
    if (!stats_write(&run->stats_file, &run->stats, end, &error)) {
        console_make_way(&run->console, STDERR_FILENO);
        status = refuse(&error);
    }
    output_file_close(&run->stats_file);
    return status;
}

int run_guest(const struct run_options *options)
{
    struct guest_run run = {.options = options};
    bool wants_stats = options->stats_path != NULL;
    struct pmusim_error error;
    int status = 0;

    signals_catch();
    if (create_machine(&run, &error) &&
        observers_attach(&run.observers, run.machine, options, &error) &&
        (!wants_stats || open_stats(&run, &error))) {
        run_machine(&run);
        status = report_end(&run);
        status = wants_stats ? write_stats(&run, status) : status;
    } else {
        status = refuse(&error);
    }
    observers_destroy(&run.observers);
    pmusim_destroy(run.machine);
    return status;
}
