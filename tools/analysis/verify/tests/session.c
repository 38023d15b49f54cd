#include "tools/analysis/verify/tests/session.h"

#include <stdlib.h>
#include <string.h>

enum { LIMIT = 100000000 };

static void keep_output(void *context, uint8_t byte)
{
    struct session *session = context;
    if (session->output_length < sizeof session->output - 1) {
        session->output[session->output_length++] = (char)byte;
    }
}

void session_open(struct session *session, struct pmusim_options options,
                  struct verify_options verify_options)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.elf", GUEST_DIRECTORY, options.guest);
    options.guest = path;
    options.machine = options.machine != NULL ? options.machine : "p6";
    options.console = (struct pmusim_console){.context = session, .write = keep_output};

    struct pmusim_error error;
    *session = (struct session){.machine = pmusim_create(&options, &error)};
    if (session->machine == NULL) {
        fail_msg("%s", error.message);
    }
    session->verifier = verifier_create(session->machine, &verify_options, &error);
    assert_non_null(session->verifier);
    session->results = verifier_results(session->verifier);
}

void session_run(struct session *session, const struct pmusim_observer *observer)
{
    struct pmusim_error error;
    struct pmusim_observer own = verifier_observer(session->verifier);
    assert_true(pmusim_observe(session->machine, observer != NULL ? observer : &own, &error));
    session->result = pmusim_run(session->machine, LIMIT);
    verifier_finish(session->verifier);
}

void session_assert_passed(const struct session *session)
{
    if (session->results->failed || session->result.stop != PMUSIM_STOP_GUEST ||
        session->result.exit_code != 0) {
        verifier_print(session->verifier, stderr);
        fail_msg("%s%s", session->output, session->result.report);
    }
}

void session_assert_failed(const struct session *session, enum verify_kind kind, const char *words)
{
    const struct verify_finding *failure = &session->results->failure;
    if (!session->results->failed || failure->kind != kind ||
        strstr(failure->what, words) == NULL) {
        verifier_print(session->verifier, stderr);
        fail_msg("expected a failure with \"%s\"", words);
    }
}

uint64_t session_printed(const struct session *session, const char *label)
{
    uint64_t sum = 0;
    for (const char *at = strstr(session->output, label); at != NULL; at = strstr(at + 1, label)) {
        sum += strtoull(at + strlen(label), NULL, 10);
    }
    return sum;
}

void session_close(struct session *session)
{
    verifier_destroy(session->verifier);
    pmusim_destroy(session->machine);
}
