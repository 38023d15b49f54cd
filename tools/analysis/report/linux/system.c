#include "tools/analysis/report/linux/system.h"

#include "tools/analysis/report/linux/file_names.h"
#include "tools/analysis/report/linux/objects.h"

#include <stdlib.h>
#include <string.h>

enum { VM_EXEC = 4, MODULE_BYTES = 16 << 20 /* below a 32-bit kernel */ };

/* A process, from one execve to the next. */
struct program {
    const struct linux_process *shown;
    const char *name;
    struct path *root;
    struct process *process; /* NULL until it runs, and once it has ended */
    struct mappings mappings;
    struct code *generated; /* or NULL */
    const struct program *forked_from;
    struct program *older;
};

struct task {
    struct thread thread;
    struct task *older;
    struct context *contexts[]; /* by CPU; NULL until it has run there */
};

struct linux_system {
    struct collector *collector;
    struct tasks *tasks;
    struct objects objects;
    struct file_names file_names;
    struct code *kernel;
    struct code *firmware; /* or NULL */
    uint64_t kernel_start;
    struct program *running;
    struct program *latest_program;
    struct task *latest_task;
};

static uint32_t current_cpu(const struct linux_system *system)
{
    return pmusim_current_origin(system->collector->machine).cpu;
}

/* Processes and threads. */

static struct program *add_program(struct linux_system *system, struct linux_process *shown)
{
    struct profile *profile = &system->collector->profile;
    struct program *program = shown->note = must(calloc(1, sizeof *program));
    *program = (struct program){.shown = shown,
                                .name = profile_keep_text(profile, shown->name),
                                .root = profile->root,
                                .older = system->latest_program};
    if (shown->is_command) {
        char *heading = text_format("[%s]", program->name);
        program->root = profile_callee(profile, profile->root, profile_heading(profile, heading));
        free(heading);
    }
    return system->latest_program = program;
}

static void end_program(struct program *program)
{
    stacks_free_process(program->process);
    program->process = NULL;
    mappings_clear(&program->mappings);
}

static struct task *add_task(struct linux_system *system, struct linux_task *shown)
{
    size_t size = pmusim_cpu_count(system->collector->machine) * sizeof(struct context *);
    struct task *task = shown->note = must(calloc(1, sizeof *task + size));
    task->older = system->latest_task;
    return system->latest_task = task;
}

static void run_task(struct linux_system *system, uint32_t cpu, struct linux_task *shown)
{
    struct collector *collector = system->collector;
    struct program *program = system->running =
        shown->process->note != NULL ? shown->process->note : add_program(system, shown->process);
    struct task *task = shown->note != NULL ? shown->note : add_task(system, shown);
    if (program->process == NULL) {
        program->process = stacks_new_process(collector, program->root);
    }
    if (shown->process->is_command && task->contexts[cpu] == NULL) {
        struct context *context = task->contexts[cpu] =
            profile_add_context(&collector->profile, cpu);
        context->pid = shown->process->pid;
        context->tid = shown->tid;
        context->process = program->name;
        context->thread = profile_keep_text(&collector->profile, shown->name);
    }
    stacks_switch(collector, NULL, NULL);
    task->thread.process = program->process;
    stacks_switch(collector, &task->thread, task->contexts[cpu]);
}

void system_turn(struct linux_system *system, uint32_t cpu)
{
    run_task(system, cpu, tasks_running(system->tasks, cpu));
}

static void on_switch(void *context, uint32_t cpu, struct linux_task *from, struct linux_task *to)
{
    struct linux_system *system = context;
    (void)from;
    chart_recorder_note_trap(&system->collector->recorder, system->collector->running);
    run_task(system, cpu, to);
}

/* A new process returns from the same calls as its parent, up to the system call. */
static struct shadow_task copy_user_frames(const struct shadow_task *parent)
{
    uint32_t depth = parent->depth;
    while (depth != 0 && parent->frames[depth - 1].kind == SHADOW_CALL) {
        depth--;
    }
    struct shadow_task copy = {must(calloc(depth + 1, sizeof copy.frames[0])), depth, depth + 1,
                               parent->base};
    for (uint32_t i = 0; i < depth; i++) {
        copy.frames[i] = parent->frames[i];
    }
    return copy;
}

