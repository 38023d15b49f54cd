/* What a back end makes a guest with: random choices, and an image to write into. */
#ifndef TOOLS_DEV_RANDOM_GENERATOR_H
#define TOOLS_DEV_RANDOM_GENERATOR_H

#include "pmusim/pmusim.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

struct prng {
    uint16_t state[3];
};

struct prng prng_from(uint64_t seed);
uint32_t prng_bits(struct prng *prng);
uint32_t prng_below(struct prng *prng, uint32_t bound);

struct generator {
    const struct target *target;
    struct prng prng;
    uint8_t *image; /* starts as zeros */
    void *state;    /* the back end's; starts as zeros */
    uint32_t here;
    uint32_t loop_depth;
    bool in_user_mode;
    bool in_function;
    bool remaps_freely; /* half of the guests change any mapping at any time, with no flush */
    bool is_chained;    /* see chain.h */
    bool ends_chain;
};

/* C leaves the order of a call's arguments open, so make one choice in a statement, or the same
 * seed will give another guest under another compiler. */
uint32_t random_bits(struct generator *generator);
uint32_t random_below(struct generator *generator, uint32_t bound);
uint32_t random_between(struct generator *generator, uint32_t least, uint32_t most);
bool one_in(struct generator *generator, uint32_t count);

#define RANDOM_ELEMENT(generator, array) ((array)[random_below(generator, LENGTH(array))])

/* An encoding, some of whose bits are left to chance. */
struct pattern {
    uint32_t fixed;
    uint32_t random;
};

uint32_t random_pattern(struct generator *generator, const struct pattern *patterns, size_t count);

#define RANDOM_PATTERN(generator, array) random_pattern(generator, array, LENGTH(array))

/* An operand, which is often small or at the edge of a range. */
uint32_t random_value(struct generator *generator);

/* The chip's number for one of its events, nearly always one that counts. */
uint32_t random_event(struct generator *generator);

/* How many events to let pass before an overflow. */
uint32_t random_period(struct generator *generator);

/* Write 1 to 8 bytes in the guest's byte order: at an address, or at `here`, which moves on. */
void put(struct generator *generator, uint32_t address, uint32_t size, uint64_t value);
void emit(struct generator *generator, uint32_t size, uint64_t value);

void put_random(struct generator *generator, uint32_t address, uint32_t size);

/* Copies finished code, for a guest that maps the copy in its place. Bits that are set at `copy`
 * beforehand come out inverted, so that it shows which of the two runs. */
void put_copy(struct generator *generator, uint32_t copy, uint32_t original, uint32_t size);

#endif
