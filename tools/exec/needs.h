/* Works out what a command needs from the host. docs/guide/linux.md gives the rules. */
#ifndef TOOLS_EXEC_NEEDS_H
#define TOOLS_EXEC_NEEDS_H

#include "tools/exec/luggage.h"

struct needs {
    char *program;            /* the command's path in the guest */
    struct strings variables; /* its environment, which finds the programs and the libraries */
};

/* Fills the luggage. `needs` starts as {0}, and has to be freed even after an error. */
bool needs_find(struct needs *needs, struct luggage *luggage, const struct strings *command,
                const struct strings *copies, struct pmusim_error *error);
void needs_free(struct needs *needs);

#endif
