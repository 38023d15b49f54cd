#include "linux-shim/kernprof/sampler.h"

#include <kernprof.h>

static struct {
    uint32_t period;
    kernprof_handler *handler;
    void *context;
} sampler;

static void handle_overflow(struct machine_frame *frame)
{
    struct pt_regs *regs = (struct pt_regs *)frame;
    struct kernprof_sample sample = {.pc = regs->eip, .user = user_mode(regs)};
    if (!sample.user) {
        frame_info_t walk;
        get_top_frame(regs, &walk);
        do {
            sample.frames[sample.depth++] = frame_get_pc(&walk);
        } while (sample.depth < KERNPROF_MAX_DEPTH && get_next_frame(&walk));
    }
    sampler.handler(&sample, sampler.context);
    apic_write(APIC_EOI, 0);
    perfctr_reload(sampler.period);
}

bool kernprof_start(uint32_t period, uint32_t event, kernprof_handler *handler, void *context)
{
    if (!have_perfctr() || !valid_perfctr_freq(period) || !valid_perfctr_event(event)) {
        return false;
    }
    sampler.period = period;
    sampler.handler = handler;
    sampler.context = context;
    x86_set_handler(VECTOR_OVERFLOW, handle_overflow);
    apic_write(APIC_LVTPC, VECTOR_OVERFLOW);
    __perfctr_commence(period, (int)event);
    return true;
}

void kernprof_stop(void)
{
    __perfctr_stop();
    interrupts_poll();
    x86_set_handler(VECTOR_OVERFLOW, NULL);
}
