/* The options that say how to run a guest. */
#ifndef TOOLS_CLI_RUN_OPTIONS_H
#define TOOLS_CLI_RUN_OPTIONS_H

#include "pmusim/pmusim.h"
#include "tools/cli/command.h"

struct run_options {
    struct pmusim_options machine; /* all but the console and the log */
    char **modules;                /* owned; `machine.modules` is a view of them */
    const char *stats_path;        /* or NULL */
    uint64_t limit;
    bool verify;
    bool lint;
    bool strict;
};

/* For a command whose settings are, or begin with, a struct run_options. */
extern const struct command_option run_option_table[];

struct run_options run_options_default(void);
void run_options_free(struct run_options *options);

#endif
