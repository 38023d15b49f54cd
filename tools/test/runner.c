#include "tools/test/runner.h"

#include "tools/support/signals.h"
#include "tools/test/blame.h"
#include "tools/test/evaluate.h"
#include "tools/test/traces.h"

#include <signal.h>

struct runner {
    struct suite *suite;
    const struct runner_settings *settings;
    struct result *results;
    size_t started;
    size_t printed;

    size_t running;
    struct slot {
        struct job job;
        size_t test;
        struct blame blame;
    } slots[MOST_JOBS];
};

static void start_jobs(struct runner *runner)
{
    while (runner->running < runner->settings->jobs && runner->started < runner->suite->count) {
        struct slot *slot = &runner->slots[runner->running];
        *slot = (struct slot){.test = runner->started++};
        const struct test *test = &runner->suite->tests[slot->test];
        struct result *result = &runner->results[slot->test];
        struct pmusim_error error;
        if (test->error != NULL) {
            result_set_error(result, test->error);
        } else if (signals_caught() != 0) {
            result_set_error(result, "not run, because of an interruption");
        } else if (job_start(&slot->job, test, &runner->settings->job, &error)) {
            runner->running++;
        } else {
            result_set_error(result, error.message);
        }
    }
}

/* Returns false if the slot has gone on to another job for the same test. */
static bool take_capture(struct runner *runner, struct slot *slot, const struct capture *capture)
{
    const struct runner_settings *settings = runner->settings;
    struct test *test = &runner->suite->tests[slot->test];
    struct result *result = &runner->results[slot->test];
    if (blame_is_running(&slot->blame)) {
        blame_finish(&slot->blame, test, capture, result);
        return true;
    }
    evaluate_run(test, capture,
                 settings->update && !(test->replays && test->document.original == NULL), result);
    if (result->state == RESULT_FAILED || settings->keeps_every_trace) {
        keep_trace(test, capture->trace, settings, result);
    }
    return signals_caught() != 0 || !blame_start(&slot->blame, &slot->job, test, settings, result);
}

static void poll_jobs(struct runner *runner)
{
    for (size_t i = runner->running; i-- > 0;) {
        struct slot *slot = &runner->slots[i];
        if (signals_caught() != 0) {
            job_stop(&slot->job);
        }
        struct capture capture;
        if (job_poll(&slot->job, &capture)) {
            if (take_capture(runner, slot, &capture)) {
                *slot = runner->slots[--runner->running];
            }
            capture_free(&capture);
        }
    }
}

static void print_results(struct runner *runner)
{
    for (; runner->printed < runner->started &&
           runner->results[runner->printed].state != RESULT_PENDING;
         runner->printed++) {
        result_print(&runner->results[runner->printed], runner->suite->tests[runner->printed].name,
                     stdout);
    }
    fflush(stdout);
}

void run_suite(struct suite *suite, const struct runner_settings *settings, struct result *results)
{
    /* A job's end wakes the loop at once. The ticks are for the time limits. */
    const struct timespec tick = {.tv_nsec = 50 * 1000 * 1000};
    sigset_t job_ends;
    sigemptyset(&job_ends);
    sigaddset(&job_ends, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); /* a parent that ignores it would have the statuses thrown away */
    sigprocmask(SIG_BLOCK, &job_ends, NULL);

    struct runner runner = {.suite = suite, .settings = settings, .results = results};
    while (runner.printed < suite->count) {
        start_jobs(&runner);
        if (runner.running != 0) {
            sigtimedwait(&job_ends, NULL, &tick);
        }
        poll_jobs(&runner);
        print_results(&runner);
    }
    sigprocmask(SIG_UNBLOCK, &job_ends, NULL);
}
