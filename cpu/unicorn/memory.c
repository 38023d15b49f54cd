#include "cpu/unicorn/memory.h"

#include "cpu/unicorn/engine.h"

#include <stdlib.h>
#include <string.h>

/* Unicorn's physical addresses above the guest's own. */
#define GUEST_PHYSICAL_BYTES ((uint64_t)1 << 36)
#define DEVICE_WINDOW ((uint64_t)1 << 36)
#define HALT_PAGE ((uint64_t)1 << 37)

/* uc_ctl_remove_cache takes virtual addresses. These, which no guest can use, map all of RAM. */
#define RAM_WINDOW ((uint64_t)1 << 56)

#define NARROW_DEVICE_WINDOW 0xfffe0000U
#define NARROW_HALT_PAGE 0xffff0000U
#define FIRST_SPARE_PAGE 0xbeeff000U

/* Addresses for the start-up probe. */
#define PROBE_HALTS 0x1000U
#define PROBE_REFUSED 0x5eed5eecU

enum page_state {
    PAGE_UNUSED,
    PAGE_WRITABLE, /* the TLB may hold a writable entry for it that does not allow execution */
    PAGE_CODE,     /* the TLB holds no writable entry for it */
    PAGE_MIXED,    /* code that the guest has lately stored into */
};

/* After this many guarded instructions, a mixed page has to show that it is still written to. */
enum { GUARD_LEASE = 1 << 16 };

static uint8_t *page_state(struct engine *engine, uint64_t physical)
{
    const struct pmusim_ram *ram = &engine->wiring.bus->ram;
    for (uint32_t i = 0; i < ram->bank_count; i++) {
        uint64_t offset = physical - ram->banks[i].base;
        if (offset < ram->banks[i].size) {
            return &engine->memory.page_states[i][offset / PAGE_BYTES];
        }
    }
    return NULL;
}

void memory_flush_tlb(struct engine *engine)
{
    uc_ctl_flush_tlb(engine->uc);
    engine->memory.shows_halts = false;
    engine->core.known.epoch++;
}

/* The range lies within one page. */
static void drop_translations(struct engine *engine, uint64_t physical, uint64_t size)
{
    struct memory *memory = &engine->memory;
    uint64_t offset = physical % PAGE_BYTES;
    uint64_t start = engine->isa->is_narrow ? memory->spare_page + offset : RAM_WINDOW + physical;
    memory->dropped_page = physical - offset;
    memory->dropping = true;
    uc_ctl_remove_cache(engine->uc, start, start + size);
    memory->dropping = false;
    if (engine->isa->is_narrow) {
        memory_flush_tlb(engine);
    }
}

void memory_escape(struct engine *engine)
{
    uc_tb unused;
    engine->memory.escaping = true;
    /* This is uc_ctl_request_cache, whose macro shifts a signed direction into the sign bit. */
    uc_ctl(engine->uc, UC_CTL(UC_CTL_TB_REQUEST_CACHE, 2U, (uint32_t)UC_CTL_IO_READ_WRITE),
           engine->memory.spare_page, &unused);
}

bool memory_drop_code_at(struct engine *engine, uint64_t pc)
{
    struct mapping mapping;
    if (!engine->isa->translate(engine, pc, ACCESS_FETCH, &mapping) ||
        page_state(engine, mapping.physical) == NULL) {
        return false;
    }
    drop_translations(engine, mapping.physical, 1);
    return true;
}

/* A fetch is never refused. Unicorn translates ahead of what it runs, and would blame the fault on
 * the start of the block. It gets a page of halts instead, and the core's decoder, which finds that
 * it cannot read the instruction, has the fault raised when that one is reached. */
