/* A scratch directory, RAM, and ELF files made to order. */
#ifndef LOADER_TESTS_RIG_H
#define LOADER_TESTS_RIG_H

#include "loader/formats/image.h"
#include "loader/formats/sizes.h"

#include <elf.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define GUEST "guest.elf"

/* Each test runs in an empty directory, with 16 MiB of RAM at 0 and a page at 0xFFFFF000. */
struct rig {
    char directory[64];
    struct pmusim_ram ram;
    uint8_t *memory;
    struct image *image;
    uint64_t entry;
    struct pmusim_error error;
};

int rig_set_up(void **state);
int rig_tear_down(void **state);

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, rig_set_up, rig_tear_down)

enum { RECIPE_SEGMENTS = 3, RECIPE_SEGMENT_ROOM = 0x100 };

/* Segment N's bytes are at offset (N + 1) * RECIPE_SEGMENT_ROOM, and the section headers follow. */
struct recipe {
    bool is_64_bit;
    bool is_big_endian;
    uint16_t type;    /* by default ET_EXEC */
    uint16_t machine; /* by default EM_386 */
    uint64_t entry;
    struct recipe_segment {
        uint32_t type; /* PT_NULL ends them */
        uint64_t load_address;
        uint64_t run_address;
        const void *bytes;
        uint64_t file_size;
        uint64_t size;
    } segments[RECIPE_SEGMENTS];
};

/* A loadable segment that holds a string literal, without its terminator. */
#define SEGMENT(address, text)                                              \
    {                                                                       \
        PT_LOAD, address, address, text, sizeof(text) - 1, sizeof(text) - 1 \
    }

void write_file(const char *path, const void *bytes, size_t size);
void write_elf(const char *path, const struct recipe *recipe);

bool rig_open(struct rig *rig, const char *path);
bool rig_load(struct rig *rig, const char *path);

/* The last error is one line that begins with the path and holds `words`. */
void assert_error(const struct rig *rig, const char *path, const char *words);

/* Loading fails with such an error. */
void assert_refused(struct rig *rig, const char *path, const char *words);

#endif
