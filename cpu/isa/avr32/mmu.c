/* Segments, and the TLB that software refills. */
#include "cpu/isa/avr32/cpu.h"

enum { MMUCR_E = 1 << 0, MMUCR_M = 1 << 1, MMUCR_I = 1 << 2, MMUCR_N = 1 << 3, MMUCR_S = 1 << 4 };
enum { MMUCR_DRP_SHIFT = 14 };

enum { HIGH_ASID = 0xff, HIGH_VALID = 1 << 9 };

enum {
    LOW_WRITE_THROUGH = 1 << 0,
    LOW_DIRTY = 1 << 1,
    LOW_SIZE_SHIFT = 2,
    LOW_EXECUTE = 1 << 4,
    LOW_WRITE = 1 << 5,
    LOW_USER = 1 << 6,
    LOW_GLOBAL = 1 << 8,
    LOW_CACHEABLE = 1 << 9,
};

/* By an address's top three bits. */
enum { SEGMENT_SHIFT = 29, P1 = 4, P2, P3, P4 };

static bool refuse(struct interpreter *interpreter, uint32_t address,
                   enum interpreter_access access, enum event event)
{
    if (access != INTERPRETER_PEEK) {
        avr32_of(interpreter)->fault = event;
        avr32_of(interpreter)->fault_address = address;
    }
    return false;
}

static enum event choose(enum interpreter_access access, enum event fetch, enum event read,
                         enum event write)
{
    return access == INTERPRETER_FETCH ? fetch : access == INTERPRETER_WRITE ? write : read;
}

static bool refuse_address(struct interpreter *interpreter, uint32_t address,
                           enum interpreter_access access)
{
    return refuse(interpreter, address, access,
                  choose(access, EVENT_FETCH_ADDRESS, EVENT_READ_ADDRESS, EVENT_WRITE_ADDRESS));
}

bool avr32_allows_misaligned(struct interpreter *interpreter, uint32_t address, uint32_t size,
                             enum interpreter_access access)
{
    return size == 4 || (size == 8 && address % 4 == 0) ||
           refuse_address(interpreter, address, access);
}

static uint32_t offset_mask(const struct tlb_entry *entry)
{
    static const uint32_t sizes[] = {1 << 10, 4 << 10, 64 << 10, 1 << 20};
    return sizes[entry->low >> LOW_SIZE_SHIFT & 3] - 1;
}

/* Returns a bit for each entry that matches. */
static uint32_t search(const struct avr32_state *state, uint32_t address)
{
    bool is_shared = (state->system[MMUCR] & MMUCR_M) != 0 && mode_of(state) != MODE_APPLICATION;
    uint32_t hits = 0;
    for (uint32_t i = 0; i < TLB_ENTRIES; i++) {
        const struct tlb_entry *entry = &state->tlb[i];
        bool is_ours = is_shared || (entry->low & LOW_GLOBAL) != 0 ||
                       ((entry->high ^ state->system[TLBEHI]) & HIGH_ASID) == 0;
        bool covers = ((entry->high ^ address) & ~offset_mask(entry)) == 0;
        hits |= (uint32_t)((entry->high & HIGH_VALID) != 0 && is_ours && covers) << i;
    }
    return hits;
}

