/* The first process of `pmusim exec`. It takes a command and its files from the host, runs it, and
 * hands back what it printed and wrote. */
#ifndef AGENT_AGENT_H
#define AGENT_AGENT_H

#include "agent/linux.h"
#include "agent/protocol.h"
#include "runtime/string.h"

#include <stdbool.h>

_Noreturn void agent_main(void);

/* link.c */

/* A request is written here, and the answer takes its place. */
extern struct agent_message *message;

void link_open(void);

/* Sends `size` of the message's bytes, and returns how many the answer has. */
size_t ask(enum agent_kind kind, uint32_t number, size_t size);

/* Returns the result of a call. If that is an error, it tells the host and ends the run. */
int64_t checked(int64_t result, const char *action, const char *object);

_Noreturn void end_run(uint32_t status);

/* files.c */

/* Makes the directory, link or file that the message announces. */
void receive_entry(void);

void send_directory(const char *name);

/* command.c */

/* Returns its exit status as a shell would, once every process has ended. */
uint32_t run_command(const char *program, char *const *arguments, char *const *variables);

#endif
