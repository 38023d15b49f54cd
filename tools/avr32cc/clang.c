/* clang knows no AVR32, so it is told to compile for 32-bit SPARC. That has the same byte order and
 * sizes, and leaves structures and va_arg to the back end. */
#include "tools/avr32cc/clang.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void add_words(struct list *arguments, const char *words)
{
    for (char *rest = format_text("%s", words); rest != NULL;) {
        list_add(arguments, strsep(&rest, " "));
    }
}

static struct list command_for(enum clang_task task, const struct list *options, const char *path)
{
    struct list command = {0};
    list_add(&command, format_text("%s", AVR32CC_CLANG));
    add_words(&command, AVR32CC_TARGET_FLAGS " -nostdlibinc -Qunused-arguments");
    for (size_t i = 0; i < options->count; i++) {
        list_add(&command, options->items[i]);
    }

    /* The IR is text, since to write bitcode clang would parse assembly at file scope as SPARC's.
     * The closed form of a loop's result can need integers of 65 bits. */
    add_words(&command, task == CLANG_PREPROCESS
                            ? "-E"
                            : "-S -emit-llvm -gline-tables-only -fdebug-compilation-dir=/ "
                              "-fno-vectorize -fno-slp-vectorize -mllvm -replexitval=never");
    add_words(&command, "-o -");
    list_add(&command, format_text("%s", path));
    list_add(&command, NULL);
    return command;
}

struct text run_clang(enum clang_task task, const struct list *options, const char *path)
{
    char **command = (char **)command_for(task, options, path).items;
    int ends[2];
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int error = pipe2(ends, O_CLOEXEC) != 0 ? errno : posix_spawn_file_actions_init(&actions);
    error = error != 0 ? error : posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    error = error != 0 ? error : posix_spawn(&child, command[0], &actions, NULL, command, environ);
    if (error != 0) {
        fatal("cannot run %s: %s", command[0], strerror(error));
    }
    close(ends[1]);
    struct text output = read_all(ends[0], "clang's output");
    int status = 0;
    if (waitpid(child, &status, 0) < 0 || !WIFEXITED(status)) {
        fatal("%s did not finish on %s", command[0], path);
    }
    if (WEXITSTATUS(status) != 0) {
        finish(EXIT_FAILURE);
    }
    return output;
}
