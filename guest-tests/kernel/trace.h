/* The kernel's trace points. Their numbers are those of AVM's profiler, and each is also a bit in
 * the mask. An end follows its beginning in number. */
#ifndef KERNEL_TRACE_H
#define KERNEL_TRACE_H

#include <stdbool.h>
#include <stdint.h>

enum trace_type {
    TRACE_CODE, /* a sample */
    TRACE_PACKET,
    TRACE_HARD_IRQ_BEGIN,
    TRACE_HARD_IRQ_END,
    TRACE_SOFT_IRQ_BEGIN,
    TRACE_SOFT_IRQ_END,
    TRACE_TIMER_BEGIN,
    TRACE_TIMER_END,
    TRACE_TASKLET_BEGIN,
    TRACE_TASKLET_END,
    TRACE_HIGH_TASKLET_BEGIN,
    TRACE_HIGH_TASKLET_END,
    TRACE_WORK_BEGIN,
    TRACE_WORK_END,
    TRACE_FUNCTION_BEGIN,
    TRACE_FUNCTION_END,
    TRACE_TASKLET_TRIGGER_BEGIN, /* from scheduling a tasklet to running it */
    TRACE_TASKLET_TRIGGER_END,
    TRACE_USER_TRIGGER_BEGIN, /* any other latency */
    TRACE_USER_TRIGGER_END,
    TRACE_TASK_BEGIN,
    TRACE_TASK_END,
    TRACE_SPINLOCK,
    TRACE_BACKTRACE, /* a sample with four frames */
    TRACE_EXCEPTION_BEGIN,
    TRACE_EXCEPTION_END,
    TRACE_SCHEDULE,
    TRACE_IRQS_OFF_BEGIN,
    TRACE_IRQS_OFF_END,
    TRACE_TYPE_COUNT,
};

#define TRACE_BIT(type) (1U << (type))
#define TRACE_PAIR(beginning) (3U << (beginning))

/* Only a packet and a spinlock have `details`. */
typedef void tracer(enum trace_type type, uintptr_t address, uint32_t id, const uint32_t *details);

/* A profiler sets these. */
extern volatile uint32_t trace_mask;
extern tracer *trace_hook;

static inline bool trace_wants(enum trace_type type)
{
    return (trace_mask & TRACE_BIT(type)) != 0;
}

/* `object` is the function that the event is about. */
#define trace_with(type, object, id, details)                   \
    do {                                                        \
        if (trace_wants(type)) {                                \
            trace_hook(type, (uintptr_t)(object), id, details); \
        }                                                       \
    } while (0)
#define trace(type, object, id) trace_with(type, object, id, NULL)

#endif
