#include "tools/dev/random/backend.h"

#include <inttypes.h>
#include <stdlib.h>

struct prng prng_from(uint64_t seed)
{
    /* Neighbouring seeds would otherwise give related sequences. */
    uint64_t spread = (seed + 1) * 0x9e3779b97f4a7c15;
    spread ^= spread >> 29;
    return (struct prng){{(uint16_t)spread, (uint16_t)(spread >> 16), (uint16_t)(spread >> 32)}};
}

uint32_t prng_bits(struct prng *prng)
{
    return (uint32_t)jrand48(prng->state); /* POSIX fixes its sequence */
}

uint32_t prng_below(struct prng *prng, uint32_t bound)
{
    return (uint32_t)((uint64_t)prng_bits(prng) * bound >> 32);
}

uint32_t random_bits(struct generator *generator)
{
    return prng_bits(&generator->prng);
}

uint32_t random_below(struct generator *generator, uint32_t bound)
{
    return prng_below(&generator->prng, bound);
}

uint32_t random_between(struct generator *generator, uint32_t least, uint32_t most)
{
    return least + random_below(generator, most - least + 1);
}

bool one_in(struct generator *generator, uint32_t count)
{
    return random_below(generator, count) == 0;
}

uint32_t random_pattern(struct generator *generator, const struct pattern *patterns, size_t count)
{
    const struct pattern *pattern = &patterns[random_below(generator, (uint32_t)count)];
    return pattern->fixed | (random_bits(generator) & pattern->random);
}

uint32_t random_value(struct generator *generator)
{
    static const uint32_t edges[] = {0,      1,      0x7f,       0x80,       0xff,
                                     0x7fff, 0x8000, 0x7fffffff, 0x80000000, 0xffffffff};
    switch (random_below(generator, 4)) {
    case 0:
        return RANDOM_ELEMENT(generator, edges);
    case 1:
        return random_below(generator, 40);
    default:
        return random_bits(generator);
    }
}

uint32_t random_event(struct generator *generator)
{
    size_t machine = 0;
    struct pmusim_error error;
    struct pmusim_event_info event;
    pmusim_find_machine(generator->target->machine, &machine, &error);

    bool must_count = !one_in(generator, 16);
    uint32_t chosen = 0;
    uint32_t candidates = 0;
    for (size_t i = 0; pmusim_event_info(machine, i, &event); i++) {
        if ((!must_count || event.fidelity != PMUSIM_NOT_MODELLED) &&
            one_in(generator, ++candidates)) {
            chosen = event.code;
        }
    }
    return chosen;
}

uint32_t random_period(struct generator *generator)
{
    static const uint32_t longest[] = {4, 30, 100, 100, 300, 1000};
    return random_between(generator, 1, RANDOM_ELEMENT(generator, longest));
}

void put(struct generator *generator, uint32_t address, uint32_t size, uint64_t value)
{
    const struct backend *backend = generator->target->backend;
    uint32_t offset = address - backend->address;
    if (offset >= backend->size || size > backend->size - offset) {
        fprintf(stderr, "the back end wrote to 0x%" PRIx32 ", outside its image\n", address);
        abort();
    }
    for (uint32_t i = 0; i < size; i++) {
        uint32_t place = backend->is_big_endian ? size - 1 - i : i;
        generator->image[offset + place] = (uint8_t)(value >> 8 * i);
    }
}

void emit(struct generator *generator, uint32_t size, uint64_t value)
{
    put(generator, generator->here, size, value);
    generator->here += size;
}

void put_random(struct generator *generator, uint32_t address, uint32_t size)
{
    for (uint32_t offset = 0; offset < size; offset += 4) {
        put(generator, address + offset, 4, random_value(generator));
    }
}

void put_copy(struct generator *generator, uint32_t copy, uint32_t original, uint32_t size)
{
    uint32_t base = generator->target->backend->address;
    for (uint32_t i = 0; i < size; i++) {
        generator->image[copy - base + i] ^= generator->image[original - base + i];
    }
}
