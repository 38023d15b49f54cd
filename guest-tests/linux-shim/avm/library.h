/* What AVM's front end uses of the kernel's library, tasks and memory. */
#ifndef LINUX_SHIM_AVM_LIBRARY_H
#define LINUX_SHIM_AVM_LIBRARY_H

#include "kernel/heap.h"
#include "kernel/kernel.h"
#include "linux-shim/common/linux/errno.h"
#include "profilers/avm/sampler.h"
#include "runtime/print.h"
#include "runtime/string.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define ALIGN(value, to) (((value) + (to)-1) / (to) * (to))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define unlikely(condition) (condition)

enum { NR_CPUS = 2, PAGE_SHIFT = 12, KSYM_NAME_LEN = 128 };
enum { THREAD_SIZE = TASK_STACK_BYTES, TASK_COMM_LEN = TASK_NAME_BYTES };
#define num_possible_cpus() sampled_cpus()

#define kmalloc(size, flags) heap_allocate(size)
#define kfree heap_free
#define atomic_set(variable, value) (*(variable) = (value))

/* Only whole lines are logged. The rest is a progress meter, which would land inside the CSV. */
PRINTF_LIKE(1, 2) void pr_info(const char *format, ...);
#define pr_err pr_info
#define pr_cont pr_info

const char *strstr(const char *text, const char *part);
size_t strlcpy(char *to, const char *from, size_t size);
#define strcpy(to, from) strlcpy(to, from, SIZE_MAX)

/* The format is text, and then one %u. */
int sscanf(const char *text, const char *format, uint32_t *number);

void sprint_symbol(char *text, uintptr_t address);
#define prom_getenv(name) machine_command_line()

/* A task is its own pid. None has mappings of its own, since user code is part of the image. */

typedef int32_t pid_t;

struct pid;
struct task_struct {
    char comm[TASK_COMM_LEN];
};

struct pid *find_get_pid(pid_t number);
#define get_pid_task(pid, type) ((struct task_struct *)(pid))
#define put_task_struct(task)
#define put_pid(pid)

struct vm_area_struct {
    uintptr_t vm_start, vm_end;
    struct file *vm_file;
    struct vm_area_struct *vm_next;
};

struct mm_struct {
    struct vm_area_struct *mmap;
};

#define get_task_mm(task) NULL
#define mmput(mm)
#define access_ok(type, address, size) true

#endif
