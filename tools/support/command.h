/* A command is a table of options, from which come its parser, its help and its usage errors. */
#ifndef TOOLS_SUPPORT_COMMAND_H
#define TOOLS_SUPPORT_COMMAND_H

#include "pmusim/error.h"

/* Stores one argument in a command's settings. `value` is NULL for a flag, and otherwise lasts as
 * long as the process. The parser puts an option's name before the error. */
typedef bool argument_handler(void *settings, const char *value, struct pmusim_error *error);

struct command_option {
    const char *name;  /* NULL ends a table */
    const char *value; /* its name in the help, or NULL for a flag */
    const char *help;
    argument_handler *take;
    char letter; /* of its short form, if it has one */
};

struct command {
    const char *name;
    const char *synopsis; /* what follows the name */
    const char *summary;
    const char *details;                     /* the end of its help */
    const struct command_option *options[6]; /* tables, which may be shared; the rest are NULL */
    const char *required_operand; /* its name for "no guest given", or NULL if none is needed */
    argument_handler *take_operand;
    bool operands_end_options; /* they are another program's command line */

    /* Returns the exit status. argv[0] is the command's name. */
    int (*main)(int argc, char **argv);
};

/* Options may come before or after operands. Returns false, with the exit status, if there is
 * nothing more to do: it has printed the help or a usage error. */
bool command_parse(const struct command *command, int argc, char **argv, void *settings,
                   int *status);

#endif
