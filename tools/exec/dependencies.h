/* Works out what a command needs from the host. docs/guide/linux.md gives the rules. */
#ifndef TOOLS_EXEC_DEPENDENCIES_H
#define TOOLS_EXEC_DEPENDENCIES_H

#include "tools/exec/file_tree.h"

struct dependencies {
    char *program;            /* the command's path in the guest */
    struct strings variables; /* its environment, which finds the programs and the libraries */
};

/* Adds the programs, libraries and other files to `files`. `dependencies` starts as {0}, and has to
 * be freed even after an error. */
bool dependencies_find(struct dependencies *dependencies, struct file_tree *files,
                       const struct strings *command, const struct strings *copies,
                       struct pmusim_error *error);
void dependencies_free(struct dependencies *dependencies);

#endif
