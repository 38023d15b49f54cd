/* pmusim exec */
#include "tools/cli/commands.h"
#include "tools/exec/input.h"
#include "tools/exec/launch.h"
#include "tools/files/server.h"
#include "tools/linux/firmware.h"
#include "tools/linux/initrd.h"
#include "tools/linux/kernel.h"
#include "tools/linux/kernel_id.h"
#include "tools/linux/messages.h"
#include "tools/linux/streams.h"
#include "tools/run/guest_run.h"
#include "tools/support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Random addresses shift counts, the watchdog holds a counter, and the tests of cryptography take
 * most of a billion instructions. */
#define KERNEL_ARGUMENTS "norandmaps nokaslr mitigations=off nowatchdog cryptomgr.notests quiet"

enum { KERNEL, INITRD, FIRMWARE, FILE_COUNT };

struct exec_options {
    struct run_options run;
    struct view_options view;
    const char *kernel;
    const char *modules;
    struct strings variables;
    struct strings command;
};

struct exec_source {
    struct guest_source source;
    const struct exec_options *options;
    struct server server;
    struct view view;
    struct launch launch;
    struct input input;
    struct kernel kernel;
    struct streams streams;
    struct linux_guest guest;
};

static void answer(void *context, struct pmusim_exchange *exchange)
{
    struct exec_source *self = context;
    struct request request = request_of(exchange);
    answer_with(exchange, AGENT_NOTHING, 0, 0);
    if (request.kind == AGENT_FILES) {
        size_t size = server_answer(&self->server, request.bytes, request.size,
                                    (char *)answer_bytes(exchange));
        answer_with(exchange, AGENT_FILES, server_delay(&self->server), size);
    } else if (request.kind == AGENT_NEXT) {
        launch_answer(&self->launch, exchange);
    } else if (request.kind == AGENT_INPUT || request.kind == AGENT_INPUT_PIPE ||
               request.kind == AGENT_INPUT_OFFSET) {
        input_answer(&self->input, exchange);
    }
}

static bool prepare_command(struct exec_source *self, struct pmusim_error *error)
{
    const struct exec_options *options = self->options;
    struct tree *tree = &self->server.tree;
    mode_t mask = umask(0);
    umask(mask);

    /* A program does other work for a terminal, and measuring is not to depend on having one. */
    bool measures = options->run.stats_path != NULL || options->run.profile_paths.count != 0;
    self->launch.flags = input_choose(&self->input, !measures) | (mask & RUN_UMASK);
    self->launch.arguments = &options->command;
    tree->now.tv_sec = AGENT_EPOCH;
    if (!view_make(&self->view, tree, &options->view, &options->command, error)) {
        return false;
    }
    server_start(&self->server, self->launch.flags & RUN_INPUT_FILE ? STDIN_FILENO : -1);
    return launch_prepare(&self->launch, tree, &self->view, &options->view, &options->variables,
                          error);
}

static void show_modules(struct exec_source *self)
{
    const struct kernel *kernel = &self->kernel;
    if (kernel->modules != NULL && kernel->release != NULL) {
        char *path = text_format("/lib/modules/%s", kernel->release);
        if (tree_add_host_path(&self->server.tree, path, kernel->modules) == 0) {
            self->launch.flags |= RUN_MODULES;
        }
        free(path);
    }
}

/* A cross compiler's libraries appear where multiarch would have put them, unless it has. */
static void show_cross_libraries(struct tree *tree, const struct linux_architecture *architecture)
{
    if (architecture->triplet == NULL || tree_find(tree, architecture->interpreter) != NULL) {
        return;
    }
    char *interpreter = text_format("/usr/%s%s", architecture->triplet, architecture->interpreter);
    char *libraries = text_format("/usr/%s/lib", architecture->triplet);
    char *place = text_format("/usr/lib/%s", architecture->triplet);
    if (tree_find(tree, interpreter) != NULL &&
        tree_add_host_path(tree, architecture->interpreter, interpreter) == 0) {
        struct node *directory = tree_find(tree, place);
        if (directory != NULL) {
            directory->fallback = tree_anchor(tree, libraries);
        } else {
            tree_add_host_path(tree, place, libraries);
        }
    }
    free(place);
    free(libraries);
    free(interpreter);
}

