#include "sim/machine/setup.h"

#include <stdlib.h>
#include <string.h>

bool setup_keep(struct setup *setup, const struct pmusim_options *options,
                const struct image *image)
{
    struct pmusim_options *kept = &setup->options;
    *kept = *options;
    kept->console = (struct pmusim_console){0};
    kept->log = (struct pmusim_log){0};
    kept->link = (struct pmusim_link){0};
    kept->files = image_files(image, &kept->file_count);
    kept->guest = kept->files[0].name;
    kept->firmware = options->firmware != NULL ? kept->files[kept->file_count - 1].name : NULL;
    kept->append = setup->append = options->append != NULL ? strdup(options->append) : NULL;

    setup->modules = calloc(options->module_count + 1, sizeof setup->modules[0]);
    kept->modules = (const char *const *)setup->modules;
    bool is_whole = setup->modules != NULL && (kept->append != NULL || options->append == NULL);
    for (size_t i = 0; is_whole && i < options->module_count; i++) {
        setup->modules[i] = strdup(image_strip_directory(image, options->modules[i]));
        is_whole = setup->modules[i] != NULL;
    }
    return is_whole;
}

void setup_free(struct setup *setup)
{
    for (size_t i = 0; setup->modules != NULL && setup->modules[i] != NULL; i++) {
        free(setup->modules[i]);
    }
    free(setup->modules);
    free(setup->append);
}
