/* In-memory snapshots. Pages that hold only zeros are left out, and a page that has not changed is
 * shared with the snapshot before. */
#include "sim/snapshot/parts.h"

#include <stdlib.h>
#include <string.h>

struct saved_page {
    size_t users;
    uint64_t address;
    uint8_t bytes[PMUSIM_PAGE_BYTES];
};

struct pmusim_snapshot {
    const struct machine_type *type;
    uint64_t memory;
    uint32_t cpu_count;
    bool is_big_endian;
    struct saved_page **pages; /* in the order of pmusim_visit_pages */
    size_t page_count;
    uint64_t parts[];
};

struct saving {
    struct pmusim_snapshot *snapshot;
    size_t capacity;
    const struct pmusim_snapshot *earlier; /* or NULL */
    size_t earlier_index;
    uint64_t base; /* of the first bank, which comes first even if the second lies below it */
};

static struct saved_page *find_unchanged(struct saving *saving, uint64_t address,
                                         const uint8_t *bytes)
{
    const struct pmusim_snapshot *earlier = saving->earlier;
    while (earlier != NULL && saving->earlier_index < earlier->page_count &&
           earlier->pages[saving->earlier_index]->address - saving->base <=
               address - saving->base) {
        struct saved_page *page = earlier->pages[saving->earlier_index++];
        if (page->address == address && memcmp(page->bytes, bytes, PMUSIM_PAGE_BYTES) == 0) {
            return page;
        }
    }
    return NULL;
}

static bool save_page(void *context, uint64_t address, const uint8_t *bytes)
{
    struct saving *saving = context;
    struct pmusim_snapshot *snapshot = saving->snapshot;
    if (snapshot->page_count == saving->capacity) {
        saving->capacity = 2 * saving->capacity + 64;
        void *pages = reallocarray(snapshot->pages, saving->capacity, sizeof(void *));
        if (pages == NULL) {
            return false;
        }
        snapshot->pages = pages;
    }
    struct saved_page *page = find_unchanged(saving, address, bytes);
    if (page == NULL) {
        page = malloc(sizeof *page);
        if (page == NULL) {
            return false;
        }
        page->users = 0;
        page->address = address;
        memcpy(page->bytes, bytes, PMUSIM_PAGE_BYTES);
    }
    page->users++;
    snapshot->pages[snapshot->page_count++] = page;
    return true;
}

struct pmusim_snapshot *pmusim_snapshot(struct pmusim *machine, struct pmusim_error *error)
{
    return pmusim_snapshot_since(machine, NULL, error);
}

struct pmusim_snapshot *pmusim_snapshot_since(struct pmusim *machine,
                                              const struct pmusim_snapshot *earlier,
                                              struct pmusim_error *error)
{
    struct pmusim_snapshot *snapshot = malloc(sizeof *snapshot + parts_size(machine));
    bool complete = snapshot != NULL;
    if (complete) {
        *snapshot = (struct pmusim_snapshot){.type = machine->type,
                                             .memory = machine->ram.banks[0].size,
                                             .cpu_count = machine->cpu_count,
                                             .is_big_endian = pmusim_is_big_endian(machine)};
        parts_save(machine, snapshot->parts);
        struct saving saving = {
            .snapshot = snapshot, .earlier = earlier, .base = machine->ram.banks[0].base};
        complete = pmusim_visit_pages(machine, save_page, &saving);
    }
    if (!complete) {
        pmusim_snapshot_free(snapshot);
        pmusim_fail(error, "the host has too little memory for a snapshot");
        return NULL;
    }
    return snapshot;
}

bool pmusim_restore(struct pmusim *machine, const struct pmusim_snapshot *snapshot,
                    struct pmusim_error *error)
{
    const struct pmusim_ram *ram = &machine->ram;
    if (snapshot->type != machine->type || snapshot->memory != ram->banks[0].size ||
        snapshot->cpu_count != machine->cpu_count ||
        snapshot->is_big_endian != pmusim_is_big_endian(machine)) {
        return pmusim_fail(error, "the snapshot is of another machine, byte order or memory size");
    }
    parts_zero_ram(machine);
    for (size_t i = 0; i < snapshot->page_count; i++) {
        const struct saved_page *page = snapshot->pages[i];
        memcpy(pmusim_ram_at(ram, page->address, PMUSIM_PAGE_BYTES), page->bytes,
               PMUSIM_PAGE_BYTES);
    }
    parts_restore(machine, snapshot->parts);
    return true;
}

void pmusim_snapshot_free(struct pmusim_snapshot *snapshot)
{
    if (snapshot == NULL) {
        return;
    }
    for (size_t i = 0; i < snapshot->page_count; i++) {
        if (--snapshot->pages[i]->users == 0) {
            free(snapshot->pages[i]);
        }
    }
    free(snapshot->pages);
    free(snapshot);
}
