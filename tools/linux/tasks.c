#include "tools/linux/tasks.h"

#include "common/map.h"
#include "guest-tests/agent/protocol.h"
#include "tools/linux/architectures.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { AGENT_PID = 1, MOST_TASK_BYTES = 8192, SEARCH_STEP = 256 };

/* These two follow one another in a task_struct. */
struct numbers {
    uint32_t tid;
    uint32_t pid;
};

struct task {
    struct linux_task shown;
    struct task *older;
    bool is_exiting;
};

struct process {
    struct linux_process shown;
    struct process *older;
    uint32_t task_count;
};

struct tasks {
    struct pmusim *machine;
    const struct linux_architecture *architecture;
    const char *kallsyms;
    size_t kallsyms_size;
    size_t registers[ARGUMENT_REGISTERS]; /* for pmusim_read_register */

    uint32_t numbers_offset; /* both are 0 until they have been found */
    uint32_t name_offset;

    struct map by_address;
    struct map by_pid; /* the latest process to have it */
    struct task *latest_task;
    struct process *latest_process;
    struct linux_task *running[PMUSIM_MAX_CPUS];

    size_t listener_count;
    struct task_listener listeners[MOST_TASK_LISTENERS];
};

#define TELL_EACH(tasks, callback, ...)                                                 \
    for (size_t i = 0; i < (tasks)->listener_count; i++) {                              \
        if ((tasks)->listeners[i].callback != NULL) {                                   \
            (tasks)->listeners[i].callback((tasks)->listeners[i].context, __VA_ARGS__); \
        }                                                                               \
    }

static struct linux_task **running_here(struct tasks *tasks)
{
    return &tasks->running[pmusim_current_origin(tasks->machine).cpu];
}

static struct linux_process *add_process(struct tasks *tasks, uint32_t pid)
{
    struct process *process = must(calloc(1, sizeof *process));
    process->shown.pid = pid;
    process->older = tasks->latest_process;
    tasks->latest_process = process;
    *(void **)must(map_place(&tasks->by_pid, pid, 0)) = process;
    return &process->shown;
}

static struct linux_task *add_task(struct tasks *tasks, uint64_t address,
                                   struct linux_process *process)
{
    struct task *task = must(calloc(1, sizeof *task));
    task->shown = (struct linux_task){.process = process, .address = address};
    task->older = tasks->latest_task;
    tasks->latest_task = task;
    ((struct process *)process)->task_count++;
    *(void **)must(map_place(&tasks->by_address, address, 0)) = task;
    return &task->shown;
}

static struct numbers read_numbers(const struct tasks *tasks, uint64_t address)
{
    struct numbers numbers = {0};
    pmusim_read_virtual(tasks->machine, address + tasks->numbers_offset, &numbers, sizeof numbers);
    return numbers;
}

/* A thread that calls execve takes its process's number, so that is read again too. */
static void read_name(const struct tasks *tasks, struct linux_task *task)
{
    task->tid = read_numbers(tasks, task->address).tid;
    pmusim_read_virtual(tasks->machine, task->address + tasks->name_offset, task->name,
                        sizeof task->name - 1);
    if (task->tid == task->process->pid || *task->process->name == '\0') {
        memcpy(task->process->name, task->name, sizeof task->name);
    }
}

/* A task that is new here was made during the boot. */
static struct linux_task *task_at(struct tasks *tasks, uint64_t address)
{
    struct linux_task *task = map_get(&tasks->by_address, address, 0);
    if (task == NULL) {
        uint32_t pid = read_numbers(tasks, address).pid;
        struct linux_process *process = map_get(&tasks->by_pid, pid, 0);
        task = add_task(tasks, address, process != NULL ? process : add_process(tasks, pid));
        read_name(tasks, task);
    }
    return task;
}

/* Finds both offsets if this is the agent's new thread. The last match counts, since the
 * scheduler's weight of 1024 comes earlier, and can look like a number. */
