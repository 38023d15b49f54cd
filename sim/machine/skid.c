#include "sim/machine/skid.h"

#include "common/splitmix.h"

bool skid_add(struct skid *skid, uint64_t retired, bool is_extended)
{
    if (skid->count == SKID_MAX_IN_FLIGHT) {
        return false;
    }
    uint64_t range = (uint64_t)skid->most - skid->least + 1;
    uint64_t due = retired + skid->least + splitmix_next(&skid->random) % range;
    if (skid->count != 0) {
        /* A request does not overtake the one before it. */
        uint64_t previous = skid->due[(skid->first + skid->count - 1) % SKID_MAX_IN_FLIGHT];
        due = due > previous ? due : previous;
    }
    uint32_t last = (skid->first + skid->count++) % SKID_MAX_IN_FLIGHT;
    skid->due[last] = due;
    skid->is_extended[last] = is_extended;
    return true;
}

bool skid_take(struct skid *skid, uint64_t retired, bool *is_extended)
{
    if (skid->count == 0 || skid_next_due(skid) > retired) {
        return false;
    }
    *is_extended = skid->is_extended[skid->first];
    skid->first = (skid->first + 1) % SKID_MAX_IN_FLIGHT;
    skid->count--;
    return true;
}
