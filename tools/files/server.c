#include "tools/files/server.h"

#include "guest-tests/agent/protocol.h"
#include "tools/files/operations.h"
#include "tools/support/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { RETRY_MS = 2 };

struct waiting {
    struct waiting *next;
    struct operation operation;
    char bytes[];
};

static struct node *add_stream(struct tree *tree, int descriptor)
{
    char path[sizeof AGENT_STREAM_PREFIX + 16];
    snprintf(path, sizeof path, "/" AGENT_STREAM_PREFIX "%d", descriptor);
    struct node *node = tree_new_node(tree, S_IFREG | S_IRUSR | S_IWUSR);
    struct dentry *entry = NULL;
    tree_show(tree, node);
    if (tree_add(tree, path, node) == 0 && tree_look_up(tree, tree->root, path + 1, &entry) == 0) {
        entry->is_unlisted = true;
    }
    return node;
}

void server_start(struct server *server, int input)
{
    _Static_assert(FUSE_ROOT_ID == 1 && AGENT_STREAM_NODE == 2,
                   "the order in which they are shown");
    tree_show(&server->tree, server->tree.root);
    struct node *node = add_stream(&server->tree, STDIN_FILENO);
    add_stream(&server->tree, STDOUT_FILENO);
    add_stream(&server->tree, STDERR_FILENO);
    struct stat status;
    if (input >= 0 && fstat(input, &status) == 0) {
        off_t offset = lseek(input, 0, SEEK_CUR);
        node->reader = fcntl(input, F_DUPFD_CLOEXEC, 0);
        node->offset = (uint64_t)offset;
        node->status.st_size = status.st_size > offset ? status.st_size - offset : 0;
    }

    /* Each file of the scratch layer takes a descriptor. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    }
}

static size_t finish(const struct operation *operation, int result, char *answer)
{
    const struct fuse_out_header header = {
        (uint32_t)(sizeof header + (result == 0 ? operation->reply_size : 0)), -result,
        operation->header.unique};
    memcpy(answer, &header, sizeof header);
    return header.len;
}

static void keep_waiting(struct server *server, const struct operation *operation)
{
    struct waiting **end = &server->waiting;
    while (*end != NULL) {
        end = &(*end)->next;
    }
    *end = must(malloc(sizeof **end + operation->size));
    **end = (struct waiting){NULL, *operation};
    (*end)->operation.bytes = memcpy((*end)->bytes, operation->bytes, operation->size);
}

/* Answers one waiting request: that which a signal has interrupted, or else any that can go on. */
static size_t end_waiting(struct server *server, const uint64_t *interrupted, char *answer)
{
    for (struct waiting **place = &server->waiting; *place != NULL; place = &(*place)->next) {
        struct waiting *waiting = *place;
        struct operation *operation = &waiting->operation;
        operation->reply = answer + sizeof(struct fuse_out_header);
        int result = interrupted == NULL                        ? operation_do(operation)
                     : *interrupted == operation->header.unique ? EINTR
                                                                : OPERATION_WAITS;
        if (result != OPERATION_WAITS) {
            size_t size = finish(operation, result, answer);
            *place = waiting->next;
            free(waiting);
            return size;
        }
    }
    if (interrupted == NULL) { /* the guest's time passes no faster than that of the other end */
        signals_poll(-1, 0, RETRY_MS);
    }
    return 0;
}

size_t server_answer(struct server *server, const char *request, size_t size, char *answer)
{
    struct {
        struct agent_time time;
        struct fuse_in_header header;
    } start;
    if (size < sizeof start) {
        return end_waiting(server, NULL, answer);
    }
    memcpy(&start, request, sizeof start);
    server->tree.now =
        (struct timespec){(uint32_t)start.time.seconds, (int32_t)start.time.nanoseconds};
    struct operation operation = {.tree = &server->tree,
                                  .fifos = &server->fifos,
                                  .header = start.header,
                                  .bytes = request + sizeof start,
                                  .size = size - sizeof start,
                                  .reply = answer + sizeof(struct fuse_out_header)};
    if (start.header.opcode == FUSE_INTERRUPT) {
        uint64_t unique = 0;
        memcpy(&unique, operation.bytes, operation.size < sizeof unique ? 0 : sizeof unique);
        return end_waiting(server, &unique, answer);
    }
    if (start.header.opcode == FUSE_FORGET || start.header.opcode == FUSE_BATCH_FORGET) {
        return 0;
    }
    int result = operation_do(&operation);
    if (result == OPERATION_WAITS) {
        keep_waiting(server, &operation);
        return 0;
    }
    return finish(&operation, result, answer);
}

uint32_t server_delay(const struct server *server)
{
    return server->waiting != NULL ? RETRY_MS : 0;
}

void server_free(struct server *server)
{
    for (struct waiting *waiting = NULL; (waiting = server->waiting) != NULL; free(waiting)) {
        server->waiting = waiting->next;
    }
    for (uint64_t handle = 1; handle <= MOST_OPEN_FIFOS; handle++) {
        fifos_close(&server->fifos, handle);
    }
    tree_free(&server->tree);
}
