/* Any bytes as the code of MACHINE, on which the two engines have to agree. */
#include "pmusim/debug.h"
#include "tools/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

enum { LIMIT = 2000 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct pmusim *fast = machine_of(MACHINE, PMUSIM_ENGINE_FAST, bytes, size);
    struct pmusim *step = machine_of(MACHINE, PMUSIM_ENGINE_STEP, bytes, size);
    bool agree = pmusim_run(fast, LIMIT).stop == pmusim_run(step, LIMIT).stop &&
                 pmusim_time(fast) == pmusim_time(step);
    struct pmusim_stats stats[2];
    pmusim_stats(fast, &stats[0]);
    pmusim_stats(step, &stats[1]);
    agree &= memcmp(&stats[0].totals, &stats[1].totals,
                    PMUSIM_FIRST_ON_DEMAND_EVENT * sizeof stats[0].totals.count[0]) == 0;
    struct pmusim_register found[2];
    for (size_t i = 0;
         pmusim_read_register(fast, i, &found[0]) && pmusim_read_register(step, i, &found[1]);
         i++) {
        agree &= memcmp(found[0].value, found[1].value, sizeof found[0].value) == 0;
    }
    if (!agree) {
        abort();
    }
    pmusim_destroy(fast);
    pmusim_destroy(step);
    return 0;
}