static void fill_for_fetch(struct engine *engine, uint64_t page, uc_tlb_entry *entry)
{
    struct mapping mapping;
    uint8_t *state = NULL;
    if (engine->isa->translate(engine, page, ACCESS_FETCH, &mapping)) {
        state = page_state(engine, mapping.physical);
    }
    if (state == NULL) {
        *entry = (uc_tlb_entry){engine->memory.halt_address, UC_PROT_EXEC};
        engine->memory.shows_halts = true;
        return;
    }
    if (*state == PAGE_WRITABLE) {
        memory_flush_tlb(engine);
    }
    if (*state < PAGE_CODE) {
        engine->core.known.epoch++;
        *state = PAGE_CODE;
    }
    bool writable = mapping.writable && *state == PAGE_MIXED;
    *entry = (uc_tlb_entry){mapping.physical, writable ? UC_PROT_ALL : UC_PROT_READ | UC_PROT_EXEC};
}

static bool maps_to(struct engine *engine, uint64_t address, const uint8_t *state)
{
    struct mapping mapping;
    return engine->isa->translate(engine, address, ACCESS_FETCH, &mapping) &&
           page_state(engine, mapping.physical) == state;
}

static bool holds_current_block(struct engine *engine, const uint8_t *state)
{
    const struct block *block = engine->stepping ? engine->block : engine->running;
    return maps_to(engine, block->pc, state) || maps_to(engine, block->pc + block->size - 1, state);
}

static uint64_t show_device(struct engine *engine, uint64_t page, uint64_t physical)
{
    if (!engine->isa->is_narrow) {
        return DEVICE_WINDOW + physical % GUEST_PHYSICAL_BYTES;
    }
    uint64_t half = page / PAGE_BYTES % 2;
    engine->memory.device_pages[half] = physical;
    return NARROW_DEVICE_WINDOW + half * PAGE_BYTES;
}

static uint64_t device_at(const struct engine *engine, uint64_t offset)
{
    return engine->isa->is_narrow
               ? engine->memory.device_pages[offset / PAGE_BYTES] + offset % PAGE_BYTES
               : offset;
}

static bool fill_for_data(struct engine *engine, uint64_t page, enum access_type type,
                          uc_tlb_entry *entry)
{
    bool admitting = engine->memory.admitting;
    struct mapping mapping;
    if (!engine->isa->translate(engine, page, type, &mapping)) {
        return false;
    }
    uint32_t write = mapping.writable ? UC_PROT_WRITE : 0;
    uint8_t *state = page_state(engine, mapping.physical);
    if (state == NULL) {
        /* Unicorn's device callbacks know neither the PC nor how far the block has got. */
        *entry = (uc_tlb_entry){show_device(engine, page, mapping.physical), UC_PROT_READ | write};
        return admitting;
    }

    *entry = (uc_tlb_entry){mapping.physical, UC_PROT_READ};
    if (*state >= PAGE_CODE) {
        bool may_execute = mapping.executable || admitting;
        if (may_execute && *state == PAGE_MIXED) {
            entry->perms |= UC_PROT_EXEC | write;
            return true;
        }
        if (type == ACCESS_READ) {
            entry->perms |= may_execute ? UC_PROT_EXEC : 0;
            return true;
        }
        if (may_execute || holds_current_block(engine, state)) {
            if (*state == PAGE_CODE) {
                *state = PAGE_MIXED;
                drop_translations(engine, mapping.physical, PAGE_BYTES);
            }
            return false;
        }
        drop_translations(engine, mapping.physical, PAGE_BYTES);
        memory_flush_tlb(engine);
    }
    if (mapping.writable) {
        *state = PAGE_WRITABLE;
        entry->perms |= UC_PROT_WRITE;
    }
    return true;
}

