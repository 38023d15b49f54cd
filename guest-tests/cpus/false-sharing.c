/* Each CPU counts in a word of its own. The words share a cache line, unless `padded=1`. */
#include "runtime/arguments.h"
#include "runtime/cpus.h"

enum { LINE_WORDS = 16 };

static _Alignas(64) volatile uint32_t tallies[MOST_CPUS * LINE_WORDS];
static uint32_t spacing;

static void count(uint32_t cpu)
{
    volatile uint32_t *tally = &tallies[cpu * spacing];
    for (uint32_t i = 0; i < 1000000; i++) {
        *tally = *tally + 1;
    }
}

int main(void)
{
    spacing = argument_number("padded", 0) != 0 ? LINE_WORDS : 1;
    cpus_run(count);
    return 0;
}
