#include "tools/run/guest_run.h"

#include "common/number.h"
#include "tools/gdb/connection.h"
#include "tools/gdb/server.h"
#include "tools/run/console.h"
#include "tools/run/stats.h"
#include "tools/support/message.h"
#include "tools/support/output.h"
#include "tools/support/progress.h"
#include "tools/support/signals.h"
#include "tools/support/status.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct guest_run {
    struct run_options *options;
    struct guest_source *source;
    struct console console;
    struct pmusim *machine;
    struct observers observers;
    struct output_file stats_file; /* open if the options name one */
    struct gdb_server *debugger;   /* or NULL */
    int listener;                  /* the socket on which the debugger is awaited */

    uint64_t limit;
    struct run_stats stats;
    struct pmusim_result result;
    struct verdict verdict;
};

static void print_warning(void *context, enum pmusim_warning kind, const char *text)
{
    (void)kind;
    console_flush_before(context, STDERR_FILENO);
    say("warning: %s", text);
}

static bool create_machine(struct guest_run *run, struct pmusim_error *error)
{
    struct pmusim_options options = run->options->machine;
    options.console = console_open(&run->console);
    options.log = (struct pmusim_log){&run->console, print_warning};
    run->source->limit = PMUSIM_NO_LIMIT;
    if (!run->source->create(run->source, &options, error)) {
        return false;
    }
    run->machine = run->console.machine = run->source->machine;
    run->options->linux_guest = run->source->linux_guest;
    stats_start(&run->stats, run->machine, &run->options->stats_events,
                run->options->stats_path != NULL ? run->source->linux_guest : NULL);
    uint64_t steps = pmusim_steps(run->machine);
    uint64_t limit = run->options->limit < PMUSIM_NO_LIMIT - steps ? steps + run->options->limit
                                                                   : PMUSIM_NO_LIMIT;
    run->limit = limit < run->source->limit ? limit : run->source->limit;
    return true;
}

static bool wait_for_debugger(int descriptor)
{
    while (signals_caught() == 0 && !signals_poll(descriptor, POLLIN, -1)) {
    }
    return signals_caught() == 0;
}

static void show_output(void *run)
{
    console_close(&((struct guest_run *)run)->console);
}

static void prepare_twin(void *run, struct pmusim *twin)
{
    randomness_repeat_in(((struct guest_run *)run)->source->linux_guest->randomness, twin);
}

static bool open_debugger(struct guest_run *run, struct pmusim_error *error)
{
    const struct linux_guest *guest = run->source->linux_guest;
    bool has_randomness = guest != NULL && guest->randomness != NULL;
    if (has_randomness) {
        randomness_expect_twin(guest->randomness);
    }
    const struct gdb_options options = {
        .limit = run->limit,
        .is_read_only = run->source->is_read_only || run->options->record_path != NULL,
        .wait = wait_for_debugger,
        .on_stop = show_output,
        .on_twin = has_randomness ? prepare_twin : NULL,
        .context = run,
    };
    uint16_t port = (uint16_t)run->options->gdb_port;
    run->debugger = gdb_create(run->machine, &options, error);
    if (run->debugger == NULL || (run->listener = connection_listen(&port, error)) < 0) {
        return false;
    }
    say("waiting for GDB: target remote localhost:%u", port);
    return true;
}

static struct pmusim_result debug(struct guest_run *run)
{
    int descriptor = wait_for_debugger(run->listener) ? connection_accept(run->listener) : -1;
    close(run->listener);
    struct pmusim_result result = gdb_serve(run->debugger, descriptor);
    run->verdict.ended_by_debugger = result.stop == PMUSIM_STOP_REQUESTED;
    return result;
}

static void run_machine(struct guest_run *run)
{
    signals_stop(run->machine);
    signals_guard(true);
    run->result = run->debugger != NULL ? debug(run) : pmusim_run(run->machine, run->limit);
    signals_guard(false);
    signals_stop(NULL);
    progress_erase(STDERR_FILENO, false);
    console_close(&run->console);
    stats_end(&run->stats, run->machine);
    observers_finish(&run->observers, &run->console, &run->result, &run->verdict);
    if (run->source->finish != NULL) {
        run->source->finish(run->source, &run->console, &run->result, &run->verdict);
    }
}

static int report_exit(struct guest_run *run)
{
    uint64_t warnings = run->stats.machine.warnings + run->verdict.warnings;
    if (run->options->strict && warnings != 0) {
        console_flush_before(&run->console, STDERR_FILENO);
        say("--strict: failing because of %" PRIu64 " warning%s; the guest exited with %" PRIu32,
            warnings, warnings == 1 ? "" : "s", run->result.exit_code);
        return STATUS_CHECK_FAILED;
    }
    return status_of_exit_code(run->result.exit_code);
}

