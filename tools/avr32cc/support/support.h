/* Errors, text and containers. avr32cc ends at its first error, and keeps its memory until it ends.
 */
#ifndef TOOLS_AVR32CC_SUPPORT_SUPPORT_H
#define TOOLS_AVR32CC_SUPPORT_SUPPORT_H

#include "common/map.h"
#include "pmusim/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define NEW(type) ((type *)allocate(1, sizeof(type)))

struct text {
    const char *data; /* a NUL follows the last byte */
    size_t size;
};

_Noreturn void finish(int status);
_Noreturn void fatal(const char *format, ...) PMUSIM_PRINTF(1);

/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
char *format_text(const char *format, ...) PMUSIM_PRINTF(1) __attribute__((returns_nonnull));
char *copy_text(const char *start, size_t size) __attribute__((returns_nonnull));

bool starts_with(const char *text, const char *prefix);
bool is_one_of(const char *word, const char *const *words, size_t count);

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

/* A stream that writes to memory. It must not be moved while it is open. */
struct buffer {
    FILE *file;
    char *data;
    size_t size;
};

void buffer_open(struct buffer *buffer);
struct text buffer_close(struct buffer *buffer);

/* Reads to the end, and closes the file. */
struct text read_all(int file, const char *name);

/* Removes an output that is incomplete, unless it is a device or a link. */
void remove_output(const char *path);

struct list {
    void **items;
    size_t count;
};

void list_add(struct list *list, void *item);

/* As map_place_named and map_place, but running out of memory is fatal. */
void **map_by_name(struct map *map, const char *name);
void **map_by_address(struct map *map, const void *address);

#endif
