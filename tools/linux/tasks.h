/* The threads and processes of a Linux guest, and which of them runs on each CPU.
 *
 * They are followed through hooks on the kernel's own functions, so the guest does nothing more and
 * counts the same. The places of a task's number and name in its task_struct are found by looking
 * for those of the agent, which needs no debug information. */
#ifndef TOOLS_LINUX_TASKS_H
#define TOOLS_LINUX_TASKS_H

#include "pmusim/debug.h"

enum { TASK_NAME_BYTES = 16, MOST_TASK_LISTENERS = 4 };

/* Both of these last as long as `struct tasks`. Names may hold any bytes, and end with a zero. */

struct linux_process {
    uint32_t pid;
    char name[TASK_NAME_BYTES];
    bool is_command;              /* false for the agent, the kernel's threads and the idle task */
    struct linux_process *parent; /* or NULL */
    void *note;                   /* for the profile */
};

struct linux_task {
    uint32_t tid;
    char name[TASK_NAME_BYTES];
    struct linux_process *process;
    uint64_t address; /* of its task_struct */
    void *note;       /* for the profile */
};

/* Any callback may be NULL. */
struct task_listener {
    void *context;

    /* During this call, tasks_running still gives `from`. */
    void (*switched)(void *context, uint32_t cpu, struct linux_task *from, struct linux_task *to);

    /* The child is a new process or a new thread, and has not run yet. */
    void (*forked)(void *context, struct linux_task *parent, struct linux_task *child);

    /* The running task has a new name and an empty address space, into which its new program is
     * about to be mapped. The command's first process becomes `is_command` just before this call.
     */
    void (*executed)(void *context, struct linux_task *task);

    void (*renamed)(void *context, struct linux_task *task);

    /* Its last thread has just been switched from, for good. */
    void (*exited)(void *context, struct linux_process *process);
};

struct tasks;

/* The machine has just been booted to its agent. `kallsyms` is borrowed, and ends with a zero. */
struct tasks *tasks_attach(struct pmusim *machine, const char *kallsyms,
                           struct pmusim_error *error);
void tasks_destroy(struct tasks *tasks); /* or NULL */

void tasks_listen(struct tasks *tasks, const struct task_listener *listener);

/* Never NULL. */
struct linux_task *tasks_running(const struct tasks *tasks, uint32_t cpu);

/* The text of the guest's /proc/kallsyms at the end of its boot. */
const char *tasks_kallsyms(const struct tasks *tasks, size_t *size);

/* Returns 0 if the kernel has no such function. */
uint64_t tasks_function(const struct tasks *tasks, const char *name);

/* Between runs: hooks the entry of a kernel function. False if there is none, or no hook left. */
bool tasks_hook(struct tasks *tasks, const char *function, pmusim_hook_function *call,
                void *context);

/* Inside such a hook: one of the function's first five arguments (four on 32-bit Arm), from 0. */
uint64_t tasks_argument(const struct tasks *tasks, uint32_t index);

/* The size of the kernel's pointers, and the one at an address, or 0 if that cannot be read. */
uint32_t tasks_pointer_size(const struct tasks *tasks);
uint64_t tasks_read_pointer(const struct tasks *tasks, uint64_t address);

#endif
