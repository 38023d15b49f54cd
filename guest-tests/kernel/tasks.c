/* Tasks and the scheduler. */
#include "kernel/internal.h"
#include "kernel/port.h"
#include "runtime/print.h"

struct task *current_task;

static struct task idle_task;
static struct task *first_task;
static struct task *latest_to_run;
static bool needs_schedule;

static void prepare(struct task *task, const char *name, void (*function)(void), uint16_t pid)
{
    snprintf(task->name, sizeof task->name, "%s", name);
    task->function = function;
    task->pid = pid;
    task->sp = port_first_frame((uintptr_t)task->stack + sizeof task->stack);
}

void task_start(struct task *task, const char *name, void (*function)(void))
{
    bool were_enabled = irqs_save();
    uint16_t pid = 1;
    struct task **link = &first_task;
    for (; *link != NULL; link = &(*link)->next) {
        pid++;
    }
    prepare(task, name, function, pid);
    *link = task;
    irqs_restore(were_enabled);
}

const struct task *task_after(const struct task *task)
{
    return task != NULL ? task->next : first_task;
}

static struct task *choose(void)
{
    struct task *task = latest_to_run;
    do {
        task = task->next != NULL ? task->next : first_task;
    } while (task->is_waiting && task != latest_to_run);
    latest_to_run = task;
    return task->is_waiting ? &idle_task : task;
}

static void schedule(void)
{
    struct task *previous = current_task;
    struct task *next = choose();
    needs_schedule = false;
    if (next == previous) {
        return;
    }
    trace(TRACE_TASK_END, previous->function, previous->pid);
    uint32_t state = port_mask_all();
    current_task = next;
    port_switch(&previous->sp, next->sp);
    port_restore_all(state);
    trace(TRACE_SCHEDULE, previous->function, previous->pid);
    trace(TRACE_TASK_BEGIN, previous->function, previous->pid);
}

void task_main(void)
{
    trace(TRACE_SCHEDULE, current_task->function, current_task->pid);
    trace(TRACE_TASK_BEGIN, current_task->function, current_task->pid);
    irqs_restore(true);
    current_task->function();
    while (current_task != NULL) { /* a loop with a way out can be unwound */
        task_wait();
    }
}

void tasks_note_tick(void)
{
    needs_schedule = true;
}

void tasks_preempt(void)
{
    if (needs_schedule) {
        schedule();
    }
}

void task_wait(void)
{
    bool were_enabled = irqs_save();
    current_task->is_waiting = !current_task->was_woken;
    schedule();
    current_task->was_woken = false;
    irqs_restore(were_enabled);
}

void task_wake(struct task *task)
{
    bool were_enabled = irqs_save();
    task->was_woken = true;
    task->is_waiting = false;
    irqs_restore(were_enabled);
}

struct sleeper {
    struct deferred timer;
    struct task *task;
    volatile bool is_over;
};

static void end_sleep(struct deferred *timer)
{
    struct sleeper *sleeper = (struct sleeper *)timer;
    sleeper->is_over = true;
    task_wake(sleeper->task);
}

void task_sleep(uint32_t milliseconds)
{
    struct sleeper sleeper = {.timer.function = end_sleep, .task = current_task};
    defer_to_timer(&sleeper.timer, milliseconds);
    while (!sleeper.is_over) {
        task_wait();
    }
}

static void idle_main(void)
{
    while (current_task != NULL) {
        port_wait();
    }
}

void kernel_run(void (*first)(void))
{
    static struct task init_task;
    port_mask_irqs();
    prepare(&idle_task, "idle", idle_main, IDLE_PID);
    task_start(&init_task, "init", first);
    task_start(&worker_task, "worker", worker_main);
    current_task = latest_to_run = &init_task;
    port_start();

    uintptr_t boot_sp = 0;
    port_mask_all();
    port_switch(&boot_sp, init_task.sp);
}
