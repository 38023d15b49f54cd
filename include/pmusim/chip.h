/* A machine's PMU by itself, for testing a driver on the host: the test makes up the events. */
#ifndef PMUSIM_CHIP_H
#define PMUSIM_CHIP_H

#include "pmusim/bus.h"
#include "pmusim/debug.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PMUSIM_CHIP_MEMORY_BYTES = 1 << 16 };

struct pmusim_chip;

/* The log may be {0}. It is given each distinct warning once. */
struct pmusim_chip *pmusim_chip_create(const char *machine, struct pmusim_log log,
                                       struct pmusim_error *error);
void pmusim_chip_destroy(struct pmusim_chip *chip); /* or NULL */

/* Lists the registers that can be read, with their addresses. False past the last. */
bool pmusim_chip_register(struct pmusim_chip *chip, size_t index,
                          struct pmusim_pmu_register *found);

/* False if there is no such register, or if it refuses the value. */
bool pmusim_chip_read(struct pmusim_chip *chip, uint64_t address, uint64_t *value);
bool pmusim_chip_write(struct pmusim_chip *chip, uint64_t address, uint64_t value);

/* As pmusim_read_counter and pmusim_read_chain. The chain has only the PMU's links. */
bool pmusim_chip_counter(const struct pmusim_chip *chip, size_t index,
                         struct pmusim_counter *found);
bool pmusim_chip_chain(struct pmusim_chip *chip, size_t counter, struct pmusim_chain *chain);

/* So many cycles pass, and in each of them each of `events` happens once. Every overflow on the way
 * takes its effect. */
void pmusim_chip_count(struct pmusim_chip *chip, pmusim_event_set events, enum pmusim_level level,
                       uint64_t times);

/* The same, and each of `subevents` happens once in a cycle too, as does its parent. */
void pmusim_chip_count_subevents(struct pmusim_chip *chip, pmusim_event_set events,
                                 const struct pmusim_subevents *subevents, enum pmusim_level level,
                                 uint64_t times);

/* Gives a taken branch to the recorders, such as LBR and BTS. It counts as no event. */
void pmusim_chip_branch(struct pmusim_chip *chip, const struct pmusim_branch *branch);

/* How many interrupts it has requested. */
uint64_t pmusim_chip_requests(const struct pmusim_chip *chip);

/* As pmusim_pmu_line. */
bool pmusim_chip_line(const struct pmusim_chip *chip);

/* What a Debug Store reads and writes, from address 0. */
uint8_t *pmusim_chip_memory(struct pmusim_chip *chip);

#ifdef __cplusplus
}
#endif

#endif
