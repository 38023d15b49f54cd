/* Sampling with SGI's Kernprof. Its header programs the counter and walks the frames; this is the
 * part that a kernel puts around it. */
#ifndef LINUX_SHIM_KERNPROF_SAMPLER_H
#define LINUX_SHIM_KERNPROF_SAMPLER_H

#include <stdbool.h>
#include <stdint.h>

enum { KERNPROF_MAX_DEPTH = 32 };

struct kernprof_sample {
    uintptr_t pc;
    bool user;

    /* What get_top_frame and get_next_frame give. They walk only the kernel's stack, so a sample of
     * user mode has none. */
    uintptr_t frames[KERNPROF_MAX_DEPTH];
    uint32_t depth;
};

typedef void kernprof_handler(const struct kernprof_sample *sample, void *context);

/* Samples with counter 0 and a maskable interrupt. `event` is bits 19:0 of an event select. Returns
 * false if Kernprof refuses the processor, the period or the event. */
bool kernprof_start(uint32_t period, uint32_t event, kernprof_handler *handler, void *context);
void kernprof_stop(void);

#endif
