/* The modes in which a core on Unicorn decodes instructions, and their encodings. */
#ifndef TOOLS_DEV_FUZZ_MODES_H
#define TOOLS_DEV_FUZZ_MODES_H

#include "tools/dev/random/generator.h"

enum { LONGEST_ENCODING = 24 };

struct instruction_set {
    const char *machine;
    uint32_t code; /* the address at which a mode's start-up code ends up */
    uint32_t data;
    const char *operands; /* a regular expression for the registers that may hold anything */
    uint8_t stop[4];      /* code that ends a block */

    /* Puts in RAM what the start-up code needs. May be NULL. */
    void (*prepare)(struct pmusim *machine);
};

struct mode {
    const char *name;
    const struct instruction_set *set;
    const char *start_up;
    size_t start_up_size;

    /* The low 16 bits of `key` choose the opcode, and the rest is left to chance. */
    void (*encode)(struct prng *prng, uint32_t key, uint8_t bytes[LONGEST_ENCODING]);
};

const struct mode *mode_named(const char *name); /* or NULL */

#endif
