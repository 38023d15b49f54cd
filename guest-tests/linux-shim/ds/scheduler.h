/* A preemptive scheduler that traces each user task into a ring of its own, through ds.c. */
#ifndef LINUX_SHIM_DS_SCHEDULER_H
#define LINUX_SHIM_DS_SCHEDULER_H

#include "linux-shim/x86/asm/ds.h"
#include "runtime/machine.h"

enum { TASK_COUNT = 2 };

struct task {
    guest_function *body; /* it never returns */
    void *ds;             /* from ds_allocate */
    struct machine_frame registers;
    uintptr_t stack[256];
};

/* Runs the tasks in turn, for `slices` periods of the timer in all. A slice's branches lie between
 * a BTS_TASK_ARRIVES and a BTS_TASK_DEPARTS record, whose jiffies are its number, from 1. */
void schedule(struct task tasks[TASK_COUNT], uint32_t slices, uint32_t nanoseconds);

#endif