static bool on_tlb_fill(uc_engine *uc, uint64_t page, uc_mem_type unicorn_type, uc_tlb_entry *entry,
                        void *data)
{
    (void)uc;
    struct engine *engine = data;
    if (engine->memory.probing) {
        *entry = (uc_tlb_entry){engine->memory.halt_address, UC_PROT_EXEC};
        return page == PROBE_HALTS;
    }
    if (engine->memory.escaping) {
        engine->memory.escaping = false;
        return false;
    }
    if (engine->memory.dropping) {
        *entry = (uc_tlb_entry){engine->memory.dropped_page, UC_PROT_EXEC};
        return true;
    }
    if (engine->isa->is_narrow && page == engine->memory.spare_page) {
        engine->memory.spare_page = (uint32_t)(page - PAGE_BYTES);
        memory_flush_tlb(engine);
    }
    if (unicorn_type == UC_MEM_FETCH) {
        fill_for_fetch(engine, page, entry);
        return true;
    }

    enum access_type type = unicorn_type == UC_MEM_WRITE ? ACCESS_WRITE : ACCESS_READ;
    bool accepted = fill_for_data(engine, page, type, entry);
    if (accepted) {
        watch_note_mapping(&engine->watch, &engine->core.probes, page, entry->paddr);
        engine_after_rewind(engine, true);
        if (engine->isa->after_access != NULL) {
            engine->isa->after_access(engine);
        }
    } else {
        /* Refusing a fill is the one way to stop in mid-block with exact state. */
        engine->memory.refused_type = type;
        engine_stop(engine, STOP_REFUSED);
    }
    return accepted;
}

uint64_t memory_load(struct engine *engine, uint64_t physical, uint32_t size)
{
    const struct pmusim_bus *bus = engine->wiring.bus;
    const uint8_t *bytes = pmusim_ram_at(&bus->ram, physical, size);
    uint64_t value = 0;
    if (bytes != NULL) {
        memcpy(&value, bytes, size);
    } else {
        bus->read(bus->context, PMUSIM_SPACE_MEMORY, physical, size, &value);
    }
    return value;
}

void memory_note_write(struct engine *engine, uint64_t physical, uint64_t size)
{
    if (*page_state(engine, physical) >= PAGE_CODE) {
        drop_translations(engine, physical, size);
    }
}

uint8_t *memory_data_page(struct engine *engine, uint64_t physical)
{
    const uint8_t *state = page_state(engine, physical);
    return state != NULL && *state < PAGE_CODE
               ? pmusim_ram_at(&engine->wiring.bus->ram, physical, PAGE_BYTES)
               : NULL;
}

void memory_store(struct engine *engine, uint64_t physical, uint32_t size, uint64_t value)
{
    const struct pmusim_bus *bus = engine->wiring.bus;
    uint8_t *bytes = pmusim_ram_at(&bus->ram, physical, size);
    if (bytes != NULL) {
        memcpy(bytes, &value, size);
        memory_note_write(engine, physical, size);
    } else {
        bus->write(bus->context, PMUSIM_SPACE_MEMORY, physical, size, value);
    }
}

static uint64_t on_device_read(uc_engine *uc, uint64_t offset, unsigned size, void *data)
{
    (void)uc;
    return memory_load(data, device_at(data, offset), size);
}

static void on_device_write(uc_engine *uc, uint64_t offset, unsigned size, uint64_t value,
                            void *data)
{
    (void)uc;
    memory_store(data, device_at(data, offset), size, value);
}

void memory_guard_block(struct engine *engine, struct block *block)
{
    struct mapping mapping;
    if (!engine->isa->translate(engine, block->pc, ACCESS_FETCH, &mapping)) {
        return;
    }
    const uint8_t *state = page_state(engine, mapping.physical);
    if (state == NULL || *state != PAGE_MIXED) {
        return;
    }
    block->physical = mapping.physical;
    for (uint32_t i = 0; i < block->count; i++) {
        block->is_guarded |=
            block->instructions[i].loads != 0 && block->instructions[i].stores != 0;
    }
}

void memory_save_lead_in(struct engine *engine, const struct block *block)
{
    struct memory *memory = &engine->memory;
    memory->lead_in =
        pmusim_ram_at(&engine->wiring.bus->ram, block->physical - LEAD_IN_BYTES, LEAD_IN_BYTES);
    if (memory->lead_in != NULL) {
        memcpy(memory->saved_lead_in, memory->lead_in, LEAD_IN_BYTES);
    }
    uint8_t *state = page_state(engine, block->physical);
    if (++memory->guarded_count % GUARD_LEASE == 0 && *state == PAGE_MIXED && !memory->admitting) {
        *state = PAGE_CODE;
        drop_translations(engine, block->physical - block->physical % PAGE_BYTES, PAGE_BYTES);
        memory_flush_tlb(engine);
    }
}

