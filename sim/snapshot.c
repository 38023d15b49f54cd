/* In-memory snapshots. Every part's state is plain bytes, and RAM is kept without its zero pages.
 */
#include "sim/machine.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

struct saved_page {
    struct saved_page *next;
    uint64_t address;
    uint8_t bytes[PAGE_BYTES];
};

struct pmusim_snapshot {
    const struct machine_type *type;
    uint64_t memory;
    struct machine_state machine;
    struct pmusim_totals totals;
    uint64_t last_pc;
    struct pmusim_error crash;
    struct saved_page *pages;
    uint8_t parts[]; /* the states of the core, the PMU and the board */
};

static bool save_bank(struct pmusim_snapshot *snapshot, const struct pmusim_bank *bank)
{
    static const uint8_t zeros[PAGE_BYTES];
    for (uint64_t offset = 0; offset < bank->size; offset += PAGE_BYTES) {
        if (memcmp(bank->bytes + offset, zeros, PAGE_BYTES) == 0) {
            continue;
        }
        struct saved_page *page = malloc(sizeof *page);
        if (page == NULL) {
            return false;
        }
        page->next = snapshot->pages;
        page->address = bank->base + offset;
        memcpy(page->bytes, bank->bytes + offset, PAGE_BYTES);
        snapshot->pages = page;
    }
    return true;
}

struct pmusim_snapshot *pmusim_snapshot(struct pmusim *machine, struct pmusim_error *error)
{
    struct core *core = machine->core;
    const struct pmusim_ram *ram = &machine->bus.ram;
    size_t pmu_size = 0;
    const void *pmu = pmu_state(machine->pmu, &pmu_size);
    struct pmusim_snapshot *snapshot =
        malloc(sizeof *snapshot + core->state_size + pmu_size + machine->board->state_size);
    bool complete = snapshot != NULL;
    if (complete) {
        *snapshot = (struct pmusim_snapshot){
            .type = machine->type,
            .memory = ram->banks[0].size,
            .machine = machine->state,
            .totals = core->totals,
            .last_pc = core->last_pc,
            .crash = core->crash,
        };
        core->ops->save(core, snapshot->parts);
        memcpy(snapshot->parts + core->state_size, pmu, pmu_size);
        memcpy(snapshot->parts + core->state_size + pmu_size, machine->board_state,
               machine->board->state_size);
    }
    for (uint32_t i = 0; complete && i < ram->bank_count; i++) {
        complete = save_bank(snapshot, &ram->banks[i]);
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
    struct core *core = machine->core;
    const struct pmusim_ram *ram = &machine->bus.ram;
    if (snapshot->type != machine->type || snapshot->memory != ram->banks[0].size) {
        return pmusim_fail(error, "the snapshot is of another machine or another memory size");
    }
    for (uint32_t i = 0; i < ram->bank_count; i++) {
        madvise(ram->banks[i].bytes, ram->banks[i].size, MADV_DONTNEED); /* zeroes it */
    }
    for (const struct saved_page *page = snapshot->pages; page != NULL; page = page->next) {
        memcpy(pmusim_ram_at(ram, page->address, PAGE_BYTES), page->bytes, PAGE_BYTES);
    }

    size_t pmu_size = 0;
    void *pmu = pmu_state(machine->pmu, &pmu_size);
    machine->state = snapshot->machine;
    core->totals = snapshot->totals;
    core->last_pc = snapshot->last_pc;
    core->crash = snapshot->crash;
    core->ops->restore(core, snapshot->parts);
    memcpy(pmu, snapshot->parts + core->state_size, pmu_size);
    memcpy(machine->board_state, snapshot->parts + core->state_size + pmu_size,
           machine->board->state_size);
    return true;
}

void pmusim_snapshot_free(struct pmusim_snapshot *snapshot)
{
    while (snapshot != NULL && snapshot->pages != NULL) {
        struct saved_page *page = snapshot->pages;
        snapshot->pages = page->next;
        free(page);
    }
    free(snapshot);
}
