#include "tools/linux/streams.h"

#include "tools/linux/messages.h"
#include "tools/support/message.h"
#include "tools/support/output.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static void show_failure(struct request request)
{
    const char *action = request_take_text(&request);
    const char *advice =
        request.number == ENOSPC || request.number == ENOMEM ? "; raise --memory"
        : request.number == ENOEXEC
            ? "; it has to be an x86 Linux program, or a script that starts with #!"
        : request.number == ENOENT ? "; bring its interpreter with --copy, or rid a script of CRLF"
                                   : "";
    say("the guest cannot %s %s: %s%s", action, request_take_text(&request),
        strerror((int)request.number), advice);
}

static void on_exchange(void *context, const struct pmusim_exchange *exchange)
{
    struct streams *streams = context;
    struct request request = request_of(exchange);
    if (request.kind == AGENT_FAILED) {
        show_failure(request);
    } else if (request.kind == AGENT_OUTPUT && !streams->has_failed &&
               !write_all(request.number == STDOUT_FILENO ? STDOUT_FILENO : STDERR_FILENO,
                          request.bytes, request.size)) {
        say("cannot write the command's output: %s", strerror(errno));
        streams->has_failed = true;
        pmusim_request_stop(streams->machine);
    }
}

void streams_show_log(const struct streams *streams)
{
    char *text = text_printable(streams->log.text, streams->log.size);
    fprintf(stderr, "%s%s", text, *text == '\0' || text_ends_with(text, "\n") ? "" : "\n");
    free(text);
}

bool streams_attach(struct streams *streams, struct pmusim *machine, struct pmusim_error *error)
{
    streams->machine = machine;
    return pmusim_observe(
        machine, &(struct pmusim_observer){.context = streams, .exchange = on_exchange}, error);
}

void streams_finish(const struct streams *streams, const struct pmusim_result *result)
{
    if (result->stop == PMUSIM_STOP_CRASH || result->stop == PMUSIM_STOP_DEADLOCK) {
        streams_show_log(streams);
    }
}
