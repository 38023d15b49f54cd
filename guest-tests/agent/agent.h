/* The first process of `pmusim exec`. It mounts the host's files as its root, and runs a command
 * there. One thread relays the file system's requests to the host, and so must never use that file
 * system itself. The other does all the rest. */
#ifndef AGENT_AGENT_H
#define AGENT_AGENT_H

#include "agent/linux.h"
#include "agent/protocol.h"
#include "runtime/string.h"

#include <stdbool.h>

_Noreturn void agent_main(void);

/* link.c */

/* A request is written here, and the answer takes its place. Each thread has its own. */
extern struct agent_message *message;
extern struct agent_message *relay_message;

void link_open(void);
void link_close(void);

/* Sends `size` of the message's bytes, and returns how many the answer has. */
size_t exchange(struct agent_message *buffer, enum agent_kind kind, uint32_t number, size_t size);

static inline size_t ask(enum agent_kind kind, uint32_t number, size_t size)
{
    return exchange(message, kind, number, size);
}

/* Returns the result of a call. If that is an error, it tells the host and ends the run. */
intptr_t checked(intptr_t result, const char *action, const char *object);

_Noreturn void end_run(uint32_t status);

/* system.c */

/* Does all that is the same for every command, which the host then keeps in its cache. */
void prepare_system(void);

/* Writes a file of /proc, if the kernel has it. */
void set(const char *path, const char *value);

/* Sleeps until the time since the boot is a multiple of this power of two. */
void wait_for_round_time(int64_t seconds);

void block_signals(uint64_t set);

/* Has the calling thread run whenever it can, before any of the command's. */
void take_priority(int32_t priority);

/* files.c */

void prepare_files(void);

/* Makes the host's tree the root, and enters a directory of it. */
void enter_files(char *directory);

/* command.c */

/* Returns its exit status as a shell would, once every process has ended. */
uint32_t run_command(const char *program, char *const *arguments, char *const *variables,
                     uint32_t flags);

#endif
