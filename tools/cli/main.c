/* The pmusim program: picks a command. */
#include "pmusim/pmusim.h"
#include "tools/cli/commands.h"
#include "tools/support/message.h"
#include "tools/support/output.h"
#include "tools/support/status.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct command *const commands[] = {
    &run_command,   &exec_command,   &replay_command, &trace_command, &test_command,
    &sweep_command, &report_command, &diff_command,   &list_command,  NULL};

static int print_help(void)
{
    printf("Usage: pmusim COMMAND [OPTIONS]\n"
           "\n"
           "A full-system simulator whose performance counters work.\n"
           "\n"
           "Commands:\n");
    for (size_t i = 0; commands[i] != NULL; i++) {
        printf("  %-10s%s\n", commands[i]->name, commands[i]->summary);
    }
    printf(
        "\n"
        "'pmusim COMMAND --help' gives a command's options, and 'pmusim --version' the version.\n");
    return 0;
}

/* argv[0] is the command's name. */
static int dispatch(int argc, char **argv)
{
    struct word_list names = {0};
    for (size_t i = 0; commands[i] != NULL; i++) {
        if (argc > 0 && strcmp(argv[0], commands[i]->name) == 0) {
            return commands[i]->main(argc, argv);
        }
        word_list_add(&names, "", commands[i]->name);
    }
    if (argc > 0) {
        say("unknown command '%s'; the commands are: %s (see pmusim --help)", argv[0], names.text);
    } else {
        say("no command given; the commands are: %s (see pmusim --help)", names.text);
    }
    return STATUS_BAD_INPUT;
}

static int answer(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    if (strcmp(word, "--version") == 0) {
        printf("pmusim %s\n", PMUSIM_VERSION);
        return 0;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        char help[] = "--help";
        return argc > 2 ? dispatch(2, (char *[]){argv[2], help, NULL}) : print_help();
    }
    return dispatch(argc - 1, argv + 1);
}

/* If a standard stream is closed, the next file to be opened would take its place. /dev/null is
 * opened there read-only, so that lost output is still an error. */
static void reserve_standard_streams(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY);
        }
    }
}

int main(int argc, char **argv)
{
    reserve_standard_streams();
    standard_output_open();
    int status = answer(argc, argv);
    int failure = standard_output_flush();
    if (failure != 0) {
        say("standard output: cannot write: %s", strerror(failure));
        return STATUS_BAD_INPUT;
    }
    return status;
}
