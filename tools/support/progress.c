#include "tools/support/progress.h"

#include "common/number.h"

#include <time.h>
#include <unistd.h>

enum { STEPS_BETWEEN_LOOKS = 2000000, QUIET_MS = 2000, REDRAW_MS = 250, ERASED_WIDTH = 70 };

static struct {
    struct pmusim *machine; /* NULL if there is no terminal */
    uint64_t first_step;
    int64_t began;
    int64_t due;
    bool is_shown;
    bool is_line_open;
} progress;

static int64_t milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static uint64_t show(void *context)
{
    (void)context;
    uint64_t steps = pmusim_steps(progress.machine);
    int64_t now = milliseconds();
    if (now >= progress.due && !progress.is_line_open && tcgetpgrp(STDERR_FILENO) == getpgrp()) {
        uint64_t done = steps - progress.first_step;
        fprintf(stderr, "\rpmusim: %s million instructions, %s million a second ",
                grouped(done / 1000000).text,
                grouped(done / 1000 / (uint64_t)(now - progress.began)).text);
        progress.is_shown = true;
        progress.due = now + REDRAW_MS;
    }
    return steps + STEPS_BETWEEN_LOOKS;
}

bool progress_attach(struct pmusim *machine, struct pmusim_error *error)
{
    if (!isatty(STDERR_FILENO)) {
        return true;
    }
    progress.machine = machine;
    progress.first_step = pmusim_steps(machine);
    progress.began = milliseconds();
    progress.due = progress.began + QUIET_MS;
    return pmusim_observe(machine, &(struct pmusim_observer){.alarm = show}, error);
}

void progress_make_way(int descriptor, bool leaves_line_open)
{
    if (progress.machine == NULL || !isatty(descriptor)) {
        return;
    }
    if (progress.is_shown) {
        fprintf(stderr, "\r%*s\r", ERASED_WIDTH, "");
    }
    progress.is_shown = false;
    progress.is_line_open = leaves_line_open;
    progress.due = milliseconds() + QUIET_MS;
}
