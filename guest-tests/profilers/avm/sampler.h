/* The randomised timer that takes samples and rotates the counters' events. */
#ifndef PROFILERS_AVM_SAMPLER_H
#define PROFILERS_AVM_SAMPLER_H

#include "kernel/port.h"

#include <stddef.h>

/* A gap is the least one, plus a random number of steps that has this many bits. */
#ifdef __mips__
enum { GAP_LEAST_MICROSECONDS = 100, GAP_RANDOM_BITS = 17, GAP_STEP_CLOCKS = 1 };
#else
enum { GAP_LEAST_MICROSECONDS = 500, GAP_RANDOM_BITS = 10, GAP_STEP_CLOCKS = CLOCK_MEGAHERTZ };
#endif

enum { GAP_WITHOUT_SAMPLES_MICROSECONDS = 100000 };

/* Keeps it away from the recorder and the counters, and masks everything. */
struct sampler_hold {
    uint32_t masks;
    bool has_stopped_monitor;
};

struct sampler_hold sampler_hold(void);
void sampler_release(struct sampler_hold hold);

/* Starts or stops it, as the recorder and the counters need. It must be held. */
void sampler_update(void);

/* A hardware thread that takes the samples, in place of the kernel's alarm. */
struct monitor {
    void (*wake_after)(uint32_t clocks);
    bool (*stop)(void); /* returns whether it was allowed to run */
    void (*allow)(void);
};

extern const struct monitor *sampler_monitor; /* or NULL */

/* MIPS only. The second VPE becomes CPU 1, on which TC 1 runs firmware and TC 2 is the monitor. */
enum { FIRMWARE_TC = 1, MONITOR_TC = 2 };
void monitor_start(void (*firmware)(void));

static inline uint32_t sampled_cpus(void)
{
    return sampler_monitor != NULL ? 2 : 1;
}

#endif
