/* What the `cache` instruction does to the modelled data cache. */
#include "runtime/counter.h"
#include "runtime/mips/mips.h"
#include "runtime/tap.h"

enum { LINE = 32, LINES = 100, CACHE_BYTES = 32 << 10 };
enum { INDEX_INVALIDATE = 0x01, HIT_INVALIDATE = 0x15, HIT_WRITE_BACK = 0x19 };

static _Alignas(LINE) volatile uint8_t lines[LINES][LINE];

#define FOR_EACH_LINE(operation, start, size)                                         \
    for (uintptr_t line = (start); line < (start) + (size); line += LINE) {           \
        __asm__ volatile("cache %0, 0(%1)" : : "i"(operation), "r"(line) : "memory"); \
    }

/* The runtime's own few lines may miss too. */
static void expect_misses(int64_t count, const char *rule)
{
    counter_write(0, 0);
    counters_start();
    for (uint32_t i = 0; i < LINES; i++) {
        (void)lines[i][0];
    }
    counters_stop();
    tap_between(counter_read(0), count, count + 5, "%s", rule);
}

int main(void)
{
    counter_configure(0, COUNT_CACHE_MISSES, COUNT_KERNEL, OVERFLOW_SILENT);
    expect_misses(LINES, "cold lines miss");
    FOR_EACH_LINE(HIT_WRITE_BACK, (uintptr_t)lines, sizeof lines)
    expect_misses(0, "writing a line back keeps it");
    FOR_EACH_LINE(HIT_INVALIDATE, (uintptr_t)lines, sizeof lines)
    expect_misses(LINES, "invalidating it does not");
    FOR_EACH_LINE(INDEX_INVALIDATE, KSEG0, CACHE_BYTES)
    expect_misses(LINES, "nor does a loop over every index");
    return tap_finish();
}
