/* Random x86 guests. */
#ifndef TOOLS_DEV_RANDOM_X86_X86_H
#define TOOLS_DEV_RANDOM_X86_X86_H

#include "tools/dev/random/backend.h"

enum x86_pmu { X86_PMU_P6, X86_PMU_NETBURST, X86_PMU_CORE };

struct x86_target {
    enum x86_pmu pmu;
    bool has_debug_store;
    bool has_long_mode;
};

extern const struct backend x86_backend;
extern const struct x86_target x86_p6_target, x86_pentium_m_target, x86_netburst_target,
    x86_core_2_target;

#endif
