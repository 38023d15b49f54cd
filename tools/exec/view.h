/* Lays out the guest's tree as the options of `pmusim exec` ask. */
#ifndef TOOLS_EXEC_VIEW_H
#define TOOLS_EXEC_VIEW_H

#include "tools/files/tree.h"

struct view_options {
    const char *root;      /* or NULL for the host's */
    const char *directory; /* the working directory's path in the guest, or NULL for its own */
    bool discards;
    struct strings copies;
    struct strings writes;
    struct strings hidden;
};

/* It starts as {0}. */
struct view {
    char *host_directory;
    char *guest_directory;
};

/* `words` are the command's arguments and variables, which may lead out of the working directory.
 */
bool view_make(struct view *view, struct tree *tree, const struct view_options *options,
               const struct strings *words, struct pmusim_error *error);

void view_free(struct view *view);

#endif
