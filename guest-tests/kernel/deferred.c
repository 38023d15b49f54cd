/* Softirqs, with their timers and tasklets, and work items. */
#include "kernel/internal.h"

enum softirq { SOFTIRQ_HIGH_TASKLETS, SOFTIRQ_TIMERS, SOFTIRQ_TASKLETS, SOFTIRQ_COUNT };

struct queue {
    struct deferred *first;
    enum trace_type beginning;
};

static struct queue queues[SOFTIRQ_COUNT] = {
    [SOFTIRQ_HIGH_TASKLETS] = {NULL, TRACE_HIGH_TASKLET_BEGIN},
    [SOFTIRQ_TIMERS] = {NULL, TRACE_TIMER_BEGIN},
    [SOFTIRQ_TASKLETS] = {NULL, TRACE_TASKLET_BEGIN},
};
static struct queue work_queue = {NULL, TRACE_WORK_BEGIN};
static uint32_t pending;
static bool is_in_softirq;

struct task worker_task;

static bool is_due(const struct deferred *deferred, uint32_t ticks)
{
    return deferred != NULL && (int32_t)(ticks - deferred->due) >= 0;
}

static bool holds_tasklets(const struct queue *queue)
{
    return queue == &queues[SOFTIRQ_TASKLETS] || queue == &queues[SOFTIRQ_HIGH_TASKLETS];
}

/* A queue is in order of the tick at which each is due. */
static void enqueue(struct queue *queue, struct deferred *deferred, uint32_t delay)
{
    bool were_enabled = irqs_save();
    if (!deferred->is_queued) {
        deferred->is_queued = true;
        deferred->due = kernel_ticks + delay;
        struct deferred **link = &queue->first;
        while (is_due(*link, deferred->due)) {
            link = &(*link)->next;
        }
        deferred->next = *link;
        *link = deferred;
        if (holds_tasklets(queue)) {
            pending |= 1U << (queue - queues);
            trace(TRACE_TASKLET_TRIGGER_BEGIN, deferred->function, 0);
        }
    }
    irqs_restore(were_enabled);
}

static struct deferred *dequeue(struct queue *queue)
{
    bool were_enabled = irqs_save();
    struct deferred *deferred = is_due(queue->first, kernel_ticks) ? queue->first : NULL;
    if (deferred != NULL) {
        queue->first = deferred->next;
        deferred->is_queued = false;
    }
    irqs_restore(were_enabled);
    return deferred;
}

static void run_queue(struct queue *queue)
{
    for (struct deferred *deferred = dequeue(queue); deferred != NULL; deferred = dequeue(queue)) {
        void (*function)(struct deferred *) = deferred->function;
        if (holds_tasklets(queue)) {
            trace(TRACE_TASKLET_TRIGGER_END, function, 0);
        }
        trace(queue->beginning, function, 0);
        function(deferred);
        trace(queue->beginning + 1, function, 0);
    }
}

void defer_to_timer(struct deferred *deferred, uint32_t milliseconds)
{
    enqueue(&queues[SOFTIRQ_TIMERS], deferred, milliseconds);
}

void defer_to_tasklet(struct deferred *deferred)
{
    enqueue(&queues[SOFTIRQ_TASKLETS], deferred, 0);
}

void defer_to_high_tasklet(struct deferred *deferred)
{
    enqueue(&queues[SOFTIRQ_HIGH_TASKLETS], deferred, 0);
}

void defer_to_work(struct deferred *deferred)
{
    enqueue(&work_queue, deferred, 0);
    task_wake(&worker_task);
}

void worker_main(void)
{
    while (current_task != NULL) {
        run_queue(&work_queue);
        task_wait();
    }
}

/* Each softirq has a function, so that a report can name it. */

static void run_high_tasklets(void)
{
    run_queue(&queues[SOFTIRQ_HIGH_TASKLETS]);
}

static void run_timers(void)
{
    run_queue(&queues[SOFTIRQ_TIMERS]);
}

static void run_tasklets(void)
{
    run_queue(&queues[SOFTIRQ_TASKLETS]);
}

void softirqs_note_tick(void)
{
    pending |= (uint32_t)is_due(queues[SOFTIRQ_TIMERS].first, kernel_ticks) << SOFTIRQ_TIMERS;
}

bool softirqs_run(void)
{
    static void (*const actions[SOFTIRQ_COUNT])(void) = {run_high_tasklets, run_timers,
                                                         run_tasklets};
    if (is_in_softirq) {
        return false;
    }
    is_in_softirq = true;
    while (pending != 0) {
        uint32_t softirq = (uint32_t)__builtin_ctz(pending);
        pending &= pending - 1;
        irqs_restore(true);
        trace(TRACE_SOFT_IRQ_BEGIN, actions[softirq], softirq);
        actions[softirq]();
        trace(TRACE_SOFT_IRQ_END, actions[softirq], softirq);
        irqs_save();
    }
    is_in_softirq = false;
    return true;
}
