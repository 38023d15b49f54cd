/* Interrupts by their INTC group, which several handlers may share. */
#ifndef LINUX_SHIM_LINUX_INTERRUPT_H
#define LINUX_SHIM_LINUX_INTERRUPT_H

#include "runtime/avr32/avr32.h"

#define pt_regs machine_frame

typedef enum { IRQ_NONE, IRQ_HANDLED } irqreturn_t;
typedef irqreturn_t (*irq_handler_t)(int irq, void *device);

#define IRQF_SHARED 0x80

int request_irq(uint32_t irq, irq_handler_t handler, uint32_t flags, const char *name,
                void *device);
void free_irq(uint32_t irq, void *device);

/* The interrupted code's registers, inside a handler. */
struct pt_regs *get_irq_regs(void);

static inline uint32_t intc_get_pending(uint32_t group)
{
    return *word_at(INTC_REQUESTS(group));
}

#endif
