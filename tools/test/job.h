/* Runs a test's guest in a `pmusim run` process of its own, so that nothing it does can touch
 * another test. */
#ifndef TOOLS_TEST_JOB_H
#define TOOLS_TEST_JOB_H

#include "tools/test/test.h"

#include <sys/types.h>

enum { JOB_OUTPUT_LIMIT_MIB = 16 };

/* What the command line says about every run. */
/* The limits of a test for which nothing sets others. A command has none on its instructions. */
#define JOB_GUEST_LIMIT "2000000000"
enum { JOB_GUEST_SECONDS = 60, JOB_COMMAND_SECONDS = 1200 };

struct job_settings {
    struct strings command_options; /* for `exec` alone */
    struct strings defaults;        /* options of `run`, which a test file's own replace */
    struct strings overrides;       /* and those which replace a test file's */
    double timeout;                 /* seconds, unless the test file has its own; or 0 */
    const char *profile;            /* a file to write a flat profile to; or NULL */
    const char *profile_event;
};

/* The status and the output of a finished run. */
struct capture {
    int status;         /* the exit status, unless there is an `abnormal_end` */
    char *abnormal_end; /* why the run did not end by itself; or NULL */
    char *output;       /* through text_of_output */
    char *messages;     /* stderr, through text_printable */
    json_t *stats;      /* or NULL */
    FILE *trace;        /* empty if there is none */
    double seconds;
};

enum job_file { JOB_INPUT, JOB_OUTPUT, JOB_MESSAGES, JOB_STATS, JOB_TRACE, JOB_FILE_COUNT };

struct job {
    pid_t process;
    FILE *files[JOB_FILE_COUNT];
    double started;
    double timeout;
    double deadline; /* for the next signal */
    bool timed_out;
    bool was_stopped;
};

bool job_start(struct job *job, const struct test *test, const struct job_settings *settings,
               struct pmusim_error *error);

/* Asks the run to end in good order. If it does not, job_poll kills it. */
void job_stop(struct job *job);

/* Enforces the time limit and never blocks. Returns true, with a capture, once the job is over. */
bool job_poll(struct job *job, struct capture *capture);

void capture_free(struct capture *capture);

#endif
