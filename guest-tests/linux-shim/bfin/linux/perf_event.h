/* What the perf core of Linux 3.x shares with a PMU driver. */
#ifndef LINUX_SHIM_BFIN_LINUX_PERF_EVENT_H
#define LINUX_SHIM_BFIN_LINUX_PERF_EVENT_H

#include <linux/kernel.h>

#define MAX_HWEVENTS 2

enum perf_type_id { PERF_TYPE_HARDWARE = 0, PERF_TYPE_HW_CACHE = 3, PERF_TYPE_RAW = 4 };

enum perf_hw_id {
    PERF_COUNT_HW_CPU_CYCLES,
    PERF_COUNT_HW_INSTRUCTIONS,
    PERF_COUNT_HW_CACHE_REFERENCES,
    PERF_COUNT_HW_CACHE_MISSES,
    PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
    PERF_COUNT_HW_BRANCH_MISSES,
    PERF_COUNT_HW_BUS_CYCLES,
};

/* The three bytes of a cache event's `config`, from the lowest. */
enum perf_hw_cache_id {
    PERF_COUNT_HW_CACHE_L1D,
    PERF_COUNT_HW_CACHE_L1I,
    PERF_COUNT_HW_CACHE_LL,
    PERF_COUNT_HW_CACHE_DTLB,
    PERF_COUNT_HW_CACHE_ITLB,
    PERF_COUNT_HW_CACHE_BPU,
    PERF_COUNT_HW_CACHE_MAX,
};

enum perf_hw_cache_op_id {
    PERF_COUNT_HW_CACHE_OP_READ,
    PERF_COUNT_HW_CACHE_OP_WRITE,
    PERF_COUNT_HW_CACHE_OP_PREFETCH,
    PERF_COUNT_HW_CACHE_OP_MAX,
};

enum perf_hw_cache_op_result_id {
    PERF_COUNT_HW_CACHE_RESULT_ACCESS,
    PERF_COUNT_HW_CACHE_RESULT_MISS,
    PERF_COUNT_HW_CACHE_RESULT_MAX,
};

enum { PERF_EF_START = 1, PERF_EF_RELOAD = 2, PERF_EF_UPDATE = 4 };
enum { PERF_HES_STOPPED = 1, PERF_HES_UPTODATE = 2 };

struct perf_event_attr {
    u64 config;
    u64 sample_period;
    u32 type;
    bool exclude_user, exclude_kernel, exclude_hv, exclude_idle;
};

struct hw_perf_event {
    u64 config;
    u64 sample_period;
    local64_t prev_count;
    int idx;
    int state;
};

struct perf_event {
    struct perf_event_attr attr;
    struct hw_perf_event hw;
    local64_t count;
    struct pmu *pmu;
    bool active; /* it has a counter */
};

struct pmu {
    void (*pmu_enable)(struct pmu *pmu);
    void (*pmu_disable)(struct pmu *pmu);
    int (*event_init)(struct perf_event *event);
    int (*add)(struct perf_event *event, int flags);
    void (*del)(struct perf_event *event, int flags);
    void (*start)(struct perf_event *event, int flags);
    void (*stop)(struct perf_event *event, int flags);
    void (*read)(struct perf_event *event);
};

/* From the driver. */
const char *perf_pmu_name(void);
int perf_num_counters(void);

/* For the driver. Disabling nests. */
int perf_pmu_register(struct pmu *pmu, const char *name, int type);
void perf_pmu_disable(struct pmu *pmu);
void perf_pmu_enable(struct pmu *pmu);

/* The one processor is brought up at once. No event is mapped into a process. */
#define perf_cpu_notifier(function) (function)(NULL, CPU_UP_PREPARE, NULL)
#define perf_event_update_userpage(event) ((void)(event))

#endif
