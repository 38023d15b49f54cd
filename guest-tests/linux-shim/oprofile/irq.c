#include "runtime/print.h"

#include <linux/errno.h>
#include <linux/interrupt.h>
#include <stddef.h>

enum { MAX_ACTIONS = 8 };

static struct action {
    irq_handler_t handler; /* NULL if it is free */
    void *device;
    uint32_t irq;
    uint32_t flags;
} actions[MAX_ACTIONS];

static struct pt_regs *interrupted;

struct pt_regs *get_irq_regs(void)
{
    return interrupted;
}

static void dispatch(struct machine_frame *frame)
{
    uint32_t irq = *word_at(INTC_CAUSE(0));
    bool is_handled = false;
    interrupted = frame;
    for (struct action *action = actions; action < actions + MAX_ACTIONS; action++) {
        if (action->handler != NULL && action->irq == irq) {
            is_handled |= action->handler((int)irq, action->device) == IRQ_HANDLED;
        }
    }
    if (!is_handled) {
        panic("no handler wants interrupt %u", irq);
    }
}

int request_irq(uint32_t irq, irq_handler_t handler, uint32_t flags, const char *name, void *device)
{
    (void)name;
    struct action *vacant = NULL;
    for (struct action *action = actions; action < actions + MAX_ACTIONS; action++) {
        if (action->handler == NULL) {
            vacant = vacant != NULL ? vacant : action;
        } else if (action->irq == irq && (action->flags & flags & IRQF_SHARED) == 0) {
            return -EBUSY;
        }
    }
    if (vacant == NULL) {
        return -ENOMEM;
    }
    *vacant = (struct action){handler, device, irq, flags};
    avr32_route(irq, false);
    avr32_on_interrupt(dispatch);
    return 0;
}

void free_irq(uint32_t irq, void *device)
{
    for (struct action *action = actions; action < actions + MAX_ACTIONS; action++) {
        if (action->irq == irq && action->device == device) {
            action->handler = NULL;
        }
    }
}
