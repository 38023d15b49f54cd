/* The host's end of the guest's FUSE file system. */
#ifndef TOOLS_FILES_SERVER_H
#define TOOLS_FILES_SERVER_H

#include "tools/files/fifos.h"

/* It starts as {0}, with the tree's root set before server_start. */
struct server {
    struct tree tree;
    struct fifos fifos;
    struct waiting *waiting; /* requests that wait for a FIFO, the oldest first */
};

/* Adds the standard streams to the tree. `input` is a regular file to be the guest's input from its
 * present offset on, or -1. */
void server_start(struct server *server, int input);

/* Takes the bytes of an AGENT_FILES message, and writes those of the answer, which has room for
 * AGENT_MAX_BYTES. Returns their number. */
size_t server_answer(struct server *server, const char *request, size_t size, char *answer);

/* The number for that answer. */
uint32_t server_delay(const struct server *server);

void server_free(struct server *server);

#endif
