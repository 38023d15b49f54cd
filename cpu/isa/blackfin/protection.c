#include "cpu/isa/blackfin/cpu.h"

#define L1_MEMORY 0xff000000U
#define L1_CODE 0xffa00000U
#define L1_CODE_END 0xffb00000U

/* DMEM_CONTROL and IMEM_CONTROL. */
enum { ENABLE_CPLBS = 1U << 1, IMC = 1U << 2, DMC_B = 1U << 2, DMC_A = 1U << 3, DCBS = 1U << 4 };

enum {
    CPLB_VALID = 1U << 0,
    CPLB_USER_READ = 1U << 2,
    CPLB_USER_WRITE = 1U << 3,
    CPLB_SUPERVISOR_WRITE = 1U << 4,
    CPLB_DIRTY = 1U << 7,
    CPLB_CACHEABLE = 1U << 12,
    CPLB_WRITE_THROUGH = 1U << 14,
    CPLB_ALLOCATE_ON_WRITE = 1U << 15,
};

/* The low half of a status has a bit for each CPLB that matched. */
enum {
    FAULT_WRITE = 1U << 16,
    FAULT_SUPERVISOR = 1U << 17,
    FAULT_DAG_1 = 1U << 18,
    FAULT_MISS = 1U << 19,
};

bool blackfin_refuse(struct blackfin *cpu, uint32_t cause, uint32_t address,
                     enum interpreter_access access)
{
    bool misses = cause == EXCEPTION_DATA_MISS || cause == EXCEPTION_FETCH_MISS;
    cpu->fault = (struct fault){
        .cause = (enum exception)cause,
        .address = address,
        .status = FAULT_IS_ACCESS | (access == INTERPRETER_FETCH ? FAULT_IS_FETCH : 0) |
                  (access == INTERPRETER_WRITE ? FAULT_WRITE : 0) |
                  (cpu->uses_dag_1 ? FAULT_DAG_1 : 0) | (misses ? FAULT_MISS : 0),
    };
    return false;
}

void blackfin_log_fault(struct blackfin *cpu)
{
    const struct fault *fault = &cpu->fault;
    struct protection *sides = cpu->state.protection;
    uint32_t mode = is_supervisor(cpu) ? FAULT_SUPERVISOR : 0;
    sides[SIDE_CODE].fault_address = cpu->interpreter.state.pc;
    sides[SIDE_CODE].fault_status = mode;
    if ((fault->status & FAULT_IS_ACCESS) != 0) {
        struct protection *side = &sides[(fault->status & FAULT_IS_FETCH) != 0];
        side->fault_address = fault->address;
        side->fault_status = mode | (fault->status & ~(uint32_t)(FAULT_IS_ACCESS | FAULT_IS_FETCH));
    }
}

static uint32_t matching_cplbs(const struct protection *side, uint32_t address)
{
    static const uint32_t page_sizes[] = {1U << 10, 1U << 12, 1U << 20, 1U << 22};
    uint32_t matches = 0;
    for (uint32_t i = 0; i < CPLB_COUNT; i++) {
        if ((side->data[i] & CPLB_VALID) != 0 &&
            (side->addresses[i] ^ address) < page_sizes[bits(side->data[i], 16, 2)]) {
            matches |= 1U << i;
        }
    }
    return matches;
}

static bool permits(uint32_t cplb, enum interpreter_access access, bool supervisor)
{
    if (access != INTERPRETER_WRITE) {
        return supervisor || (cplb & CPLB_USER_READ) != 0;
    }
    bool is_clean = (cplb & (CPLB_CACHEABLE | CPLB_WRITE_THROUGH | CPLB_DIRTY)) == CPLB_CACHEABLE;
    return (cplb & (supervisor ? CPLB_SUPERVISOR_WRITE : CPLB_USER_WRITE)) != 0 && !is_clean;
}

static uint32_t cache_attributes(uint32_t control, uint32_t cplb, uint32_t address, bool is_fetch)
{
    if (address >= L1_MEMORY) {
        return TIMING_LOCAL;
    }
    if ((cplb & CPLB_CACHEABLE) == 0 || (control & (is_fetch ? IMC : DMC_A)) == 0) {
        return TIMING_UNCACHED;
    }
    if (is_fetch) {
        return 0;
    }
    bool writes_through = (cplb & CPLB_WRITE_THROUGH) != 0;
    bool in_bank_b = (control & DMC_B) != 0 && bit(address, (control & DCBS) != 0 ? 23 : 14);
    return (in_bank_b ? TIMING_BANK_B : 0) | (writes_through ? TIMING_WRITE_THROUGH : 0) |
           (writes_through && (cplb & CPLB_ALLOCATE_ON_WRITE) == 0 ? TIMING_NO_ALLOCATE : 0);
}

static bool is_l1_code(uint32_t address)
{
    return address >= L1_CODE && address < L1_CODE_END;
}

/* The exception that an access raises, or 0. On-chip memory and the MMRs need no CPLB. */
static uint32_t check(const struct blackfin *cpu, const struct protection *side, uint32_t matches,
                      uint32_t address, enum interpreter_access access)
{
    bool is_fetch = access == INTERPRETER_FETCH;
    uint32_t violation = is_fetch ? EXCEPTION_FETCH_PROTECTION : EXCEPTION_DATA_PROTECTION;
    uint32_t miss = is_fetch ? EXCEPTION_FETCH_MISS : EXCEPTION_DATA_MISS;
    if ((matches & (matches - 1)) != 0) {
        return is_fetch ? EXCEPTION_FETCH_MULTIPLE : EXCEPTION_DATA_MULTIPLE;
    }
    if (is_fetch && address % 2 != 0) {
        return EXCEPTION_FETCH_MISALIGNED;
    }
    if (matches != 0 && !permits(side->data[__builtin_ctz(matches)], access, is_supervisor(cpu))) {
        return violation;
    }
    if (address >= SYSTEM_MMRS) {
        return is_fetch ? miss : is_supervisor(cpu) ? 0 : violation;
    }
    if (address >= L1_MEMORY) {
        return is_fetch && !is_l1_code(address) ? violation : 0;
    }
    return matches == 0 && (side->control & ENABLE_CPLBS) != 0 ? miss : 0;
}

bool blackfin_translate(struct interpreter *interpreter, uint32_t address,
                        enum interpreter_access access, struct interpreter_mapping *mapping)
{
    struct blackfin *cpu = cpu_of(interpreter);
    bool is_fetch = access == INTERPRETER_FETCH;
    *mapping = (struct interpreter_mapping){.physical = address};
    if (access == INTERPRETER_PEEK) {
        return true;
    }
    const struct protection *side = &cpu->state.protection[is_fetch];
    uint32_t matches = (side->control & ENABLE_CPLBS) != 0 ? matching_cplbs(side, address) : 0;
    uint32_t cause = check(cpu, side, matches, address, access);
    if (cause != 0) {
        blackfin_refuse(cpu, cause, address, access);
        cpu->fault.status |= matches;
        return false;
    }
    if (!is_fetch && is_l1_code(address)) {
        mapping->physical = NOT_FOR_DATA + address % INTERPRETER_PAGE_BYTES;
    }
    uint32_t cplb = matches != 0 ? side->data[__builtin_ctz(matches)] : 0;
    mapping->attributes = cache_attributes(side->control, cplb, address, is_fetch);
    return true;
}
