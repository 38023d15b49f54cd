/* What the kernel's parts call in each other. All but the first are called with interrupts masked.
 */
#ifndef KERNEL_INTERNAL_H
#define KERNEL_INTERNAL_H

#include "kernel/kernel.h"

void worker_main(void);
extern struct task worker_task;

void softirqs_note_tick(void);

/* Returns false if it has interrupted a softirq, which then goes on with those that are pending. */
bool softirqs_run(void);

void tasks_note_tick(void);
void tasks_preempt(void);

/* Where a new task begins. */
void task_main(void);

/* For the ports' trap handlers. The last of these may run softirqs and other tasks. */
void kernel_serve_tick(uint32_t irq);
uintptr_t kernel_serve_system_call(uint32_t cause, uintptr_t value);
void kernel_leave_trap(void);

#endif
