#include "tools/run/profiling.h"

#include "tools/analysis/report/writers.h"
#include "tools/linux/guest.h"
#include "tools/support/directories.h"
#include "tools/support/message.h"

#include <stdlib.h>
#include <unistd.h>

struct profiling {
    const struct run_options *options;
    struct collector *collector;
    size_t file_count;
    struct output_file files[];
};

bool profiling_attach(void **state, struct pmusim *machine, const struct run_options *options,
                      struct pmusim_error *error)
{
    const struct strings *paths = &options->profile_paths;
    if (paths->count == 0) {
        return (options->collector.event_count == 0 && !options->collector.samples_by_timer &&
                options->collector.depth == 0) ||
               pmusim_fail(
                   error,
                   "--profile-events, --profile-depth and --sample-vector need --profile FILE");
    }
    struct profiling *profiling = *state =
        must(calloc(1, sizeof *profiling + paths->count * sizeof profiling->files[0]));
    for (size_t i = 0; i < paths->count; i++) {
        if (!output_file_open(&profiling->files[profiling->file_count++], paths->items[i], error)) {
            return false;
        }
    }
    profiling->options = options;
    struct collector_options wanted = options->collector;
    wanted.linux_guest = options->linux_guest;
    wanted.program = options->machine.guest;
    profiling->collector = collector_attach(machine, &wanted, error);
    return profiling->collector != NULL;
}

void profiling_finish(void *state, struct console *console, const struct pmusim_result *result,
                      struct verdict *verdict)
{
    (void)result;
    struct profiling *profiling = state;
    collector_set_findings(profiling->collector, verdict->findings, verdict->finding_count);
    struct profile *profile = collector_finish(profiling->collector);
    const struct linux_guest *guest = profiling->options->linux_guest;
    if (!profiling->options->omits_source) {
        profile->open_source = guest != NULL ? guest->open_file : open_regular_file;
        profile->source_context = guest != NULL ? guest->context : NULL;
    }
    for (size_t i = 0; i < profiling->file_count; i++) {
        struct pmusim_error error;
        console_flush_before(console, profiling->files[i].stream);
        if (!profile_write(profile, &profiling->files[i], &error)) {
            console_flush_before(console, STDERR_FILENO);
            refuse(&error);
            verdict->output_failed = true;
        }
    }
}

void profiling_destroy(void *state)
{
    struct profiling *profiling = state;
    for (size_t i = 0; i < profiling->file_count; i++) {
        output_file_close(&profiling->files[i]);
    }
    collector_destroy(profiling->collector);
    free(profiling);
}
