/* Chosen: an instruction is one operation, and the one that is tagged is the one on which the count
 * ends. It always retires. The low bits of the operation count are not made random. */
#include "pmu/x86/ibs.h"

#include "common/links.h"
#include "pmu/core/event_table.h"

#define BIT(number) (UINT64_C(1) << (number))

enum { GRANULE = 16, FIELD_16 = 0xFFFF };

enum { FETCH_COUNT_SHIFT = 16, FETCH_LATENCY_SHIFT = 32 };
#define FETCH_COMPLETE BIT(50)
#define FETCH_CACHE_MISS BIT(51)
#define FETCH_PHYSICAL_VALID BIT(52)
#define FETCH_TLB_MISS BIT(55)
#define FETCH_WALK BIT(56)
#define FETCH_RANDOM BIT(57)
#define FETCH_L2_MISS BIT(58)
#define FETCH_OP_CACHE_MISS BIT(60)
#define FETCH_L3_MISS BIT(61)

enum {
    OP_COUNTS_OPERATIONS = 1 << 19,
    OP_MAXIMUM_HIGH = 0x7F << 20,
    OP_COUNT_SHIFT = 32,
    OP_COUNT = (1 << 27) - 1
};

enum { OP_TAG_TO_RETIRE_SHIFT = 16 };
#define OP_RETURN BIT(34)
#define OP_TAKEN BIT(35)
#define OP_MISPREDICTED BIT(36)
#define OP_BRANCH BIT(37)

enum { SOURCE_LOCAL_CACHE = 1, SOURCE_MEMORY = 3 };

enum {
    DATA_LOAD = 1 << 0,
    DATA_STORE = 1 << 1,
    DATA_TLB_MISS = 1 << 2,
    DATA_WALK = 1 << 3,
    DATA_CACHE_MISS = 1 << 7,
    DATA_CROSSES_LINE = 1 << 8,
    DATA_LOCKED = 1 << 15,
    DATA_ADDRESSES_VALID = 3 << 17,
    DATA_L2_MISS = 1 << 20,
    DATA_WIDTH_SHIFT = 22,
    DATA_LATENCY_SHIFT = 32,
    DATA_TLB_LATENCY_SHIFT = 48,
};

static const struct unit {
    enum ibs_register control;
    const char *name;
    const char *enable_name;
    uint64_t enable;
    uint64_t valid;
    uint64_t only_l3_misses;
    uint64_t count;
} units[IBS_UNITS] = {
    [IBS_FETCH] = {IBS_FETCH_CONTROL, "IbsFetchCtl", "IbsFetchEn", BIT(48), BIT(49), BIT(59),
                   (uint64_t)FIELD_16 << FETCH_COUNT_SHIFT},
    [IBS_OP] = {IBS_OP_CONTROL, "IbsOpCtl", "IbsOpEn", BIT(17), BIT(18), BIT(16),
                (uint64_t)OP_COUNT << OP_COUNT_SHIFT},
};

static const struct pmu_event fetches = {0, "IBS fetches", MODELLED(OF(FETCHES)), ANY, NULL};
static const struct pmu_event cycles = {0, "IBS cycles", EXACT(OF(CYCLES)), ANY, NULL};
static const struct pmu_event operations = {0, "IBS operations", MODELLED(OF(INSTRUCTIONS)), ANY,
                                            NULL};

static uint64_t bits_if(bool condition, uint64_t bits)
{
    return condition ? bits : 0;
}

static uint64_t control_of(const struct ibs *ibs, enum ibs_unit unit)
{
    return ibs->registers[units[unit].control];
}

static uint64_t maximum_of(const struct ibs *ibs, enum ibs_unit unit)
{
    uint64_t control = control_of(ibs, unit);
    return (control & FIELD_16) * GRANULE + bits_if(unit == IBS_OP, control & OP_MAXIMUM_HIGH);
}

static bool is_running(const struct ibs *ibs, enum ibs_unit unit)
{
    return (control_of(ibs, unit) & (units[unit].enable | units[unit].valid)) ==
               units[unit].enable &&
           maximum_of(ibs, unit) != 0;
}

static void apply(struct pmu *pmu, const struct ibs *ibs, enum ibs_unit unit)
{
    uint64_t control = control_of(ibs, unit);
    struct pmu_setup setup = {.settings = {.idle = PMUSIM_IDLE_UNPROGRAMMED, .has_flag = true}};
    if (maximum_of(ibs, unit) != 0 || (control & units[unit].enable) != 0) {
        setup.settings.idle = is_running(ibs, unit) ? PMUSIM_IDLE_NONE : PMUSIM_IDLE_DISABLED;
        setup.settings.levels = PMUSIM_ALL_LEVELS;
        setup.settings.interrupts = (control & units[unit].only_l3_misses) == 0;
        setup.event = unit == IBS_FETCH                  ? &fetches
                      : (control & OP_COUNTS_OPERATIONS) ? &operations
                                                         : &cycles;
    }
    pmu_set_up(pmu, IBS_FIRST_COUNTER + unit, &setup);
}