static void on_fork(void *context, struct linux_task *parent, struct linux_task *child)
{
    struct linux_system *system = context;
    if (child->process == parent->process || !child->process->is_command) {
        return;
    }
    const struct program *from = system->running;
    for (size_t i = 0; i < from->mappings.count; i++) {
        if (from->mappings.all[i].place.code == NULL) { /* the child may never touch its header */
            system_place_of(system, from->mappings.all[i].start);
        }
    }
    struct program *program = add_program(system, child->process);
    program->name = from->name;
    program->root = from->root;
    program->mappings = mappings_copy(&from->mappings);
    program->forked_from = from;
    add_task(system, child)->thread.saved.current =
        copy_user_frames(&stacks_current(system->collector)->current);
}

static void on_execute(void *context, struct linux_task *shown)
{
    struct linux_system *system = context;
    struct collector *collector = system->collector;
    chart_recorder_note_trap(&collector->recorder, collector->running);
    stacks_switch(collector, NULL, NULL);
    end_program(system->running);
    add_program(system, shown->process);
    add_task(system, shown);
    run_task(system, current_cpu(system), shown);
}

static void on_rename(void *context, struct linux_task *shown)
{
    struct collector *collector = ((struct linux_system *)context)->collector;
    const struct task *task = shown->note;
    for (uint32_t cpu = 0; task != NULL && cpu < pmusim_cpu_count(collector->machine); cpu++) {
        if (task->contexts[cpu] != NULL) {
            task->contexts[cpu]->thread = profile_keep_text(&collector->profile, shown->name);
        }
    }
}

static void on_end(void *context, struct linux_process *shown)
{
    (void)context;
    if (shown->note != NULL) {
        end_program(shown->note);
    }
}

/* Mappings. */

/* mmap_region(file, address, size, flags, offset in pages) makes those of mmap and of execve. */
static void on_mapping(void *context)
{
    struct linux_system *system = context;
    uint64_t file = tasks_argument(system->tasks, 0);
    uint64_t start = tasks_argument(system->tasks, 1);
    uint64_t size = tasks_argument(system->tasks, 2);
    char path[PATH_MAX];
    mappings_remove(&system->running->mappings, start, start + size);
    if (file == 0 || (tasks_argument(system->tasks, 3) & VM_EXEC) == 0 ||
        !system->running->shown->is_command || !file_names_read(&system->file_names, file, path)) {
        return;
    }
    uint64_t offset = tasks_argument(system->tasks, 4) * PMUSIM_PAGE_BYTES;
    struct code *code = objects_find_file(&system->objects, path);
    uint64_t bias = code->elf != NULL ? pmusim_object_offset_bias(code->elf, offset, size) : 0;
    code->header = code->elf != NULL ? pmusim_object_offset_bias(code->elf, 0, 1) : 0;
    mappings_add(
        &system->running->mappings,
        (struct mapping){start, start + size, {code, start - offset - bias}, start - offset});
}

/* _install_special_mapping(mm, address, size, flags) */
static void on_special_mapping(void *context)
{
    struct linux_system *system = context;
    uint64_t start = tasks_argument(system->tasks, 1);
    if (tasks_argument(system->tasks, 3) & VM_EXEC) {
        mappings_add(&system->running->mappings,
                     (struct mapping){
                         start, start + tasks_argument(system->tasks, 2), {NULL, start}, start});
    }
}

struct place system_place_of(struct linux_system *system, uint64_t pc)
{
    struct program *program = system->running;
    if (pc >= system->kernel_start) {
        return (struct place){system->kernel, 0};
    }
    struct mapping *mapping = mappings_at(&program->mappings, pc);
    if (mapping != NULL && mapping->place.code == NULL) {
        mapping->place.code = objects_find_vdso(&system->objects, mapping);
    }
    if (mapping != NULL && mapping->place.code != NULL) {
        if (mapping->place.code->checks_left != 0) {
            objects_check(&system->objects, mapping, pc);
        }
        return mapping->place;
    }
    struct pmusim *machine = system->collector->machine;
    if (pmusim_setup(machine)->firmware != NULL &&
        pmusim_read_physical(machine, pc, &(uint8_t){0}, 1)) {
        if (system->firmware == NULL) { /* it runs at its physical address */
            system->firmware = codes_add(&system->collector->codes, "[firmware]", NULL);
        }
        return (struct place){system->firmware, 0};
    }
    if (program->generated == NULL) {
        program->generated = objects_add_generated(&system->objects);
    }
    return (struct place){program->generated, 0};
}