void memory_restore_lead_in(struct engine *engine)
{
    if (engine->memory.lead_in != NULL) {
        memcpy(engine->memory.lead_in, engine->memory.saved_lead_in, LEAD_IN_BYTES);
    }
}

void memory_admit(struct engine *engine)
{
    engine->memory.admitting = true;
    engine->pause_after_one = true;
    engine->core.last_pc = engine_instruction_pc(engine);
}

void memory_end_admission(struct engine *engine)
{
    engine->memory.admitting = false;
    memory_flush_tlb(engine);
}

void memory_forget_code(struct engine *engine)
{
    const struct pmusim_ram *ram = &engine->wiring.bus->ram;
    for (uint32_t i = 0; i < ram->bank_count; i++) {
        memset(engine->memory.page_states[i], PAGE_UNUSED, ram->banks[i].size / PAGE_BYTES);
    }
    memory_flush_tlb(engine);
}

static uc_err map_memory(struct engine *engine)
{
    struct memory *memory = &engine->memory;
    const struct pmusim_ram *ram = &engine->wiring.bus->ram;
    uc_engine *uc = engine->uc;
    bool is_narrow = engine->isa->is_narrow;
    memory->device_window = is_narrow ? NARROW_DEVICE_WINDOW : DEVICE_WINDOW;
    memory->halt_address = is_narrow ? NARROW_HALT_PAGE : HALT_PAGE;
    memory->spare_page = FIRST_SPARE_PAGE;
    uc_err status = uc_ctl_tlb_mode(uc, UC_TLB_VIRTUAL);
    for (uint32_t i = 0; i < ram->bank_count && status == UC_ERR_OK; i++) {
        const struct pmusim_bank *bank = &ram->banks[i];
        memory->page_states[i] = malloc(bank->size / PAGE_BYTES);
        status = memory->page_states[i] == NULL
                     ? UC_ERR_NOMEM
                     : uc_mem_map_ptr(uc, bank->base, bank->size, UC_PROT_ALL, bank->bytes);
    }
    memory->halt_page = aligned_alloc(PAGE_BYTES, PAGE_BYTES);
    if (status != UC_ERR_OK || memory->halt_page == NULL) {
        return status != UC_ERR_OK ? status : UC_ERR_NOMEM;
    }
    memset(memory->halt_page, engine->isa->halt_byte, PAGE_BYTES);
    status = uc_mem_map_ptr(uc, memory->halt_address, PAGE_BYTES, UC_PROT_ALL, memory->halt_page);
    if (status == UC_ERR_OK) {
        status = uc_mmio_map(uc, memory->device_window,
                             is_narrow ? (uint64_t)2 * PAGE_BYTES : GUEST_PHYSICAL_BYTES,
                             on_device_read, engine, on_device_write, engine);
    }
    uc_hook hook = 0;
    return status != UC_ERR_OK
               ? status
               : uc_hook_add(uc, &hook, UC_HOOK_TLB_FILL, on_tlb_fill, engine, 1, 0);
}

bool memory_open(struct engine *engine, struct pmusim_error *error)
{
    uc_err status = map_memory(engine);
    if (status != UC_ERR_OK) {
        return pmusim_fail(error, "Unicorn cannot map the guest's memory: %s", uc_strerror(status));
    }
    engine->memory.probing = true;
    bool hooks_are_known = hook_record_check(engine->uc, engine->block_hook, PROBE_HALTS, error);
    uc_emu_start(engine->uc, PROBE_REFUSED, 0, 0, 0);
    engine->memory.probing = false;
    if (!hooks_are_known) {
        return false;
    }
    engine->memory.refused_address = find_refused_address(engine->uc, PROBE_REFUSED, error);
    return engine->memory.refused_address != NULL;
}

void memory_close(struct memory *memory)
{
    for (size_t i = 0; i < PMUSIM_MAX_BANKS; i++) {
        free(memory->page_states[i]);
    }
    free(memory->halt_page);
}
