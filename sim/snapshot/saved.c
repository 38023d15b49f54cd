/* A machine's whole state in a file: a header, the parts, each page after its address, and a hash.
 */
#include "sim/machine/machine.h"
#include "sim/snapshot/parts.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define NO_MORE_PAGES UINT64_MAX

struct header {
    char machine[16];
    uint64_t memory;
    uint64_t parts_size;
};

struct stream {
    FILE *file;
    uint64_t hash; /* of all that has passed */
};

static bool put(struct stream *stream, const void *bytes, size_t size)
{
    stream->hash = XXH3_64bits_withSeed(bytes, size, stream->hash);
    return fwrite(bytes, size, 1, stream->file) == 1;
}

static bool get(struct stream *stream, void *bytes, size_t size)
{
    if (bytes == NULL || fread(bytes, size, 1, stream->file) != 1) {
        return false;
    }
    stream->hash = XXH3_64bits_withSeed(bytes, size, stream->hash);
    return true;
}

static struct header header_of(struct pmusim *machine)
{
    struct header header = {.memory = machine->ram.banks[0].size,
                            .parts_size = parts_size(machine)};
    snprintf(header.machine, sizeof header.machine, "%s", machine->type->name);
    return header;
}

static bool put_page(void *stream, uint64_t address, const uint8_t *bytes)
{
    return put(stream, &address, sizeof address) && put(stream, bytes, PMUSIM_PAGE_BYTES);
}

bool pmusim_save(struct pmusim *machine, FILE *file, struct pmusim_error *error)
{
    struct stream stream = {.file = file};
    struct header header = header_of(machine);
    void *parts = calloc(1, header.parts_size);
    if (parts != NULL) {
        parts_save(machine, parts);
    }
    bool is_saved = parts != NULL && put(&stream, &header, sizeof header) &&
                    put(&stream, parts, header.parts_size) &&
                    pmusim_visit_pages(machine, put_page, &stream) &&
                    put(&stream, &(uint64_t){NO_MORE_PAGES}, sizeof(uint64_t)) &&
                    put(&stream, &(uint64_t){stream.hash}, sizeof stream.hash) && fflush(file) == 0;
    free(parts);
    return is_saved || pmusim_fail(error, "cannot write the machine's state: %s", strerror(errno));
}

static bool get_pages(struct stream *stream, const struct pmusim_ram *ram)
{
    uint64_t address = 0;
    while (get(stream, &address, sizeof address) && address != NO_MORE_PAGES) {
        if (!get(stream, pmusim_ram_at(ram, address, PMUSIM_PAGE_BYTES), PMUSIM_PAGE_BYTES)) {
            return false;
        }
    }
    uint64_t expected = stream->hash;
    uint64_t found = 0;
    return get(stream, &found, sizeof found) && found == expected;
}

bool pmusim_load(struct pmusim *machine, FILE *file, struct pmusim_error *error)
{
    struct stream stream = {.file = file};
    struct header expected = header_of(machine);
    struct header found;
    if (!get(&stream, &found, sizeof found) || memcmp(&found, &expected, sizeof found) != 0) {
        return pmusim_fail(error, "the saved state is not of this machine");
    }
    void *parts = malloc(expected.parts_size);
    parts_zero_ram(machine);
    bool is_whole = get(&stream, parts, expected.parts_size) && get_pages(&stream, &machine->ram);
    if (is_whole) {
        parts_restore(machine, parts);
        for (uint32_t i = 0; i < machine->cpu_count; i++) {
            cpu_set_skid(&machine->cpus[i], pmusim_setup(machine));
        }
    }
    free(parts);
    return is_whole || pmusim_fail(error, "the saved state is damaged");
}
