/* pmusim replay */
#include "common/number.h"
#include "tools/cli/commands.h"
#include "tools/linux/streams.h"
#include "tools/run/guest_run.h"
#include "tools/support/directories.h"
#include "tools/support/message.h"
#include "tools/support/output.h"
#include "tools/trace/corrections.h"
#include "tools/trace/print.h"
#include "tools/trace/replay.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct replay_options {
    struct run_options run;
    const char *path;
    bool skips_checks;
};

struct replay_source {
    struct guest_source source;
    const struct replay_options *options;
    struct trace *trace;
    struct replay replay;
    struct streams streams;
    char *report;
};

static bool create(struct guest_source *source, const struct pmusim_options *options,
                   struct pmusim_error *error)
{
    struct replay_source *self = (struct replay_source *)source;
    self->trace = trace_open(self->options->path, error);
    if (self->trace == NULL) {
        return false;
    }
    struct pmusim_options setup = *options;
    setup.console = self->trace->has_agent ? kernel_log_console(&self->streams.log) : setup.console;
    if (!replay_create(&self->replay, self->trace, &setup, !self->options->skips_checks, error) ||
        !streams_attach(&self->streams, self->replay.history.machine, error)) {
        return false;
    }
    if (self->trace->revision != PMUSIM_MODEL_REVISION) {
        say("%s: was recorded by model revision %" PRIu64
            ", and this is revision %d, so results may differ%s",
            self->trace->path, self->trace->revision, PMUSIM_MODEL_REVISION,
            self->options->skips_checks ? "" : "; --no-check reruns its input without comparing");
    }
    source->machine = self->replay.history.machine;
    self->replay.linux_guest.open_file = open_regular_file;
    source->linux_guest = self->trace->has_agent ? &self->replay.linux_guest : NULL;
    source->limit = replay_limit(&self->replay);
    return true;
}

static void print_divergence(const struct replay *replay)
{
    const struct divergence *divergence = &replay->divergence;
    struct pmusim *machine = replay->history.machine;
    uint64_t steps = divergence->recorded.steps < divergence->replayed.steps
                         ? divergence->recorded.steps
                         : divergence->replayed.steps;
    fprintf(stderr, "replay: FAILED: the run differs from the trace at step %s",
            grouped(steps).text);
    if (divergence->recorded.kind == divergence->replayed.kind) {
        fputs(", in ", stderr);
        print_differing_fields(&divergence->recorded, &divergence->replayed, stderr);
    }
    if (replay->checkpoint_count != 0) {
        char place[512];
        pmusim_describe_address(machine, divergence->agreed_pc, place, sizeof place);
        char *printable = text_printable(place, strlen(place));
        fprintf(stderr, "\n        it began after the checkpoint at step %s, at %s",
                grouped(divergence->agreed_steps).text, printable);
        free(printable);
    }
    fputs("\n        recorded", stderr);
    print_record(&divergence->recorded, machine, stderr);
    fputs("        replayed", stderr);
    print_record(&divergence->replayed, machine, stderr);
}

static void finish(struct guest_source *source, struct console *console,
                   struct pmusim_result *result, struct verdict *verdict)
{
    struct replay_source *self = (struct replay_source *)source;
    const struct trace_record *last = &self->trace->last;
    replay_finish(&self->replay, result);
    streams_finish(&self->streams, result);
    verdict->output_failed |= self->streams.has_failed;
    if (self->replay.has_diverged) {
        console_flush_before(console, STDERR_FILENO);
        print_divergence(&self->replay);
        print_corrections(self->trace, source->machine, stderr);
        verdict->check_failed = true;
        result->stop = PMUSIM_STOP_REQUESTED;
        return;
    }
    bool is_past_trace =
        self->replay.lacks_input ||
        (result->stop == PMUSIM_STOP_LIMIT && pmusim_steps(source->machine) >= source->limit);
    const char *cause =
        last->kind != TRACE_END ? "the trace is cut short, since its recorder did not finish; it "
                                  "was replayed up to its last whole chunk"
        : last->values[END_REASON] == ENDED_BY_REQUEST
            ? "the recorded run was interrupted; it was replayed up to there"
        : self->replay.lacks_input ? "the guest waits for more input than the trace has"
                                   : NULL;
    if (is_past_trace && cause != NULL) {
        self->report = text_format("%s, at step %s", cause, grouped(last->steps).text);
        *result = (struct pmusim_result){PMUSIM_STOP_LIMIT, 0, self->report};
    } else if (last->kind != TRACE_END) {
        say("%s: is cut short, since its recorder did not finish", self->trace->path);
    }
}

static void destroy(struct guest_source *source)
{
    struct replay_source *self = (struct replay_source *)source;
    replay_destroy(&self->replay);
    trace_close(self->trace);
    free(self->report);
}

static bool take_trace(void *settings, const char *value, struct pmusim_error *error)
{
    struct replay_options *options = settings;
    if (options->path != NULL) {
        return pmusim_fail(error, "replay takes one trace, not both '%s' and '%s'", options->path,
                           value);
    }
    options->path = value;
    return true;
}

static bool take_no_check(void *settings, const char *value, struct pmusim_error *error)
{
    (void)value, (void)error;
    ((struct replay_options *)settings)->skips_checks = true;
    return true;
}

static bool reads(const struct guest_source *source, const char *path)
{
    return is_same_path(path, ((const struct replay_source *)source)->options->path);
}

static int replay_main(int argc, char **argv)
{
    struct replay_options options = {.run = run_options_default()};
    int status = 0;
    if (command_parse(&replay_command, argc, argv, &options, &status)) {
        struct replay_source source = {
            .source = {.create = create,
                       .finish = finish,
                       .reads = reads,
                       .destroy = destroy,
                       .is_read_only = !options.skips_checks},
            .options = &options,
        };
        status = run_guest(&options.run, &source.source);
    }
    run_options_free(&options.run);
    return status;
}

static const struct command_option replay_option_table[] = {
    {"no-check", NULL, "only rerun the trace's input, and compare nothing", take_no_check, 0},
    {0},
};

const struct command replay_command = {
    .name = "replay",
    .synopsis = "[OPTIONS] TRACE",
    .summary = "Run a trace again, and check that the same happens",
    .details = "The exit status is that of the recorded run, or:\n"
               "  123  the run differs from the trace, or another check failed\n"
               "  124  the trace ends before the guest does\n"
               "  125  bad usage, or a trace that is corrupt or of a newer format\n",
    .options = {replay_option_table, execution_option_table, observer_option_table},
    .required_operand = "trace",
    .take_operand = take_trace,
    .main = replay_main,
};
