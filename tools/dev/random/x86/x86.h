/* Random x86 guests. */
#ifndef TOOLS_DEV_RANDOM_X86_X86_H
#define TOOLS_DEV_RANDOM_X86_X86_H

#include "tools/dev/random/backends.h"

enum x86_pmu { X86_PMU_P6, X86_PMU_NETBURST, X86_PMU_CORE, X86_PMU_ICE_LAKE, X86_PMU_ZEN };

struct x86_target {
    enum x86_pmu pmu;
    bool has_debug_store;
    bool has_long_mode;
};

#endif
