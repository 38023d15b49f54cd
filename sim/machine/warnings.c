#include "sim/machine/warnings.h"

#include <stdlib.h>
#include <string.h>

void warnings_add(void *context, enum pmusim_warning kind, const char *text)
{
    struct warnings *warnings = context;
    if (warnings->count == MAX_WARNINGS) {
        return;
    }
    for (uint32_t i = 0; i < warnings->count; i++) {
        if (warnings->texts[i] != NULL && strcmp(warnings->texts[i], text) == 0) {
            return;
        }
    }
    warnings->texts[warnings->count++] = strdup(text);

    pmusim_warn(&warnings->destination, kind, "%s", text);
    if (warnings->count == MAX_WARNINGS) {
        pmusim_warn(&warnings->destination, kind, "that makes %d warnings; no more are shown",
                    MAX_WARNINGS);
    }
}

void warnings_clear(struct warnings *warnings)
{
    while (warnings->count != 0) {
        free(warnings->texts[--warnings->count]);
    }
}
