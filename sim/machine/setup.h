/* A machine's own copy of its options; see pmusim_setup. */
#ifndef SIM_MACHINE_SETUP_H
#define SIM_MACHINE_SETUP_H

#include "loader/formats/image.h"

struct setup {
    struct pmusim_options options;
    char *append;
    char **modules;
};

/* Call this once the image has been loaded. It returns false when out of memory, and the set-up
 * has to be freed either way. */
bool setup_keep(struct setup *setup, const struct pmusim_options *options,
                const struct image *image);
void setup_free(struct setup *setup);

#endif
