#include "linux-shim/ds/scheduler.h"

#include "runtime/tap.h"

static struct {
    struct task *tasks;
    uint32_t slice; /* 0 while the idle task runs */
    uint32_t last_slice;
    struct machine_frame idle;
    volatile bool has_finished;
} scheduler;

static struct task *running_task(void)
{
    return &scheduler.tasks[(scheduler.slice - 1) % TASK_COUNT];
}

static void stamp(uint64_t qualifier)
{
    struct bts_struct record = {.qualifier = qualifier, .variant.jiffies = scheduler.slice};
    ds_write_bts(running_task()->ds, &record);
}

static void switch_out(const struct machine_frame *frame)
{
    if (scheduler.slice == 0) {
        scheduler.idle = *frame;
        for (uint32_t i = 0; i < TASK_COUNT; i++) {
            struct task *task = &scheduler.tasks[i];
            task->registers = *frame;
            task->registers.ip = (uintptr_t)task->body;
            task->registers.sp = (uintptr_t)&task->stack[LENGTH(task->stack) - 3];
        }
        return;
    }
    running_task()->registers = *frame;
    stamp(BTS_TASK_DEPARTS);
}

static void on_tick(struct machine_frame *frame)
{
    write_msr(MSR_DEBUGCTL, 0);
    apic_write(APIC_EOI, 0);
    switch_out(frame);
    if (scheduler.slice++ == scheduler.last_slice) {
        timer_stop();
        *frame = scheduler.idle;
        scheduler.has_finished = true;
        return;
    }
    *frame = running_task()->registers;
    stamp(BTS_TASK_ARRIVES);
    write_msr(MSR_DS_AREA, (uintptr_t)running_task()->ds);
    write_msr(MSR_DEBUGCTL, ds_debugctl_mask());
}

static uintptr_t idle(uintptr_t argument)
{
    while (!scheduler.has_finished) {
    }
    return argument;
}

void schedule(struct task tasks[TASK_COUNT], uint32_t slices, uint32_t nanoseconds)
{
    scheduler.tasks = tasks;
    scheduler.slice = 0;
    scheduler.last_slice = slices;
    scheduler.has_finished = false;
    x86_set_handler(VECTOR_TIMER, on_tick);
    timer_start(nanoseconds);
    run_in_user_mode(idle, 0);
    x86_set_handler(VECTOR_TIMER, NULL);
}
