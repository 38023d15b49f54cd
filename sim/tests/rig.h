/* Runs a check on every machine, with each build of a guest that it takes. */
#ifndef SIM_TESTS_RIG_H
#define SIM_TESTS_RIG_H

#include "pmusim/debug.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef void machine_check(const struct pmusim_options *options);

/* `guest` is a pattern for its builds under guest-tests, without the suffix. */
void on_every_machine(const char *guest, machine_check *check);

struct pmusim *create(const struct pmusim_options *options, enum pmusim_engine engine);
uint64_t address_of(struct pmusim *machine, const char *symbol);

/* Compares the totals, the registers, the counters and the guest's variables. */
void assert_same_state(struct pmusim *machine, struct pmusim *other);

#endif