static bool open_host_file(struct pmusim_file *file, struct pmusim_error *error)
{
    file->descriptor = open(file->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return file->descriptor >= 0 ||
           pmusim_fail(error, "%s: cannot open: %s", file->name, strerror(errno));
}

static bool create_machine(struct exec_source *self, struct pmusim_options options,
                           const struct linux_architecture *architecture,
                           struct pmusim_error *error)
{
    if (architecture->needs_firmware && options.firmware == NULL &&
        (options.firmware = firmware_find(error)) == NULL) {
        return false;
    }
    struct pmusim_file files[FILE_COUNT] = {
        {self->kernel.path, -1}, {"agent.cpio", -1}, {options.firmware, -1}};
    if (!open_host_file(&files[KERNEL], error)) {
        return false;
    }
    files[INITRD].descriptor = initrd_open(architecture, self->kernel.fuse_module, error);
    char *append = text_format(KERNEL_ARGUMENTS " %s %s", architecture->kernel_arguments,
                               options.append != NULL ? options.append : "");
    options.guest = files[KERNEL].name;
    options.machine = options.machine != NULL ? options.machine : architecture->machine;
    options.append = append;
    options.modules = &files[INITRD].name;
    options.module_count = 1;
    options.files = files;
    options.file_count = options.firmware != NULL ? FILE_COUNT : FIRMWARE;
    options.console = kernel_log_console(&self->streams.log);
    options.link = (struct pmusim_link){self, answer};
    if (files[INITRD].descriptor >= 0 &&
        (options.firmware == NULL || open_host_file(&files[FIRMWARE], error))) {
        self->source.machine = pmusim_create(&options, error);
    }
    for (size_t i = 0; i < FILE_COUNT; i++) {
        close(files[i].descriptor);
    }
    free(append);
    return self->source.machine != NULL;
}

static int open_file(void *tree, const char *path)
{
    return tree_open(tree, path);
}

/* A program has mapped a buffer for samples. */
static void on_sample_buffer(void *context)
{
    const struct exec_source *self = context;
    struct pmusim *machine = self->source.machine;
    const struct linux_task *task =
        tasks_running(self->guest.tasks, pmusim_current_origin(machine).cpu);
    if (!self->options->view.discards && strcmp(task->process->name, "perf") == 0) {
        kernel_add_to_perf_cache(machine, self->guest.tasks);
    }
}

static bool create(struct guest_source *source, const struct pmusim_options *machine_options,
                   struct pmusim_error *error)
{
    struct exec_source *self = (struct exec_source *)source;
    const struct exec_options *options = self->options;
    signal(SIGXFSZ, SIG_IGN);
    if (!prepare_command(self, error)) {
        return false;
    }
    const struct linux_architecture *architecture =
        linux_architecture_for(self->launch.elf_machine);
    if (architecture == NULL) {
        return pmusim_fail(error, "%s: is not a program of x86, Arm or RISC-V, and no shell is",
                           self->launch.program);
    }
    if (!kernel_find(&self->kernel, architecture, options->kernel, options->modules, error) ||
        !create_machine(self, *machine_options, architecture, error)) {
        return false;
    }
    show_modules(self);
    if (options->view.root == NULL) {
        show_cross_libraries(&self->server.tree, architecture);
    }
    self->guest = (struct linux_guest){.open_file = open_file, .context = &self->server.tree};
    bool is_booted = linux_guest_boot(&self->guest, source->machine, &self->streams.log, error);
    streams_show_log(&self->streams);
    if (!is_booted || self->guest.tasks == NULL) {
        return is_booted && pmusim_fail(error, "%s: has not shown its symbols", self->kernel.path);
    }
    source->linux_guest = &self->guest;
    tasks_hook(self->guest.tasks, "perf_mmap", on_sample_buffer, self);
    input_attach(&self->input, source->machine, self->guest.tasks);
    return streams_attach(&self->streams, source->machine, error);
}

static void finish(struct guest_source *source, struct console *console,
                   struct pmusim_result *result, struct verdict *verdict)
{
    (void)console;
    struct exec_source *self = (struct exec_source *)source;
    streams_finish(&self->streams, result);
    verdict->output_failed |= self->streams.has_failed;
    if (!self->options->view.discards) {
        tree_report_scratch(&self->server.tree);
    }
}

/* The guest does not see this run's outputs, so a command that names one has made a mistake. */
static bool reads(const struct guest_source *source, const char *path)
{
    const struct exec_source *self = (const struct exec_source *)source;
    const struct strings *command = &self->options->command;
    bool is_found = false;
    for (size_t i = 0; i < command->count && !is_found; i++) {
        is_found = is_same_path(path, command->items[i]);
        char *text = must(strdup(command->items[i]));
        for (char *rest = text; rest != NULL && !is_found;) {
            is_found = is_same_path(path, strsep(&rest, " \t\n=<>;&|()'\""));
        }
        free(text);
    }
    struct stat status;
    return is_found && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           !path_after(path, "/dev");
}

static void destroy(struct guest_source *source)
{
    struct exec_source *self = (struct exec_source *)source;
    pmusim_destroy(source->machine);
    linux_guest_free(&self->guest);
    kernel_free(&self->kernel);
    launch_free(&self->launch);
    view_free(&self->view);
    server_free(&self->server);
}

static bool take_word(void *settings, const char *value, struct pmusim_error *error)
{
    struct strings *command = &((struct exec_options *)settings)->command;
    strings_add_copy(command, value);
    const char *number = path_after(value, "/dev/fd");
    return number == NULL || *number == '\0' || strtol(number + 1, NULL, 10) <= STDERR_FILENO ||
           access(value, F_OK) != 0 ||
           pmusim_fail(error, "%s: only the standard streams reach the guest; use a file", value);
}

static bool take_kernel(void *settings, const char *value, struct pmusim_error *error)
{
    ((struct exec_options *)settings)->kernel = value;
    return *value != '\0' || pmusim_fail(error, "the file name is empty");
}

static bool take_modules(void *settings, const char *value, struct pmusim_error *error)
{
    ((struct exec_options *)settings)->modules = value;
    return *value != '\0' || pmusim_fail(error, "the path is empty");
}

static bool take_root(void *settings, const char *value, struct pmusim_error *error)
{
    ((struct exec_options *)settings)->view.root = value;
    return *value != '\0' || pmusim_fail(error, "the path is empty");
}

static bool add_path(struct strings *paths, const char *value, struct pmusim_error *error)
{
    strings_add_copy(paths, value);
    return *value != '\0' || pmusim_fail(error, "the path is empty");
}

static bool take_copy(void *settings, const char *value, struct pmusim_error *error)
{
    return add_path(&((struct exec_options *)settings)->view.copies, value, error);
}

static bool take_write(void *settings, const char *value, struct pmusim_error *error)
{
    return add_path(&((struct exec_options *)settings)->view.writes, value, error);
}

static bool take_hide(void *settings, const char *value, struct pmusim_error *error)
{
    return add_path(&((struct exec_options *)settings)->view.hidden, value, error);
}

static bool take_variable(void *settings, const char *value, struct pmusim_error *error)
{
    strings_add_copy(&((struct exec_options *)settings)->variables, value);
    return (*value != '=' && strchr(value, '=') != NULL) ||
           pmusim_fail(error, "'%s' is not NAME=VALUE", value);
}

static bool take_directory(void *settings, const char *value, struct pmusim_error *error)
{
    ((struct exec_options *)settings)->view.directory = value;
    return (*value == '/' && strstr(value, "/.") == NULL) ||
           pmusim_fail(error, "'%s' is not a path from / without dots, such as /work", value);
}

static bool take_discard(void *settings, const char *value, struct pmusim_error *error)
{
    (void)value, (void)error;
    ((struct exec_options *)settings)->view.discards = true;
    return true;
}

static void hide_outputs(struct exec_options *options)
{
    for (size_t i = 0; i < run_output_count(&options->run); i++) {
        const char *path = run_output_at(&options->run, i).path;
        if (path != NULL && strcmp(path, "-") != 0 && path_after(path, "/dev") == NULL) {
            strings_add_copy(&options->view.hidden, path);
        }
    }
}

static int exec_main(int argc, char **argv)
{
    struct exec_options options = {.run = run_options_default()};
    int status = 0;
    if (command_parse(&exec_command, argc, argv, &options, &status)) {
        hide_outputs(&options);
        struct exec_source source = {
            .source = {.create = create, .finish = finish, .reads = reads, .destroy = destroy},
            .options = &options};
        status = run_guest(&options.run, &source.source);
    }
    run_options_free(&options.run);
    strings_free(&options.view.copies);
    strings_free(&options.view.writes);
    strings_free(&options.view.hidden);
    strings_free(&options.variables);
    strings_free(&options.command);
    return status;
}

static const struct command_option exec_option_table[] = {
    {"write", "PATH", "let changes here reach the host too; may be repeated", take_write, 0},
    {"discard", NULL, "let no change reach the host", take_discard, 0},
    {"root", "DIRECTORY", "show this tree in place of the host's", take_root, 0},
    {"copy", "PATH", "show this host path in that tree too; may be repeated", take_copy, 0},
    {"hide", "PATH", "keep this path from the command; may be repeated", take_hide, 0},
    {"directory", "PATH", "the working directory's path in the guest (default: as here)",
     take_directory, 0},
    {"env", "NAME=VALUE", "set a variable for the command; may be repeated", take_variable, 0},
    {"kernel", "KERNEL", "a kernel's file, build directory or release (default: apt's)",
     take_kernel, 0},
    {"modules", "DIRECTORY", "where that kernel's modules are (default: near it)", take_modules, 0},
    {0},
};

const struct command exec_command = {
    .name = "exec",
    .synopsis = "[OPTIONS] -- COMMAND [ARGUMENT...]",
    .summary = "Run a Linux program, such as perf, under a kernel that has counters",
    .details = "The command sees the host's files. Its changes reach the host only under the\n"
               "working directory.\n"
               "\n"
               "  pmusim exec -- perf stat ./a.out\n"
               "\n"
               "The exit status is the command's, or one from 123 to 126 as for 'pmusim run'.\n",
    .options = {exec_option_table, machine_option_table, skid_option_table, execution_option_table,
                observer_option_table},
    .required_operand = "command",
    .take_operand = take_word,
    .operands_end_options = true,
    .main = exec_main,
};
