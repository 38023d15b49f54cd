/* What the libFuzzer targets share. */
#ifndef TOOLS_DEV_FUZZ_FUZZ_H
#define TOOLS_DEV_FUZZ_FUZZ_H

#include "pmusim/pmusim.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* The name of a machine, for any number. */
const char *machine_for(size_t number);

/* A descriptor of a file with these contents. */
int file_of(const void *bytes, size_t size);

/* The same for an ELF file that starts with these bytes as its code. */
int guest_of(const char *machine, const uint8_t *code, size_t size);

/* A machine with that guest and little memory. `options` has to name the machine. */
struct pmusim *machine_of(struct pmusim_options options, const uint8_t *code, size_t size);

/* Whether two have the same time, totals and registers. */
bool machines_agree(struct pmusim *first, struct pmusim *second);

#endif
