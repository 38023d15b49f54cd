/* pmusim exec */
#include "tools/cli/commands.h"
#include "tools/exec/download.h"
#include "tools/exec/input.h"
#include "tools/exec/upload.h"
#include "tools/linux/kernel.h"
#include "tools/linux/streams.h"
#include "tools/run/guest_run.h"
#include "tools/support/message.h"
#include "tools/support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Random addresses shift counts, page-table isolation turns BTS off, and the watchdog holds a
 * counter. */
#define KERNEL_ARGUMENTS "norandmaps nokaslr pti=off mitigations=off nowatchdog quiet"

enum { KERNEL, INITRD, FILE_COUNT };

struct exec_options {
    struct run_options run;
    const char *kernel;
    const char *directory;
    bool discards;
    struct strings copies;
    struct strings variables;
    struct strings command;
};

struct exec_source {
    struct guest_source source;
    const struct exec_options *options;
    struct file_tree files;
    struct dependencies dependencies;
    struct upload upload;
    struct input input;
    struct download download;
    struct streams streams;
    bool has_failed; /* the upload failed, and the error has been printed */
};

static void answer(void *context, struct pmusim_exchange *exchange)
{
    struct exec_source *self = context;
    struct request request = request_of(exchange);
    struct pmusim_error error;
    answer_with(exchange, AGENT_NOTHING, 0, 0);
    if (request.kind == AGENT_INPUT) {
        input_answer(&self->input, self->source.machine, exchange);
    } else if (request.kind != AGENT_NEXT) {
        if (!self->options->discards) {
            download_take(&self->download, request);
        }
    } else if (!upload_answer(&self->upload, exchange, &error)) {
        refuse(&error);
        self->has_failed = true;
        pmusim_request_stop(self->source.machine);
    }
}

static int open_kernel(const char *path, struct pmusim_error *error)
{
    if (path == NULL) {
        return open_default_kernel(error);
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        pmusim_fail(error, "%s: cannot open: %s", path, strerror(errno));
    }
    return descriptor;
}

static bool create_machine(struct exec_source *self, struct pmusim_options options,
                           struct pmusim_error *error)
{
    const char *kernel = self->options->kernel;
    struct pmusim_file files[FILE_COUNT] = {
        {kernel != NULL ? kernel : "vmlinuz", open_kernel(kernel, error)}, {"agent.cpio", -1}};
    if (files[KERNEL].descriptor < 0) {
        return false;
    }
    files[INITRD].descriptor = open_agent_initrd(error);
    char *append =
        text_format(KERNEL_ARGUMENTS " %s", options.append != NULL ? options.append : "");
    options.guest = files[KERNEL].name;
    options.append = append;
    options.modules = &files[INITRD].name;
    options.module_count = 1;
    options.files = files;
    options.file_count = FILE_COUNT;
    options.console = kernel_log_console(&self->streams.log);
    options.link = (struct pmusim_link){self, answer};
    if (files[INITRD].descriptor >= 0) {
        self->source.machine = pmusim_create(&options, error);
        close(files[INITRD].descriptor);
    }
    close(files[KERNEL].descriptor);
    free(append);
    return self->source.machine != NULL;
}

static void set_variable(struct strings *variables, const char *setting)
{
    for (size_t i = 0; i < variables->count; i++) {
        if (strncmp(variables->items[i], setting, strcspn(setting, "=") + 1) == 0) {
            free(variables->items[i]);
            variables->items[i] = must(strdup(setting));
            return;
        }
    }
    strings_add_copy(variables, setting);
}

static void list_outputs(const struct run_options *options, struct strings *outputs)
{
    for (size_t i = 0; i < run_output_count(options); i++) {
        if (run_output_at(options, i).path != NULL) {
            strings_add_copy(outputs, run_output_at(options, i).path);
        }
    }
}

static bool create(struct guest_source *source, const struct pmusim_options *machine_options,
                   struct pmusim_error *error)
{
    struct exec_source *self = (struct exec_source *)source;
    const struct exec_options *options = self->options;
    if (!create_machine(self, *machine_options, error)) {
        return false;
    }
    uint64_t memory = pmusim_setup(source->machine)->memory;
    if (!file_tree_open(&self->files, options->directory, memory / 4 * 3, error)) {
        return false;
    }
    list_outputs(&options->run, &self->files.outputs);
    if (!dependencies_find(&self->dependencies, &self->files, &options->command, &options->copies,
                           error)) {
        return false;
    }
    for (size_t i = 0; i < options->variables.count; i++) {
        set_variable(&self->dependencies.variables, options->variables.items[i]);
    }
    self->upload = (struct upload){
        .files = &self->files, .command = &options->command, .dependencies = &self->dependencies};
    self->download = (struct download){.files = &self->files, .largest_file = memory};
    bool is_booted = boot_to_agent(source->machine, &self->streams.log, error);
    streams_show_log(&self->streams);
    return is_booted && streams_attach(&self->streams, source->machine, error);
}