/* The counter holds the count less the maximum, so it wraps where they meet. */
static void start_from(struct pmu *pmu, struct ibs *ibs, enum ibs_unit unit, uint64_t count)
{
    if (unit == IBS_FETCH && (control_of(ibs, unit) & FETCH_RANDOM) != 0) {
        ibs->random = ibs->random * 1664525 + 1013904223;
        count += ibs->random >> 28;
    }
    uint64_t maximum = maximum_of(ibs, unit);
    pmu_write_counter(pmu, IBS_FIRST_COUNTER + unit,
                      count < maximum || !is_running(ibs, unit) ? count - maximum : UINT64_MAX);
}

void ibs_reset(struct pmu *pmu, struct ibs *ibs)
{
    enum {
        LVT_OFFSET_VALID = 1 << 8
    }; /* as firmware leaves it, with the first extended LVT entry */
    ibs->registers[IBS_CONTROL] = LVT_OFFSET_VALID;
    apply(pmu, ibs, IBS_FETCH);
    apply(pmu, ibs, IBS_OP);
}

uint64_t ibs_read(struct pmu *pmu, const struct ibs *ibs, enum ibs_register number)
{
    if (number != IBS_FETCH_CONTROL && number != IBS_OP_CONTROL) {
        return ibs->registers[number];
    }
    enum ibs_unit unit = number == IBS_OP_CONTROL ? IBS_OP : IBS_FETCH;
    uint64_t count = pmu_read_counter(pmu, IBS_FIRST_COUNTER + unit) + maximum_of(ibs, unit);
    count = unit == IBS_OP ? count << OP_COUNT_SHIFT : count / GRANULE << FETCH_COUNT_SHIFT;
    return ibs->registers[number] | (count & units[unit].count);
}

void ibs_write(struct pmu *pmu, struct ibs *ibs, enum ibs_register number, uint64_t value)
{
    if (number != IBS_FETCH_CONTROL && number != IBS_OP_CONTROL) {
        ibs->registers[number] = value;
        return;
    }
    enum ibs_unit unit = number == IBS_OP_CONTROL ? IBS_OP : IBS_FETCH;
    uint64_t count = value & units[unit].count;
    ibs->registers[number] = value - count;
    if ((value & units[unit].valid) == 0) {
        pmu_clear_flags(pmu, 1U << (IBS_FIRST_COUNTER + unit));
    }
    apply(pmu, ibs, unit);
    start_from(pmu, ibs, unit,
               unit == IBS_OP ? count >> OP_COUNT_SHIFT : (count >> FETCH_COUNT_SHIFT) * GRANULE);
}

static uint64_t stall_of(const struct pmusim_reference *reference)
{
    return (uint64_t)reference->cache_stall + reference->tlb_stall;
}

static void sample_fetch(uint64_t *registers, const struct pmusim_reference *fetch)
{
    const struct unit *unit = &units[IBS_FETCH];
    registers[IBS_FETCH_CONTROL] &= FIELD_16 | unit->enable | unit->only_l3_misses | FETCH_RANDOM;
    registers[IBS_FETCH_CONTROL] |=
        (1 + stall_of(fetch)) << FETCH_LATENCY_SHIFT | FETCH_COMPLETE | FETCH_PHYSICAL_VALID |
        bits_if(fetch->tlb_misses >= 1, FETCH_TLB_MISS) |
        bits_if(fetch->tlb_misses >= 2, FETCH_WALK) |
        bits_if(fetch->cache_misses >= 1, FETCH_CACHE_MISS | FETCH_OP_CACHE_MISS) |
        bits_if(fetch->cache_misses >= 2, FETCH_L2_MISS) |
        bits_if(fetch->cache_misses >= 3, FETCH_L3_MISS);
    registers[IBS_FETCH_ADDRESS] = fetch->address;
    registers[IBS_FETCH_PHYSICAL] = fetch->physical;
    registers[IBS_FETCH_EXTENDED] = fetch->tlb_stall;
}

static const struct pmusim_reference *access_of(const struct pmusim_details *details)
{
    return details->load.size != 0 ? &details->load : &details->store;
}