static void find_offsets(struct tasks *tasks, uint64_t address)
{
    uint8_t bytes[MOST_TASK_BYTES];
    size_t size = 0;
    while (size < sizeof bytes &&
           pmusim_read_virtual(tasks->machine, address + size, bytes + size, SEARCH_STEP)) {
        size += SEARCH_STEP;
    }
    const uint8_t *name = memmem(bytes, size, AGENT_NAME, sizeof AGENT_NAME);
    for (uint32_t offset = 0; name != NULL && bytes + offset < name; offset += sizeof(uint32_t)) {
        struct numbers found;
        memcpy(&found, bytes + offset, sizeof found);
        if (found.pid == AGENT_PID && found.tid - AGENT_LEAST_THREAD < AGENT_LEAST_THREAD) {
            tasks->numbers_offset = offset;
            tasks->name_offset = (uint32_t)(name - bytes);
        }
    }
}

static void on_switch(void *context)
{
    struct tasks *tasks = context;
    if (tasks->name_offset == 0) {
        return;
    }
    uint32_t cpu = pmusim_current_origin(tasks->machine).cpu;
    struct linux_task *from = tasks->running[cpu];
    struct linux_task *to =
        task_at(tasks, tasks_argument(tasks, tasks->architecture->next_task_argument));
    TELL_EACH(tasks, switched, cpu, from, to)
    tasks->running[cpu] = to;
    if (((struct task *)from)->is_exiting && --((struct process *)from->process)->task_count == 0) {
        TELL_EACH(tasks, exited, from->process)
    }
    ((struct task *)from)->is_exiting = false;
}

static void on_last_switch(void *tasks)
{
    ((struct task *)*running_here(tasks))->is_exiting = true;
}

static void on_fork(void *context)
{
    struct tasks *tasks = context;
    uint64_t address = tasks_argument(tasks, 0);
    if (tasks->name_offset == 0) {
        find_offsets(tasks, address);
        return;
    }
    struct linux_task *parent = *running_here(tasks);
    struct numbers numbers = read_numbers(tasks, address);
    struct linux_process *process = parent->process;
    if (numbers.tid == numbers.pid) {
        process = add_process(tasks, numbers.pid);
        process->parent = parent->process;
        process->is_command = parent->process->is_command;
    }
    struct linux_task *child = add_task(tasks, address, process);
    read_name(tasks, child);
    TELL_EACH(tasks, forked, parent, child)
}

static void on_new_name(void *context)
{
    struct tasks *tasks = context;
    if (tasks->name_offset == 0) {
        return;
    }
    struct linux_task *task = task_at(tasks, tasks_argument(tasks, 0));
    struct linux_process *process = task->process;
    read_name(tasks, task);
    if ((uint8_t)tasks_argument(tasks, 1) != 0) {
        process->is_command |= process->parent != NULL && process->parent->pid == AGENT_PID;
        TELL_EACH(tasks, executed, task)
    } else {
        TELL_EACH(tasks, renamed, task)
    }
}

static void find_registers(struct tasks *tasks)
{
    struct pmusim_register found;
    for (size_t i = 0; i < ARGUMENT_REGISTERS; i++) {
        const char *name = tasks->architecture->argument_registers[i];
        while (pmusim_read_register(tasks->machine, tasks->registers[i], &found) &&
               strcmp(found.name, name != NULL ? name : "sp") != 0) {
            tasks->registers[i]++;
        }
    }
}

static bool hook_all(struct tasks *tasks, struct pmusim_error *error)
{
    const struct {
        const char *function;
        pmusim_hook_function *call;
    } hooks[] = {
        {tasks->architecture->switch_function, on_switch},
        {"do_task_dead", on_last_switch},
        {"wake_up_new_task", on_fork},
        {"perf_event_comm", on_new_name},
    };
    for (size_t i = 0; i < sizeof hooks / sizeof hooks[0]; i++) {
        if (!tasks_hook(tasks, hooks[i].function, hooks[i].call, tasks)) {
            return pmusim_fail(error,
                               "%s: lacks the function %s, by which pmusim follows processes; "
                               "build it with CONFIG_PERF_EVENTS and without LTO",
                               pmusim_setup(tasks->machine)->guest, hooks[i].function);
        }
    }
    return true;
}

