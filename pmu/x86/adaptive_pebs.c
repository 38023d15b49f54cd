#include "pmu/x86/adaptive_pebs.h"

#include "common/x86_registers.h"
#include "pmu/x86/icelake_events.h"

enum { SIZE_SHIFT = 48, XMM_HALVES = 32 };

/* The second field of the memory group. */
enum {
    SOURCE_L1 = 0x1,
    SOURCE_L2 = 0x3,
    SOURCE_L3 = 0x4,
    SOURCE_OTHER_CORE = 0x7,
    SOURCE_MEMORY = 0xA,
    SOURCE_UNCACHED = 0xF,
    STORE_HIT_L1 = 1 << 0,
    MISSED_STLB = 1 << 4,
    WAS_LOCKED = 1 << 5,
};

struct record {
    uint64_t fields[STORE_MAX_FIELDS];
    uint32_t count;
};

static void add(struct record *record, uint64_t value)
{
    record->fields[record->count++] = value;
}

/* The access that one of the counters has counted, or NULL if none has a memory event. */
static const struct pmusim_reference *counted_access(const struct pmu *pmu, uint32_t counters)
{
    enum { MEM_INST_RETIRED = 0xD0, LAST_LOAD_EVENT = 0xD4, LOAD_LATENCY = 0xCD };
    enum { LOADS = 1 << 8, STORES = 2 << 8 };
    const struct pmusim_details *details = pmu_host(pmu)->details;
    for (; counters != 0; counters &= counters - 1) {
        uint32_t code = pmu_settings(pmu, (uint32_t)__builtin_ctz(counters))->event_code;
        uint32_t number = event_number(code);
        if (number == MEM_INST_RETIRED && (code & STORES) != 0 &&
            ((code & LOADS) == 0 || details->load.size == 0)) {
            return &details->store;
        }
        if (number == LOAD_LATENCY || (number >= MEM_INST_RETIRED && number <= LAST_LOAD_EVENT)) {
            return &details->load;
        }
    }
    return NULL;
}

static void add_memory(struct record *record, const struct pmusim_details *details,
                       const struct pmusim_reference *access)
{
    static const uint8_t sources[PMUSIM_CACHE_LEVELS + 1] = {SOURCE_L1, SOURCE_L2, SOURCE_L3,
                                                             SOURCE_MEMORY};
    uint64_t status = 0;
    uint64_t latency = 0;
    if (access == &details->load) {
        status = access->size == 0        ? SOURCE_UNCACHED
                 : access->is_transferred ? SOURCE_OTHER_CORE
                                          : sources[access->cache_misses];
        latency = (uint64_t)ICELAKE_HIT_CYCLES + access->cache_stall + access->tlb_stall;
    } else if (access != NULL && access->size != 0 && access->cache_misses == 0) {
        status = STORE_HIT_L1;
    }
    if (access != NULL) {
        status |= (access->tlb_misses == 2 ? MISSED_STLB : 0) |
                  ((details->attributes & PMUSIM_CLASS_FIELD) == PMUSIM_IS_LOCKED ? WAS_LOCKED : 0);
    }
    add(record, access != NULL ? access->address : 0);
    add(record, status);
    add(record, latency);
    add(record, 0); /* of transactions */
}

static void add_registers(struct record *record, const struct pmu_host *host, uint32_t first,
                          uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        add(record, host->read_register(host->context, first + i));
    }
}

static void add_branches(struct record *record, const struct lbr *lbr, uint32_t count)
{
    for (uint32_t age = 0; age < count; age++) {
        const struct last_branch *branch = &lbr->stack[lbr_slot(lbr, age)];
        add(record, branch->from);
        add(record, branch->to);
        add(record, branch->info);
    }
}

void adaptive_pebs_write(struct pmu *pmu, uint32_t counters, uint32_t groups)
{
    const struct pmu_host *host = pmu_host(pmu);
    struct architectural *state = pmu_model_state(pmu);
    struct record record;
    struct store_sample sample = {
        .counters = counters, .fields = record.fields, .is_adaptive = true, .origin_field = 1};
    record.count = sample.origin_field;
    add(&record, host->details->pc);
    add(&record, architectural_to_global(pmu, counters));
    add_registers(&record, host, X86_REGISTER_TSC, 1);
    if (groups & PEBS_MEMORY) {
        add_memory(&record, host->details, counted_access(pmu, counters));
    }
    if (groups & PEBS_REGISTERS) {
        add_registers(&record, host, X86_REGISTER_FLAGS, 1);
        sample.next_field = record.count;
        add(&record, host->pc(host->context));
        add_registers(&record, host, RAX, X86_REGISTER_COUNT);
    }
    if (groups & PEBS_XMM) {
        add_registers(&record, host, X86_REGISTER_XMM_HALVES, XMM_HALVES);
    }
    if (groups & PEBS_BRANCHES) {
        add_branches(&record, &state->debug.lbr,
                     (groups >> PEBS_BRANCH_COUNT_SHIFT) % LBR_MAX_DEPTH + 1);
    }
    record.fields[0] = record.count * sizeof(uint64_t) << SIZE_SHIFT | groups;
    sample.field_count = record.count;
    store_write_sample(pmu, &state->debug.store, &sample);
}