static void sample_access(uint64_t *registers, const struct pmusim_details *details)
{
    enum { LINE = 64, WIDEST = 32 };
    const struct pmusim_reference *access = access_of(details);
    bool loads = details->load.size != 0;
    uint32_t size = access->size < WIDEST ? access->size : WIDEST;
    registers[IBS_DATA_ADDRESS] = access->address;
    registers[IBS_DATA_PHYSICAL] = access->physical;
    registers[IBS_OP_DATA2] =
        bits_if(loads && access->cache_misses >= 2,
                access->cache_misses >= 3 ? SOURCE_MEMORY : SOURCE_LOCAL_CACHE);
    if (size == 0) {
        registers[IBS_OP_DATA3] = 0;
        return;
    }
    registers[IBS_OP_DATA3] =
        bits_if(loads, DATA_LOAD | (uint64_t)access->cache_stall << DATA_LATENCY_SHIFT) |
        bits_if(details->store.size != 0, DATA_STORE) | DATA_ADDRESSES_VALID |
        bits_if(access->tlb_misses >= 1, DATA_TLB_MISS) |
        bits_if(access->tlb_misses >= 2, DATA_WALK) |
        bits_if(access->cache_misses >= 1, DATA_CACHE_MISS) |
        bits_if(access->cache_misses >= 2, DATA_L2_MISS) |
        bits_if(access->address % LINE + size > LINE, DATA_CROSSES_LINE) |
        bits_if((details->attributes & PMUSIM_CLASS_FIELD) == PMUSIM_IS_LOCKED, DATA_LOCKED) |
        (uint64_t)(32 - __builtin_clz(size)) << DATA_WIDTH_SHIFT |
        (uint64_t)access->tlb_stall << DATA_TLB_LATENCY_SHIFT;
}

static void sample_operation(uint64_t *registers, const struct pmusim_details *details)
{
    pmusim_event_set events = details->events;
    bool is_taken = (events & OF(TAKEN_BRANCHES)) != 0;
    registers[IBS_OP_RIP] = details->pc;
    registers[IBS_BRANCH_TARGET] = bits_if(is_taken, details->next_pc);
    registers[IBS_OP_DATA] =
        (1 + stall_of(&details->load) + stall_of(&details->store)) << OP_TAG_TO_RETIRE_SHIFT |
        bits_if((events & OF(BRANCHES)) != 0, OP_BRANCH) | bits_if(is_taken, OP_TAKEN) |
        bits_if((events & OF(MISPREDICTS)) != 0, OP_MISPREDICTED) |
        bits_if((events & OF(RETURNS)) != 0, OP_RETURN);
    sample_access(registers, details);
}

void ibs_overflow(struct pmu *pmu, struct ibs *ibs, enum ibs_unit unit)
{
    const struct pmu_host *host = pmu_host(pmu);
    const struct pmusim_details *details = host->details;
    uint32_t counter = IBS_FIRST_COUNTER + unit;
    bool filters = (control_of(ibs, unit) & units[unit].only_l3_misses) != 0;
    if (filters && (unit == IBS_FETCH ? &details->fetch : access_of(details))->cache_misses <
                       PMUSIM_CACHE_LEVELS) {
        start_from(pmu, ibs, unit, 0);
        pmu_clear_flags(pmu, 1U << counter);
        return;
    }
    if (unit == IBS_FETCH) {
        sample_fetch(ibs->registers, &details->fetch);
    } else {
        sample_operation(ibs->registers, details);
    }
    struct pmusim_capture capture = {.from = details->pc, .to = host->pc(host->context)};
    pmu_sample_overflow(pmu, counter);
    pmu_record(pmu, &(struct pmusim_pmu_record){.action = PMUSIM_PMU_SAMPLE_CAPTURED,
                                                .counter = counter,
                                                .capture = &capture});
    ibs->registers[units[unit].control] |= units[unit].valid;
    apply(pmu, ibs, unit);

    /* A finished count of fetches reads as the maximum, and one of operations as 0. */
    pmu_write_counter(pmu, counter, unit == IBS_OP ? -maximum_of(ibs, unit) : 0);
    if (filters) {
        pmu_record(
            pmu, &(struct pmusim_pmu_record){.action = PMUSIM_PMU_BUFFER_INTERRUPT, .name = "IBS"});
        host->raise_extended(host->context);
    }
}

void ibs_budget(const struct ibs *ibs, struct pmusim_budget *budget)
{
    if (is_running(ibs, IBS_FETCH) || is_running(ibs, IBS_OP)) {
        budget->describes_last = true;
        budget->wanted |= OF(LOAD_MISSES) | bits_if(is_running(ibs, IBS_OP), OF(MISPREDICTS));
    }
}

void ibs_links(const struct ibs *ibs, enum ibs_unit unit, struct pmusim_chain *chain)
{
    const struct unit *bits = &units[unit];
    uint64_t control = control_of(ibs, unit);
    LINK(chain, ENABLE, NEEDS_SET(control, bits->enable), .name = bits->name,
         .field = bits->enable_name);
    LINK(chain, ENABLE, NEEDS(maximum_of(ibs, unit) != 0, control, FIELD_16), .name = bits->name,
         .field = "MaxCnt", .remedy = "write the period, divided by 16, to bits 15:0");
    LINK(chain, ENABLE, NEEDS_CLEAR(control, bits->valid), .name = bits->name, .field = "Val",
         .remedy = "the handler must clear it for the next sample");
    LINK(chain, COUNT, HOLDS(0, 0), .name = bits->name);
    LINK(chain, INTERRUPT, NEEDS_CLEAR(control, bits->only_l3_misses), .name = bits->name,
         .field = "L3MissOnly", .remedy = "clear it to sample more than the misses of L3");
}
