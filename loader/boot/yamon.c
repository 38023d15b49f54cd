#include "loader/boot/yamon.h"

#include "loader/formats/contents.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define KSEG0 UINT32_C(0x80000000)

enum { SEGMENT_SIZE = 0x20000000 };

/* A table of pointers, and then the strings. The environment follows argv in the same table. */
enum { TABLE = 0x2000, STRINGS = TABLE + 0x40, END = STRINGS + 0x1000, STACK_GAP = 64 };
enum { ARGUMENT_COUNT = 2 };

static uint64_t physical(uint64_t address)
{
    return address - KSEG0 < 2 * (uint64_t)SEGMENT_SIZE ? address % SEGMENT_SIZE : address;
}

static bool covers_arguments(const struct image *image)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        uint64_t start = physical(image->segments[i].load_address);
        if (start < END && start + image->segments[i].size > TABLE) {
            return true;
        }
    }
    return false;
}

static void put_word(uint8_t *bytes, uint32_t value, bool is_big_endian)
{
    for (uint32_t i = 0; i < 4; i++) {
        bytes[is_big_endian ? 3 - i : i] = (uint8_t)(value >> 8 * i);
    }
}

static bool put_arguments(const struct image *image, const char *append,
                          const struct pmusim_bank *memory, struct pmusim_error *error)
{
    char size[24];
    snprintf(size, sizeof size, "%" PRIu64, memory->size);
    const char *strings[] = {
        file_base_name(image->path),
        append,
        "memsize",
        size,
        "ememsize",
        size,
        "modetty0",
        "38400n8r",
    };

    uint32_t at = STRINGS;
    for (size_t i = 0; i < sizeof strings / sizeof strings[0]; i++) {
        size_t length = strlen(strings[i]) + 1;
        if (length > END - at) {
            return pmusim_fail(error,
                               "%s: a command line of %zu bytes is too long; all of a MIPS guest's "
                               "arguments must fit in %d",
                               image->path, strlen(append), END - STRINGS);
        }
        put_word(memory->bytes + TABLE + 4 * i, KSEG0 + at, image->target.is_big_endian);
        memcpy(memory->bytes + at, strings[i], length);
        at += (uint32_t)length;
    }
    return true;
}

bool yamon_load(const struct image *image, const char *append, const struct pmusim_ram *ram,
                struct yamon_start *start, struct pmusim_error *error)
{
    const struct pmusim_bank *memory = &ram->banks[0];
    *start = (struct yamon_start){.arguments[3] = (uint32_t)memory->size};
    if (!image_load_through(image, physical, ram, &start->entry, error)) {
        return false;
    }
    if (covers_arguments(image)) {
        return append == NULL ||
               pmusim_fail(error,
                           "%s: loads over 0x%x-0x%x, where its command line would go; link it "
                           "higher, for example at 0x80100000",
                           image->path, TABLE, END - 1);
    }
    start->arguments[0] = ARGUMENT_COUNT;
    start->arguments[1] = KSEG0 + TABLE;
    start->arguments[2] = KSEG0 + TABLE + 4 * ARGUMENT_COUNT;
    start->stack_pointer = KSEG0 + TABLE - STACK_GAP;
    return put_arguments(image, append != NULL ? append : "", memory, error);
}