struct tasks *tasks_attach(struct pmusim *machine, const char *kallsyms, struct pmusim_error *error)
{
    struct tasks *tasks = must(calloc(1, sizeof *tasks));
    tasks->machine = machine;
    tasks->architecture = linux_architecture_for(pmusim_elf_machine(machine));
    tasks->kallsyms = kallsyms;
    tasks->kallsyms_size = strlen(kallsyms);
    pmusim_fail(error, "no agent runs on this architecture");
    if (tasks->architecture == NULL || !hook_all(tasks, error)) {
        free(tasks);
        return NULL;
    }
    find_registers(tasks);

    /* This stands for whatever runs until a CPU's first switch. */
    struct linux_task *first = add_task(tasks, 0, add_process(tasks, 0));
    strcpy(first->name, "swapper");
    strcpy(first->process->name, "swapper");
    for (size_t cpu = 0; cpu < PMUSIM_MAX_CPUS; cpu++) {
        tasks->running[cpu] = first;
    }
    return tasks;
}

void tasks_destroy(struct tasks *tasks)
{
    if (tasks == NULL) {
        return;
    }
    for (struct task *task = NULL; (task = tasks->latest_task) != NULL; free(task)) {
        tasks->latest_task = task->older;
    }
    for (struct process *process = NULL; (process = tasks->latest_process) != NULL; free(process)) {
        tasks->latest_process = process->older;
    }
    map_free(&tasks->by_address);
    map_free(&tasks->by_pid);
    free(tasks);
}

void tasks_listen(struct tasks *tasks, const struct task_listener *listener)
{
    if (tasks->listener_count < MOST_TASK_LISTENERS) {
        tasks->listeners[tasks->listener_count++] = *listener;
    }
}

struct linux_task *tasks_running(const struct tasks *tasks, uint32_t cpu)
{
    return tasks->running[cpu];
}

const char *tasks_kallsyms(const struct tasks *tasks, size_t *size)
{
    *size = tasks->kallsyms_size;
    return tasks->kallsyms;
}

/* A line is "ADDRESS TYPE NAME". */
uint64_t tasks_function(const struct tasks *tasks, const char *name)
{
    char *ending = text_format(" %s\n", name);
    const char *found = strstr(tasks->kallsyms, ending);
    free(ending);
    if (found == NULL) {
        return 0;
    }
    const char *before = memrchr(tasks->kallsyms, '\n', (size_t)(found - tasks->kallsyms));
    return strtoull(before != NULL ? before + 1 : tasks->kallsyms, NULL, 16);
}

bool tasks_hook(struct tasks *tasks, const char *function, pmusim_hook_function *call,
                void *context)
{
    uint64_t address = pmusim_code_address(tasks->machine, tasks_function(tasks, function));
    return address != 0 &&
           pmusim_hook(tasks->machine, address, call, context, &(struct pmusim_error){0});
}

uint64_t tasks_argument(const struct tasks *tasks, uint32_t index)
{
    struct pmusim_register found = {0};
    pmusim_read_register(tasks->machine, tasks->registers[index], &found);
    return tasks->architecture->argument_registers[index] != NULL
               ? found.value[0]
               : tasks_read_pointer(tasks, found.value[0]);
}

uint32_t tasks_pointer_size(const struct tasks *tasks)
{
    return tasks->architecture->pointer_size;
}

uint64_t tasks_read_pointer(const struct tasks *tasks, uint64_t address)
{
    uint64_t pointer = 0;
    return pmusim_read_virtual(tasks->machine, address, &pointer, tasks_pointer_size(tasks))
               ? pointer
               : 0;
}
