/* What an instruction set gives the generator of random guests. docs/internals/random.md describes
 * both.
 *
 * Each function emits machine code at the generator's `here`. A guest may do anything that is
 * repeatable, even crash or run for ever, but one that gets far tests more. */
#ifndef TOOLS_DEV_RANDOM_BACKEND_H
#define TOOLS_DEV_RANDOM_BACKEND_H

#include "tools/dev/random/generator.h"

enum { MAX_LOOP_DEPTH = 3, MAX_FUNCTIONS = 4 };

/* A few instructions that end by running into whatever follows them. */
struct snippet {
    uint32_t weight;
    bool privileged; /* it is then rare in user mode, where it has to be harmless */
    void (*emit)(struct generator *generator);
};

struct backend {
    /* A guest is one ELF segment. Its memory is compared at the end. */
    uint16_t elf_machine;
    bool is_64_bit;
    bool is_big_endian;
    uint32_t address;  /* of the segment, as the core sees it at reset */
    uint32_t physical; /* the same place, on the bus */
    uint32_t size;
    uint32_t entry;
    uint32_t code_limit; /* no snippet or construct begins past this address */
    uint64_t memory;     /* the machine's; the less, the faster */
    size_t state_size;   /* of the generator's `state` */

    /* Emits the tables, the handlers and the start-up code, which programs the counters and jumps
     * to the program. Leaves `here` where the functions and then the program are to go. */
    void (*set_up)(struct generator *generator);
    void (*begin_program)(struct generator *generator);
    void (*end_program)(struct generator *generator); /* exits with code 0 */

    const struct snippet *snippets;
    size_t snippet_count;
    void (*after_snippet)(struct generator *generator, uint32_t start); /* may be NULL */

    /* A construct's `end` is given what its `begin` returned. The generator's `loop_depth` is the
     * same in both. Functions hold no loops, and call only functions that were made earlier. */
    uint32_t (*begin_loop)(struct generator *generator, uint32_t turns);
    void (*end_loop)(struct generator *generator, uint32_t mark);
    uint32_t (*begin_if)(struct generator *generator); /* on any condition */
    void (*end_if)(struct generator *generator, uint32_t mark);
    uint32_t (*begin_function)(struct generator *generator);
    void (*end_function)(struct generator *generator, uint32_t mark);
    void (*call)(struct generator *generator, uint32_t address);

    /* Never nested, and never in a function. */
    void (*enter_user_mode)(struct generator *generator);
    void (*leave_user_mode)(struct generator *generator);

    /* The command that runs the file named after it under QEMU; or NULL. With one, the back end has
     * to make the guests of a chain, at any multiple of `size` past `address`: see chain.h. */
    const char *qemu;       /* $machine in it is the machine's name */
    bool chains_by_copying; /* all are made for `address`, and each copies the next one there */
};

/* A machine that guests can be made for, with one back end. */
struct target {
    const char *machine;
    const struct backend *backend;
    const void *chip; /* the back end's own description of it */
    char name[32];    /* for -m: the machine's, with a suffix for a second back end */
    bool has_driver;  /* the back end knows how to program its PMU */
};

/* Returns NULL past the last row. */
const struct target *target_at(size_t index);
const struct target *target_with_driver_at(size_t index);
const struct target *target_named(const char *machine, struct pmusim_error *error);

#endif
