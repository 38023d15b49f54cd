#include "tools/dev/random/backends.h"

#include <string.h>

static const struct target targets[] = {
    {"p6", &x86_backend, &x86_p6_target, NULL},
    {"pentium-m", &x86_backend, &x86_pentium_m_target, NULL},
    {"netburst", &x86_backend, &x86_netburst_target, NULL},
    {"core2", &x86_backend, &x86_core_2_target, NULL},
    {"penryn", &x86_backend, &x86_core_2_target, NULL},
    {"bf537", &blackfin_backend, NULL, NULL},
    {"ap7000", &avr32_backend, NULL, NULL},
    {"mips34k", &mips_backend, NULL, NULL},
    {"mips34k", &mipsel_backend, NULL, "mips34k-el"},
    {"cortex-a9", &arm_backend, NULL, NULL},
    {"cortex-a9", &thumb_backend, NULL, "cortex-a9-thumb"},
};

const struct target *target_at(size_t index)
{
    return index < LENGTH(targets) ? &targets[index] : NULL;
}

const struct target *target_named(const char *machine, struct pmusim_error *error)
{
    for (size_t i = 0; i < LENGTH(targets); i++) {
        if (strcmp(target_name(&targets[i]), machine) == 0) {
            return &targets[i];
        }
    }
    size_t index = 0;
    if (pmusim_find_machine(machine, &index, error)) {
        pmusim_fail(error, "there is no generator of guests for machine %s", machine);
    }
    return NULL;
}
