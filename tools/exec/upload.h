/* Sends a command's files, arguments and environment to the agent, one message at a time. */
#ifndef TOOLS_EXEC_UPLOAD_H
#define TOOLS_EXEC_UPLOAD_H

#include "tools/exec/dependencies.h"
#include "tools/linux/messages.h"

/* The caller sets the first three fields, and leaves the rest 0. */
struct upload {
    struct file_tree *files;
    const struct strings *command;
    const struct dependencies *dependencies;
    size_t next; /* counts through the files, then the arguments, then the variables */
    FILE *file;  /* the file whose data is being sent, or NULL */
};

/* Answers AGENT_NEXT. */
bool upload_answer(struct upload *upload, struct pmusim_exchange *exchange,
                   struct pmusim_error *error);
void upload_close(struct upload *upload);

/* Adds one message to the hash of a file. Equal files give equal hashes in both directions, since
 * both sides fill every message but the last. */
uint64_t hash_of_data(uint64_t hash_so_far, const void *bytes, size_t size);

#endif
