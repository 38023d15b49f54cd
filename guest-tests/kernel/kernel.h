/* A small preemptive kernel for one MIPS or ARM processor, shaped like Linux so that a trace
 * profiler has something to trace. It takes the place of the runtime's traps and timer. */
#ifndef KERNEL_KERNEL_H
#define KERNEL_KERNEL_H

#include "kernel/trace.h"
#include "runtime/machine.h"

#include <stddef.h>

/* Tasks. They take turns of one tick. One of them at most may use run_in_user_mode. */

enum { TASK_STACK_BYTES = 8192, TASK_NAME_BYTES = 16, IDLE_PID = 0xffff };

struct task {
    _Alignas(8) uint8_t stack[TASK_STACK_BYTES];
    uintptr_t sp;
    void (*function)(void);
    char name[TASK_NAME_BYTES];
    uint16_t pid;
    bool is_waiting;
    bool was_woken;
    struct task *next;
};

extern struct task *current_task;

/* Starts the tick, and runs `first` as the task "init". It does not return. */
void kernel_run(void (*first)(void));

void task_start(struct task *task, const char *name, void (*function)(void));

/* The tasks in order of age, with NULL before the first and after the last. */
const struct task *task_after(const struct task *task);

/* Waits until the task has been woken, which may have happened already. */
void task_wait(void);
void task_wake(struct task *task);
void task_sleep(uint32_t milliseconds);

/* Interrupts. Masking leaves the profiler's alarm open. */

/* Milliseconds since the kernel started. */
extern volatile uint32_t kernel_ticks;

/* Serves system_call. */
extern guest_function *kernel_system_call;

/* Returns whether they were enabled. */
bool irqs_save(void);
void irqs_restore(bool were_enabled);

struct spinlock {
    bool irqs_were_enabled;
    uint32_t taken_at;
};

/* With one processor, holding a lock is masking interrupts. */
void spin_lock(struct spinlock *lock);
void spin_unlock(struct spinlock *lock);

/* Deferred functions. One that is already queued is not queued again. */

struct deferred {
    void (*function)(struct deferred *self);
    struct deferred *next;
    uint32_t due;
    bool is_queued;
};

/* These run in a softirq, and must not wait. */
void defer_to_timer(struct deferred *deferred, uint32_t milliseconds);
void defer_to_tasklet(struct deferred *deferred);
void defer_to_high_tasklet(struct deferred *deferred);

/* This runs in the task "worker". */
void defer_to_work(struct deferred *deferred);

#endif
