/* The commands of the pmusim program. Each is a file, command_NAME.c, and a row in main.c. */
#ifndef TOOLS_CLI_COMMANDS_H
#define TOOLS_CLI_COMMANDS_H

#include "tools/support/command.h"

extern const struct command exec_command;
extern const struct command diff_command;
extern const struct command list_command;
extern const struct command replay_command;
extern const struct command report_command;
extern const struct command run_command;
extern const struct command sweep_command;
extern const struct command test_command;
extern const struct command trace_command;

#endif
