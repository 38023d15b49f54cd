/* Any bytes as the code of MACHINE, on which the two engines have to agree. */
#include "tools/dev/fuzz/fuzz.h"

#include <stdlib.h>

enum { LIMIT = 2000 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct pmusim *fast = machine_of(
        (struct pmusim_options){.machine = MACHINE, .engine = PMUSIM_ENGINE_FAST}, bytes, size);
    struct pmusim *step = machine_of(
        (struct pmusim_options){.machine = MACHINE, .engine = PMUSIM_ENGINE_STEP}, bytes, size);
    if (pmusim_run(fast, LIMIT).stop != pmusim_run(step, LIMIT).stop ||
        !machines_agree(fast, step)) {
        abort();
    }
    pmusim_destroy(fast);
    pmusim_destroy(step);
    return 0;
}