static bool look_up(struct interpreter *interpreter, uint32_t address,
                    enum interpreter_access access, struct interpreter_mapping *mapping)
{
    const struct avr32_state *state = state_of(interpreter);
    uint32_t hits = search(state, address);
    if (hits == 0 || (hits & (hits - 1)) != 0) {
        enum event miss = choose(access, EVENT_FETCH_MISS, EVENT_READ_MISS, EVENT_WRITE_MISS);
        return refuse(interpreter, address, access, hits == 0 ? miss : EVENT_MULTIPLE_HIT);
    }
    const struct tlb_entry *entry = &state->tlb[__builtin_ctz(hits)];
    uint32_t needed = (mode_of(state) == MODE_APPLICATION ? LOW_USER : 0U) |
                      (access == INTERPRETER_FETCH ? LOW_EXECUTE : 0U) |
                      (access == INTERPRETER_WRITE ? LOW_WRITE : 0U);
    if (access != INTERPRETER_PEEK && (needed & ~entry->low) != 0) {
        return refuse(
            interpreter, address, access,
            choose(access, EVENT_FETCH_PROTECTION, EVENT_READ_PROTECTION, EVENT_WRITE_PROTECTION));
    }
    if (access == INTERPRETER_WRITE && (entry->low & LOW_DIRTY) == 0) {
        return refuse(interpreter, address, access, EVENT_CLEAN_PAGE);
    }
    mapping->physical = (entry->low & ~offset_mask(entry)) | (address & offset_mask(entry));
    mapping->attributes = TIMING_NO_ALLOCATE |
                          ((entry->low & LOW_CACHEABLE) ? 0 : TIMING_UNCACHED) |
                          ((entry->low & LOW_WRITE_THROUGH) ? TIMING_WRITE_THROUGH : 0);
    return true;
}

bool avr32_translate(struct interpreter *interpreter, uint32_t address,
                     enum interpreter_access access, struct interpreter_mapping *mapping)
{
    const struct avr32_state *state = state_of(interpreter);
    uint32_t control = state->system[MMUCR];
    uint32_t segment = (control & MMUCR_S) != 0 ? address >> SEGMENT_SHIFT : 0;
    if ((access == INTERPRETER_FETCH && address % 2 != 0) ||
        (segment >= P1 && mode_of(state) == MODE_APPLICATION && access != INTERPRETER_PEEK)) {
        return refuse_address(interpreter, address, access);
    }
    if ((control & MMUCR_E) != 0 && (segment < P1 || segment == P3)) {
        return look_up(interpreter, address, access, mapping);
    }
    mapping->physical = segment >= P1 && segment <= P3 ? address % (1U << SEGMENT_SHIFT) : address;
    mapping->attributes = TIMING_UNMAPPED | TIMING_NO_ALLOCATE |
                          (segment == P2 || segment == P4 ? TIMING_UNCACHED : 0);
    return true;
}

static void forget_mappings(struct avr32 *cpu)
{
    interpreter_forget_mappings(&cpu->interpreter);
    timing_empty_tlbs(&cpu->interpreter.timing);
}

void avr32_write_mmucr(struct avr32 *cpu, uint32_t value)
{
    struct avr32_state *state = &cpu->state;
    for (uint32_t i = 0; (value & MMUCR_I) != 0 && i < TLB_ENTRIES; i++) {
        state->tlb[i].high &= ~(uint32_t)HIGH_VALID;
    }
    uint32_t changes = (state->system[MMUCR] ^ value) & (MMUCR_E | MMUCR_M | MMUCR_I | MMUCR_S);
    state->system[MMUCR] = value & ~(uint32_t)MMUCR_I;
    if (changes != 0) {
        forget_mappings(cpu);
    }
}

void avr32_use_tlb(struct avr32 *cpu, enum avr32_operation operation)
{
    uint32_t *system = cpu->state.system;
    uint32_t index = (system[MMUCR] >> MMUCR_DRP_SHIFT) % TLB_ENTRIES;
    struct tlb_entry *entry = &cpu->state.tlb[index];
    if (operation == AVR32_TLBS) {
        uint32_t hits = search(&cpu->state, system[TLBEHI]);
        index = hits != 0 ? (uint32_t)__builtin_ctz(hits) : index;
        system[MMUCR] &= ~(MMUCR_N | (TLB_ENTRIES - 1U) << MMUCR_DRP_SHIFT);
        system[MMUCR] |= (hits == 0 ? MMUCR_N : 0U) | index << MMUCR_DRP_SHIFT;
        return;
    }
    if (operation == AVR32_TLBR) {
        system[TLBEHI] = entry->high; /* and so the ASID */
        system[TLBELO] = entry->low;
    } else {
        *entry = (struct tlb_entry){system[TLBEHI], system[TLBELO]};
        system[TLBARLO] &= ~(1U << (TLB_ENTRIES - 1 - index));
    }
    forget_mappings(cpu);
}
