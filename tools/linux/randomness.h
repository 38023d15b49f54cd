/* Chooses the random numbers that the guest's programs get from getrandom, /dev/urandom and
 * AT_RANDOM. The kernel's own change with the timing of all that has gone before, and with them the
 * seeds of hash tables, and so the counts. These depend only on which thread asks, and on how often
 * it has asked.
 *
 * The kernel still does all of its work. Only the key from which it starts is replaced. */
#ifndef TOOLS_LINUX_RANDOMNESS_H
#define TOOLS_LINUX_RANDOMNESS_H

#include "tools/linux/tasks.h"

struct randomness;

struct randomness *randomness_attach(struct pmusim *machine, struct tasks *tasks);

/* A twin is a machine that runs again what the first has run since it was expected. */
void randomness_expect_twin(struct randomness *randomness);
void randomness_repeat_in(struct randomness *randomness, struct pmusim *twin);

void randomness_destroy(struct randomness *randomness); /* or NULL */

#endif