static int report_interruption(const struct guest_run *run)
{
    if (signals_caught() == 0 && (!run->verdict.ended_by_debugger || run->verdict.check_failed)) {
        return STATUS_BAD_INPUT; /* the console or an observer stopped it, and has said why */
    }
    char place[512];
    pmusim_describe_address(run->machine, pmusim_pc(run->machine), place, sizeof place);
    uint64_t retired = pmusim_total(&run->stats.machine.totals,
                                    PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS), PMUSIM_ALL_LEVELS);
    say("interrupted at %s, after %s instruction%s", place, grouped(retired).text,
        retired == 1 ? "" : "s");
    return STATUS_SIGNAL + (signals_caught() != 0 ? signals_caught() : SIGKILL);
}

/* Says how the run ended, unless the guest simply exited, and returns the status. */
static int report_stop(struct guest_run *run)
{
    if (run->result.stop == PMUSIM_STOP_GUEST) {
        return report_exit(run);
    }
    console_flush_before(&run->console, STDERR_FILENO);
    if (run->result.stop == PMUSIM_STOP_REQUESTED) {
        return report_interruption(run);
    }
    if (run->result.stop == PMUSIM_STOP_LIMIT && run->source->linux_guest != NULL &&
        run->limit < run->source->limit) { /* the library's own report counts the boot too */
        say("the limit of %s instruction%s was reached", grouped(run->options->limit).text,
            run->options->limit == 1 ? "" : "s");
    } else {
        say_report(run->result.report);
    }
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

static bool is_input(const struct guest_run *run, const char *path)
{
    const struct pmusim_options *setup = pmusim_setup(run->machine);
    struct stat output;
    struct stat input;
    bool is_found = run->source->reads != NULL && run->source->reads(run->source, path);
    for (size_t i = 0; i < setup->file_count && stat(path, &output) == 0; i++) {
        is_found |= fstat(setup->files[i].descriptor, &input) == 0 &&
                    input.st_dev == output.st_dev && input.st_ino == output.st_ino;
    }
    return is_found;
}

static bool check_outputs(const struct guest_run *run, struct pmusim_error *error)
{
    for (size_t i = 0; i < run_output_count(run->options); i++) {
        struct run_output output = run_output_at(run->options, i);
        if (output.path != NULL && is_input(run, output.path)) {
            return pmusim_fail(error, "%s: is an input of this run; give %s another file",
                               output.path, output.option);
        }
        for (size_t j = 0; output.path != NULL && strcmp(output.path, "-") != 0 && j < i; j++) {
            struct run_output other = run_output_at(run->options, j);
            if (other.path != NULL && is_same_place(output.path, other.path)) {
                return pmusim_fail(error, "%s: is named by both %s and %s", output.path,
                                   other.option, output.option);
            }
        }
    }
    return true;
}

static int write_stats(struct guest_run *run, int status)
{
    console_flush_before(&run->console, run->stats_file.stream);
    enum pmusim_stop stop = run->result.stop;
    const struct stats_exit end = {
        .stop = stop,
        .stopped_by_check = stop == PMUSIM_STOP_REQUESTED && run->verdict.check_failed,
        .code = stop == PMUSIM_STOP_GUEST ? run->result.exit_code : (uint32_t)status,
    };
    struct pmusim_error error;
    if (!stats_write(&run->stats_file, &run->stats, end, &error)) {
        console_flush_before(&run->console, STDERR_FILENO);
        status = refuse(&error);
    }
    output_file_close(&run->stats_file);
    return status;
}

int run_guest(const struct run_options *options, struct guest_source *source)
{
    struct run_options own_options = *options;
    struct guest_run run = {.options = &own_options, .source = source};
    bool wants_stats = options->stats_path != NULL;
    struct pmusim_error error;
    int status = 0;

    /* Signals are caught only once the machine exists. Making it may take a long boot, which a
     * signal can safely kill, since no output file has been touched. */
    bool is_made = create_machine(&run, &error);
    signals_catch();
    if (is_made && check_outputs(&run, &error) &&
        (!wants_stats || output_file_open(&run.stats_file, options->stats_path, &error)) &&
        observers_attach(&run.observers, run.machine, run.options, &error) &&
        (options->gdb_port < 0 ? progress_attach(run.machine, &error)
                               : open_debugger(&run, &error))) {
        run_machine(&run);
        status = report_end(&run);
        status = wants_stats ? write_stats(&run, status) : status;
    } else {
        status = refuse(&error);
    }
    observers_destroy(&run.observers);
    verdict_free(&run.verdict);
    gdb_destroy(run.debugger);
    stats_free(&run.stats);
    source->destroy(source);
    return status;
}
