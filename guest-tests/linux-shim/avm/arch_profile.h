/* What AVM's front end asks of an architecture. */
#ifndef LINUX_SHIM_AVM_ARCH_PROFILE_H
#define LINUX_SHIM_AVM_ARCH_PROFILE_H

#include "linux-shim/avm/procfs.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the front end fixes these names */
struct _cpucore_profile {
    uint32_t cpu_nr_offset;
    uint32_t vpe_nr;
    const struct _cpucore_profile *next_core;
};

extern struct _arch_profile_ctrl {
    const struct _cpucore_profile *cpu_profile;
    void (*performance_counter_help)(struct seq_file *seq);
    void (*performance_counter_action)(const char *text);
    void (*profiling_performance_statistic)(uint32_t core, struct seq_file *seq, uint32_t format);
} arch_profile_ctrl;
/* NOLINTEND(bugprone-reserved-identifier) */

#define arch_is_linux_cpu(core, thread) ((thread) == 0)

#endif
