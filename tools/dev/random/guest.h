/* A random guest, and the options to run it with. Both follow from the target, seed and length. */
#ifndef TOOLS_DEV_RANDOM_GUEST_H
#define TOOLS_DEV_RANDOM_GUEST_H

#include "tools/dev/random/backend.h"

enum {
    DEFAULT_GUEST_LENGTH = 16,

    /* Seeds in a row that have the same `setting`, so that machines can be used again. */
    SEEDS_PER_SETTING = 32,
};

struct setting {
    uint32_t skid_min;
    uint32_t skid_max;
    uint64_t seed;
    bool detailed_timing;
};

struct guest {
    const struct target *target;
    struct setting setting;
    uint64_t limit;
    uint64_t pause;     /* the plain fast run stops at this limit first, and goes on */
    bool has_third_run; /* see trial.h */
    uint8_t *image;     /* of the back end's `size` */
};

/* `length` is the number of snippets and constructs, as far as they fit. */
bool guest_generate(struct guest *guest, const struct target *target, uint64_t seed,
                    uint32_t length, struct pmusim_error *error);

/* Only the image, for the generator's target. The caller has set that, `image` and the flags. */
bool guest_emit(struct generator *generator, uint64_t seed, uint32_t length,
                struct pmusim_error *error);

void guest_free(struct guest *guest);

/* Writes it as an ELF file. */
bool guest_write(const struct guest *guest, int descriptor, struct pmusim_error *error);

#endif
