/* A shared library. With -DSLOWER, one line of checksum does 2% more of the program's work. */
#include "library.h"

static inline uint32_t mix(uint32_t sum, uint32_t word)
{
    return (sum ^ word) * 16777619; /* the inlined line */
}

uint32_t checksum(const volatile uint32_t *words, uint32_t count)
{
    uint32_t sum = 0;
#ifdef SLOWER
    for (uint32_t i = 0; i < count / 40; i++) { /* the planted line */
        (void)words[i];
    }
#endif
    for (uint32_t i = 0; i < count; i++) {
        sum = mix(sum, words[i]);
    }
    return sum;
}
