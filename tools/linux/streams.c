#include "tools/linux/streams.h"

#include "tools/linux/messages.h"
#include "tools/support/message.h"
#include "tools/support/output.h"
#include "tools/support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/fuse.h>
#include <stdlib.h>
#include <unistd.h>

static void show(struct streams *streams, uint64_t descriptor, const char *bytes, size_t size)
{
    if (!streams->has_failed &&
        !write_all(descriptor == STDOUT_FILENO ? STDOUT_FILENO : STDERR_FILENO, bytes, size)) {
        say("cannot write the command's output: %s", strerror(errno));
        streams->has_failed = true;
        pmusim_request_stop(streams->machine);
    }
}

static void show_file_request(struct streams *streams, struct request request)
{
    struct {
        struct agent_time time;
        struct fuse_in_header header;
        struct fuse_write_in write;
    } start;
    if (request.size > sizeof start) {
        memcpy(&start, request.bytes, sizeof start);
        uint64_t descriptor = start.header.nodeid - AGENT_STREAM_NODE;
        if (start.header.opcode == FUSE_WRITE &&
            (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO)) {
            show(streams, descriptor, request.bytes + sizeof start, request.size - sizeof start);
        }
    }
}

static void on_exchange(void *streams, const struct pmusim_exchange *exchange)
{
    struct request request = request_of(exchange);
    if (request.kind == AGENT_FAILED) {
        char *text = describe_failure(request);
        say("%s", text);
        free(text);
    } else if (request.kind == AGENT_OUTPUT) {
        show(streams, request.number, request.bytes, request.size);
    } else if (request.kind == AGENT_FILES) {
        show_file_request(streams, request);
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
    static const char killed[] = "Out of memory: Killed process";
    if (memmem(streams->log.text, streams->log.size, killed, strlen(killed)) != NULL) {
        say("the guest ran out of its %" PRIu64 "M of memory, and Linux killed a process; raise "
            "--memory",
            pmusim_setup(streams->machine)->memory >> 20);
    }
}