static void finish(struct guest_source *source, struct console *console,
                   struct pmusim_result *result, struct verdict *verdict)
{
    (void)console;
    struct exec_source *self = (struct exec_source *)source;
    streams_finish(&self->streams, result);
    verdict->output_failed |=
        self->streams.has_failed || self->has_failed || self->download.has_failed;
}

static bool reads(const struct guest_source *source, const char *path)
{
    const struct file_tree *files = &((const struct exec_source *)source)->files;
    bool is_found = false;
    for (size_t i = 0; i < files->count && !is_found; i++) {
        const struct file_entry *entry = files->entries[i];
        is_found = entry->kind == AGENT_FILE && is_same_path(path, entry->source);
    }
    return is_found;
}

static void destroy(struct guest_source *source)
{
    struct exec_source *self = (struct exec_source *)source;
    pmusim_destroy(source->machine);
    download_close(&self->download);
    upload_close(&self->upload);
    dependencies_free(&self->dependencies);
    file_tree_free(&self->files);
}

static bool take_word(void *settings, const char *value, struct pmusim_error *error)
{
    struct strings *command = &((struct exec_options *)settings)->command;
    strings_add_copy(command, value);
    const char *number = path_below(value, "/dev/fd");
    return number == NULL || strtol(number, NULL, 10) <= STDERR_FILENO ||
           access(value, F_OK) != 0 ||
           pmusim_fail(error, "%s: only the standard streams reach the guest; use a file", value);
}

static bool take_kernel(void *settings, const char *value, struct pmusim_error *error)
{
    ((struct exec_options *)settings)->kernel = value;
    return *value != '\0' || pmusim_fail(error, "the file name is empty");
}

static bool take_copy(void *settings, const char *value, struct pmusim_error *error)
{
    strings_add_copy(&((struct exec_options *)settings)->copies, value);
    return *value != '\0' || pmusim_fail(error, "the path is empty");
}

static bool take_variable(void *settings, const char *value, struct pmusim_error *error)
{
    strings_add_copy(&((struct exec_options *)settings)->variables, value);
    return (*value != '=' && strchr(value, '=') != NULL) ||
           pmusim_fail(error, "'%s' is not NAME=VALUE", value);
}

static bool take_directory(void *settings, const char *value, struct pmusim_error *error)
{
    ((struct exec_options *)settings)->directory = value;
    return (*value == '/' && strstr(value, "/.") == NULL) ||
           pmusim_fail(error, "'%s' is not a path from / without dots, such as /work", value);
}

static bool take_discard(void *settings, const char *value, struct pmusim_error *error)
{
    (void)value, (void)error;
    ((struct exec_options *)settings)->discards = true;
    return true;
}

static int exec_main(int argc, char **argv)
{
    struct exec_options options = {.run = run_options_default()};
    int status = 0;
    if (command_parse(&exec_command, argc, argv, &options, &status)) {
        struct exec_source source = {
            .source = {.create = create, .finish = finish, .reads = reads, .destroy = destroy},
            .options = &options};
        status = run_guest(&options.run, &source.source);
    }
    run_options_free(&options.run);
    strings_free(&options.copies);
    strings_free(&options.variables);
    strings_free(&options.command);
    return status;
}

static const struct command_option exec_option_table[] = {
    {"kernel", "FILE", "a bzImage or a vmlinux (default: Debian's)", take_kernel, 0},
    {"copy", "PATH", "bring this file or directory too; may be repeated", take_copy, 0},
    {"env", "NAME=VALUE", "set a variable for the command; may be repeated", take_variable, 0},
    {"directory", "PATH", "the working directory's path in the guest (default: as here)",
     take_directory, 0},
    {"discard", NULL, "bring no files back", take_discard, 0},
    {0},
};

const struct command exec_command = {
    .name = "exec",
    .synopsis = "[OPTIONS] -- COMMAND [ARGUMENT...]",
    .summary = "Run a Linux program, such as perf, under a kernel that has counters",
    .details = "The command comes with the files and programs that its arguments name, and their\n"
               "libraries. What it writes under the working directory comes back.\n"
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
