/* The interpreter's software TLB, in pages of 1 KiB: the smallest that its cores have. */
#ifndef CPU_INTERPRETER_PAGES_H
#define CPU_INTERPRETER_PAGES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { INTERPRETER_PAGE_BYTES = 1024, INTERPRETER_PAGE_SLOTS = 4096 };

enum interpreter_access {
    INTERPRETER_READ,
    INTERPRETER_WRITE,
    INTERPRETER_FETCH,
    INTERPRETER_PEEK, /* a debugger's: it ignores protection, and a failure notes no fault */
};

struct interpreter_mapping {
    uint32_t physical;
    uint32_t attributes; /* TIMING_*, for the cache model */
};

/* Plain RAM, which a handler may use directly. An empty tag is 0. */
struct quick_page {
    uint32_t tags[2]; /* by INTERPRETER_READ and INTERPRETER_WRITE */
    uint8_t *bytes;
};

/* Any page, for the slow path. */
struct known_page {
    uint32_t tags[2];
    struct interpreter_mapping mappings[2];
};

struct pages {
    uint32_t used_count;
    uint16_t used[INTERPRETER_PAGE_SLOTS]; /* so that a flush costs only as much as the fills did */
    struct quick_page quick[INTERPRETER_PAGE_SLOTS];
    struct quick_page none[INTERPRETER_PAGE_SLOTS];
    struct known_page known[INTERPRETER_PAGE_SLOTS];
};

static inline uint32_t page_index(uint32_t address)
{
    return address / INTERPRETER_PAGE_BYTES % INTERPRETER_PAGE_SLOTS;
}

/* A tag is never 0, which marks an empty slot. A misaligned access gets a tag that matches no page,
 * and so takes the slow path. */
static inline uint32_t page_tag(uint32_t address, uint32_t size)
{
    return (address & (~(INTERPRETER_PAGE_BYTES - 1U) | (size - 1))) | INTERPRETER_PAGE_BYTES / 2;
}

static inline uint8_t *quick_page_at(const struct quick_page *page, uint32_t address)
{
    return page->bytes + address % INTERPRETER_PAGE_BYTES;
}

/* The host is little-endian. */

static inline uint64_t swap_low_bytes(uint64_t value, uint32_t size)
{
    return size == 8   ? __builtin_bswap64(value)
           : size == 4 ? __builtin_bswap32((uint32_t)value)
           : size == 2 ? __builtin_bswap16((uint16_t)value)
                       : value;
}

static inline uint64_t bytes_to_value(const uint8_t *bytes, uint32_t size, bool big_endian)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return big_endian ? swap_low_bytes(value, size) : value;
}

static inline void value_to_bytes(uint8_t *bytes, uint32_t size, bool big_endian, uint64_t value)
{
    value = big_endian ? swap_low_bytes(value, size) : value;
    memcpy(bytes, &value, size);
}

void pages_flush(struct pages *pages);

#endif
