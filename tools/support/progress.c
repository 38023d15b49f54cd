#include "tools/support/progress.h"

#include "common/number.h"
#include "tools/support/clock.h"

#include <unistd.h>

enum { STEPS_BETWEEN_CHECKS = 2000000, ERASED_WIDTH = 70 };

#define QUIET_SECONDS 2.0
#define REDRAW_SECONDS 0.25

static struct {
    struct pmusim *machine; /* NULL if there is no terminal */
    uint64_t first_step;
    double began;
    double due; /* when the line is next drawn */
    bool is_shown;
    bool is_line_open;
} progress;

static uint64_t show(void *context)
{
    (void)context;
    uint64_t steps = pmusim_steps(progress.machine);
    double now = monotonic_seconds();
    if (now >= progress.due && !progress.is_line_open && tcgetpgrp(STDERR_FILENO) == getpgrp()) {
        uint64_t done = steps - progress.first_step;
        fprintf(stderr, "\rpmusim: %s million instructions, %s million a second ",
                grouped(done / 1000000).text,
                grouped((uint64_t)((double)done / 1e6 / (now - progress.began))).text);
        progress.is_shown = true;
        progress.due = now + REDRAW_SECONDS;
    }
    return steps + STEPS_BETWEEN_CHECKS;
}

bool progress_attach(struct pmusim *machine, struct pmusim_error *error)
{
    if (!isatty(STDERR_FILENO)) {
        return true;
    }
    progress.machine = machine;
    progress.first_step = pmusim_steps(machine);
    progress.began = monotonic_seconds();
    progress.due = progress.began + QUIET_SECONDS;
    return pmusim_observe(machine, &(struct pmusim_observer){.alarm = show}, error);
}

void progress_erase(int descriptor, bool leaves_line_open)
{
    if (progress.machine == NULL || !isatty(descriptor)) {
        return;
    }
    if (progress.is_shown) {
        fprintf(stderr, "\r%*s\r", ERASED_WIDTH, "");
    }
    progress.is_shown = false;
    progress.is_line_open = leaves_line_open;
    progress.due = monotonic_seconds() + QUIET_SECONDS;
}