/* perf's cpu-clock and task-clock sample from a timer. */

static void on_timer_start(void *context)
{
    struct linux_system *system = context;
    samples_start_timer(&system->collector->samples, current_cpu(system));
    collector_update_samplings(system->collector, current_cpu(system));
}

static void on_timer_stop(void *context)
{
    struct linux_system *system = context;
    samples_stop_timer(&system->collector->samples, current_cpu(system));
    collector_update_samplings(system->collector, current_cpu(system));
}

static void on_timer_sample(void *context)
{
    struct linux_system *system = context;
    struct collector *collector = system->collector;
    const struct shadow_frame *frame = shadow_stack_interruption(stacks_current(collector));
    if (frame != NULL && collector->context != NULL) {
        samples_interrupt(&collector->samples, current_cpu(system),
                          collector_running_site(collector, frame->return_pc), true);
        stacks_path(collector,
                    collector_running_site(collector, pmusim_pc(collector->machine))->function)
            ->is_in_handler = true;
    }
}

/* Attaching. */

static bool hook_all(struct linux_system *system, struct pmusim_error *error)
{
    static const struct {
        const char *function;
        pmusim_hook_function *call;
    } optional[] = {
        {"_install_special_mapping", on_special_mapping}, {"cpu_clock_event_add", on_timer_start},
        {"task_clock_event_add", on_timer_start},         {"cpu_clock_event_del", on_timer_stop},
        {"task_clock_event_del", on_timer_stop},          {"perf_swevent_hrtimer", on_timer_sample},
    };
    size_t count =
        system->collector->options.samples_by_timer ? 1 : sizeof optional / sizeof optional[0];
    for (size_t i = 0; i < count; i++) {
        tasks_hook(system->tasks, optional[i].function, optional[i].call, system);
    }
    return tasks_hook(system->tasks, "mmap_region", on_mapping, system) ||
           pmusim_fail(error,
                       "%s: lacks the function mmap_region, by which a profile follows programs "
                       "and libraries; build it without LTO",
                       pmusim_setup(system->collector->machine)->guest);
}

struct linux_system *system_attach(struct collector *collector, const struct linux_guest *guest,
                                   struct pmusim_error *error)
{
    struct linux_system *system = must(calloc(1, sizeof *system));
    system->collector = collector;
    system->tasks = guest->tasks;
    if (!hook_all(system, error)) {
        free(system);
        return NULL;
    }
    system->objects = (struct objects){.codes = &collector->codes, .guest = guest};
    system->file_names = (struct file_names){.machine = collector->machine, .tasks = guest->tasks};
    system->kernel = objects_add_kernel(&system->objects);
    system->kernel_start =
        tasks_pointer_size(guest->tasks) == sizeof(uint64_t)
            ? UINT64_C(1) << 63
            : (tasks_function(guest->tasks, "schedule") / MODULE_BYTES - 1) * MODULE_BYTES;
    tasks_listen(guest->tasks, &(struct task_listener){system, on_switch, on_fork, on_execute,
                                                       on_rename, on_end});
    system_turn(system, current_cpu(system));
    return system;
}

/* A child that has no map of its own runs its parent's code. */
void system_finish(struct linux_system *system)
{
    for (const struct program *program = system->latest_program; program != NULL;
         program = program->older) {
        const struct program *writer = program;
        while (program->generated != NULL && writer != NULL && writer->shown->is_command &&
               !objects_read_perf_map(&system->objects, program->generated, writer->shown->pid)) {
            writer = writer->forked_from;
        }
    }
}

void system_destroy(struct linux_system *system)
{
    if (system == NULL) {
        return;
    }
    for (struct program *program = NULL; (program = system->latest_program) != NULL;
         free(program)) {
        system->latest_program = program->older;
        end_program(program);
    }
    for (struct task *task = NULL; (task = system->latest_task) != NULL; free(task)) {
        system->latest_task = task->older;
        free(task->thread.saved.current.frames);
    }
    objects_free(&system->objects);
    free(system);
}
