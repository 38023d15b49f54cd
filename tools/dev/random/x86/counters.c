/* Random programming of the x86 PMUs and of their branch tracing. */
#include "tools/dev/random/x86/internal.h"

enum {
    MSR_PMC0 = 0xc1,
    MSR_EVENT_SELECT0 = 0x186,
    MSR_OFFCORE_RESPONSE = 0x1a6,
    MSR_LBR_SELECT = 0x1c8,
    MSR_LAST_BRANCH_TOP = 0x1c9,
    MSR_DEBUGCTL = 0x1d9,
    MSR_NETBURST_LAST_BRANCH_TOP = 0x1da,
    MSR_NETBURST_COUNTER0 = 0x300,
    MSR_FIXED0 = 0x309,
    MSR_METRICS = 0x329,
    MSR_CCCR0 = 0x360,
    MSR_FIXED_CONTROL = 0x38d,
    MSR_GLOBAL_STATUS = 0x38e,
    MSR_GLOBAL_CONTROL = 0x38f,
    MSR_GLOBAL_CLEAR = 0x390,
    MSR_PEBS_ENABLE = 0x3f1,
    MSR_PEBS_GROUPS = 0x3f2,
    MSR_LOAD_LATENCY = 0x3f6,
    MSR_DS_AREA = 0x600,
    MSR_LAST_BRANCH_INFO1 = 0xdc1,
};

#define MSR_ZEN_LBR_SELECT 0xc000010eU
#define MSR_ZEN_DEBUG_EXTENSION 0xc000010fU
#define MSR_ZEN_GLOBAL_STATUS 0xc0000300U
#define MSR_ZEN_GLOBAL_CLEAR 0xc0000302U
#define MSR_ZEN_SELECT0 0xc0010000U
#define MSR_ZEN_COUNTER0 0xc0010004U
#define MSR_ZEN_LAST_BRANCH0 0xc0010300U
#define MSR_IBS_FETCH 0xc0011030U
#define MSR_IBS_OP 0xc0011033U
#define APIC_LVT_IBS (APIC + 0x500)

#define ALL_CORE_COUNTERS 0x700000003ULL
#define SLOTS_AND_METRICS 0x1000800000000ULL
#define FROZEN (3ULL << 58)

/* NetBurst events, on the three counters that guests use. Counter 0 has no ESCR in common with
 * counters 12 and 14, which cascade into each other. */
static const uint8_t netburst_counters[] = {0, 12, 14};
static const struct netburst_event {
    uint16_t escr; /* of counters 0 and 12; the next serves counter 14 */
    uint8_t escr_select;
    uint8_t event;
    uint16_t mask;
} netburst_bus_events[] =
    {
        {0x3a2, 6, 0x13, 0x001}, /* global_power_events */
        {0x3b6, 3, 0x18, 0x002}, /* ITLB_reference: misses */
        {0x3a0, 7, 0x0c, 0x100}, /* BSQ_cache_reference: L2 read misses */
},
  netburst_retirement_events[] = {
      {0x3b8, 4, 0x02, 0x003},                          /* instr_retired */
      {0x3b8, 4, 0x02, 0x001}, {0x3cc, 5, 0x06, 0x00f}, /* branch_retired */
      {0x3cc, 5, 0x06, 0x00c},                          /* taken ones */
      {0x3b8, 4, 0x03, 0x001},                          /* mispred_branch_retired */
};

static enum x86_pmu pmu_of(const struct generator *generator)
{
    return x86_target(generator)->pmu;
}

static bool is_architectural(const struct generator *generator)
{
    return pmu_of(generator) == X86_PMU_CORE || pmu_of(generator) == X86_PMU_ICE_LAKE;
}

/* The bits of the global control for the counters that guests use. */
static uint64_t all_counters(const struct generator *generator)
{
    return ALL_CORE_COUNTERS | (pmu_of(generator) == X86_PMU_ICE_LAKE ? SLOTS_AND_METRICS : 0);
}

static uint32_t seldom(struct generator *generator, uint32_t count, uint32_t bits)
{
    return one_in(generator, count) ? bits : 0;
}

/* Bit 0 is the kernel and bit 1 the user, or the reverse. */
static uint32_t random_levels(struct generator *generator)
{
    return one_in(generator, 2) ? 3 : random_below(generator, 4);
}

static uint64_t before_overflow(struct generator *generator, uint32_t least)
{
    uint32_t width = pmu_of(generator) >= X86_PMU_ICE_LAKE ? 48 : 40;
    return -(uint64_t)(least + random_period(generator)) & ((1ULL << width) - 1);
}

static void list_event_select(struct generator *generator, uint32_t counter)
{
    enum { EDGE = 1 << 18, INTERRUPT = 1 << 20, ENABLE = 1 << 22, INVERT = 1 << 23 };
    static const uint32_t common[] = {0xc0, 0xc0, 0xc4};
    uint32_t code =
        one_in(generator, 3) ? RANDOM_ELEMENT(generator, common) : random_event(generator);
    uint32_t select = code & 0xffff;
    select |= random_levels(generator) << 16;
    select |= INTERRUPT ^ seldom(generator, 4, INTERRUPT);
    if (counter == 0 || pmu_of(generator) != X86_PMU_P6) {
        select |= ENABLE ^ seldom(generator, 16, ENABLE);
    }
    if (one_in(generator, 8)) {
        select |= random_below(generator, 3) << 24;
        select |= seldom(generator, 2, EDGE);
        select |= seldom(generator, 2, INVERT);
    }
    if (pmu_of(generator) == X86_PMU_ZEN) {
        const uint64_t merge = 0xf000000ff | ENABLE;
        x86_list(generator, MSR_ZEN_SELECT0 + counter,
                 counter == 1 && one_in(generator, 8) ? merge
                                                      : (uint64_t)(code >> 16) << 32 | select);
        return;
    }
    bool is_adaptive = pmu_of(generator) == X86_PMU_ICE_LAKE && !one_in(generator, 4);
    x86_list(generator, MSR_EVENT_SELECT0 + counter, (uint64_t)is_adaptive << 34 | select);
}

static void list_netburst_control(struct generator *generator, uint32_t counter)
{
    enum { ENABLE = 1 << 12, ANY_THREAD = 3 << 16, INTERRUPT = 1 << 26, CASCADE = 1 << 30 };
    enum { COMPARE = 1 << 18, COMPLEMENT = 1 << 19, THRESHOLD = 1 << 20, EDGE = 1 << 24 };
    const struct netburst_event *event =
        counter == 0 ? &RANDOM_ELEMENT(generator, netburst_bus_events)
                     : &RANDOM_ELEMENT(generator, netburst_retirement_events);
    x86_list(generator, event->escr + (counter == 14 ? 1U : 0U),
             (uint32_t)event->event << 25 | (uint32_t)event->mask << 9 |
                 random_levels(generator) << 2);
    uint32_t control = (uint32_t)event->escr_select << 13 | ANY_THREAD;
    control |= one_in(generator, 6) ? CASCADE : ENABLE;
    control |= INTERRUPT ^ seldom(generator, 4, INTERRUPT);
    if (one_in(generator, 10)) {
        control |= COMPARE | seldom(generator, 2, COMPLEMENT);
        control |= seldom(generator, 3, THRESHOLD);
        control |= seldom(generator, 2, EDGE);
    }
    x86_list(generator, MSR_CCCR0 + counter, control);
}

static uint32_t counter_count(const struct generator *generator)
{
    static const uint32_t counts[] = {[X86_PMU_P6] = 2,
                                      [X86_PMU_NETBURST] = LENGTH(netburst_counters),
                                      [X86_PMU_CORE] = 5,
                                      [X86_PMU_ICE_LAKE] = 6,
                                      [X86_PMU_ZEN] = 2};
    return counts[pmu_of(generator)];
}

/* The register of one of the counters that guests use. */
static uint32_t counter_register(const struct generator *generator, uint32_t index)
{
    if (pmu_of(generator) == X86_PMU_NETBURST) {
        return MSR_NETBURST_COUNTER0 + netburst_counters[index];
    }
    if (pmu_of(generator) == X86_PMU_ZEN) {
        return MSR_ZEN_COUNTER0 + index;
    }
    return index < 2 ? MSR_PMC0 + index : MSR_FIXED0 + index - 2;
}

static void list_control(struct generator *generator, uint32_t index)
{
    if (pmu_of(generator) == X86_PMU_NETBURST) {
        list_netburst_control(generator, netburst_counters[index]);
    } else if (index < 2) {
        list_event_select(generator, index);
    } else {
        x86_list(generator, MSR_FIXED_CONTROL, random_bits(generator) & (0xbU << 4 * (index - 2)));
    }
}

static void list_debug_control(struct generator *generator)
{
    enum { LBR = 1 << 0, BTF = 1 << 1, TRACE = 3, BTINT = 4 };
    uint32_t trace_shift = pmu_of(generator) == X86_PMU_NETBURST ? 2 : 6;
    uint32_t control = seldom(generator, 2, LBR);
    control |= seldom(generator, 8, BTF);
    if (x86_target(generator)->has_debug_store) {
        control |= seldom(generator, 2, (uint32_t)TRACE << trace_shift);
        control |= seldom(generator, 3, (uint32_t)BTINT << trace_shift);
    }
    if (is_architectural(generator)) {
        control |= seldom(generator, 2, random_below(generator, 16) << 9); /* filters, freezes */
    }
    if (pmu_of(generator) == X86_PMU_ICE_LAKE) {
        x86_list(generator, MSR_LBR_SELECT, seldom(generator, 2, random_bits(generator) & 0x3ff));
    } else if (pmu_of(generator) == X86_PMU_ZEN) {
        control |= seldom(generator, 2, random_below(generator, 4) << 11); /* freezes */
        x86_list(generator, MSR_ZEN_LBR_SELECT,
                 seldom(generator, 2, random_bits(generator) & 0x1ff));
        x86_list(generator, MSR_ZEN_DEBUG_EXTENSION, seldom(generator, 2, 1 << 6));
    }
    x86_list(generator, MSR_DEBUGCTL, control);
}

static void put_buffer(struct generator *generator, uint32_t fields, uint32_t size, uint32_t base,
                       uint32_t record_size, uint32_t most_records)
{
    uint32_t records = random_between(generator, 1, most_records);
    put(generator, fields, size, base);
    put(generator, fields + size, size, base);
    put(generator, fields + 2 * size, size, base + records * record_size + one_in(generator, 2));
    put(generator, fields + 3 * size, size,
        base + random_between(generator, 1, records + 1) * record_size);
}

static void list_debug_store(struct generator *generator)
{
    enum { PEBS_RECORD_BYTES = 144 };
    uint32_t size = is_architectural(generator) ? 8 : 4;
    put_buffer(generator, DEBUG_STORE, size, TRACE_BUFFER, 3 * size, 20);
    x86_list(generator, MSR_DS_AREA, DEBUG_STORE);
    if (is_architectural(generator) && one_in(generator, 2)) {
        put_buffer(generator, DEBUG_STORE + 4 * size, size, SAMPLE_BUFFER, PEBS_RECORD_BYTES, 8);
        put(generator, DEBUG_STORE + 8 * size, 8, before_overflow(generator, 0));
        put(generator, DEBUG_STORE + 9 * size, 8, before_overflow(generator, 0));
        uint64_t sampled = 1;
        if (pmu_of(generator) == X86_PMU_ICE_LAKE) {
            x86_list(generator, MSR_PEBS_GROUPS,
                     (random_bits(generator) & 0x300000f) | seldom(generator, 2, 1));
            sampled |= random_bits(generator) & 2;
            sampled |= (uint64_t)(random_bits(generator) & 0xf) << 32;
        }
        x86_list(generator, MSR_PEBS_ENABLE, sampled);
    }
}

static void list_ibs(struct generator *generator)
{
    enum { OP_ENABLE = 1 << 17, COUNTS_OPERATIONS = 1 << 19, ONLY_L3_MISSES = 1 << 16 };
    const uint64_t fetch_enable = 1ULL << 48;
    uint32_t maximum = random_between(generator, 3, 20);
    if (one_in(generator, 4)) {
        x86_list(generator, MSR_IBS_FETCH,
                 (uint64_t)one_in(generator, 2) << 57 | fetch_enable | maximum);
    } else {
        maximum |= seldom(generator, 2, COUNTS_OPERATIONS);
        x86_list(generator, MSR_IBS_OP, seldom(generator, 8, ONLY_L3_MISSES) | OP_ENABLE | maximum);
    }
}

static void list_interrupt_entry(struct generator *generator)
{
    enum { AS_NMI = 0x400 };
    x86_list(generator, APIC_LVT_COUNTERS, one_in(generator, 2) ? AS_NMI : VECTOR_COUNTERS);
}

void x86_list_counter_set_up(struct generator *generator)
{
    list_interrupt_entry(generator);
    if (one_in(generator, 2)) {
        if (x86_target(generator)->has_debug_store) {
            list_debug_store(generator);
        }
        list_debug_control(generator);
    }
    for (uint32_t index = counter_count(generator); index-- != 0;) {
        if (index == 0 || one_in(generator, index < 2 ? 1 : 3)) {
            x86_list(generator, counter_register(generator, index), before_overflow(generator, 0));
            list_control(generator, index);
        }
    }
    if (pmu_of(generator) == X86_PMU_ICE_LAKE) {
        x86_list(generator, MSR_LOAD_LATENCY, random_below(generator, 100));
        x86_list(generator, MSR_OFFCORE_RESPONSE, one_in(generator, 2) ? 0x10017 : 0x3f803c0003);
    }
    if (is_architectural(generator)) {
        x86_list(generator, MSR_GLOBAL_CONTROL, all_counters(generator));
    }
    if (pmu_of(generator) == X86_PMU_ZEN) {
        x86_list(generator, APIC_LVT_IBS, VECTOR_COUNTERS);
        if (one_in(generator, 2)) {
            list_ibs(generator);
        }
    }
}

void x86_list_counter_rearming(struct generator *generator)
{
    /* Most periods are longer than the handler, so that the program gets on. */
    uint32_t least = one_in(generator, 8) ? 0 : 100;
    for (uint32_t left = 2; left != 0; left--) {
        uint32_t index = left == 1 ? 0 : random_between(generator, 1, counter_count(generator) - 1);
        if (pmu_of(generator) == X86_PMU_NETBURST) {
            list_control(generator, index); /* clears the flag */
        }
        x86_list(generator, counter_register(generator, index), before_overflow(generator, least));
    }
    if (is_architectural(generator)) {
        x86_list(generator, MSR_GLOBAL_CLEAR,
                 all_counters(generator) | (pmu_of(generator) == X86_PMU_CORE ? 0 : FROZEN));
        x86_list(generator, MSR_GLOBAL_CONTROL, all_counters(generator));
    } else if (pmu_of(generator) == X86_PMU_ZEN) {
        x86_list(generator, MSR_ZEN_GLOBAL_CLEAR, FROZEN | 3);
        if (one_in(generator, 3)) {
            list_ibs(generator);
        }
    }
    list_interrupt_entry(generator);
}

void x86_reprogram_counters(struct generator *generator)
{
    /* In user mode this faults here, where the rest can be skipped, and not in the function. */
    x86_emit_on_register(generator, 0x0f20, 0, EAX);
    uint32_t list = x86_begin_list(generator);
    uint32_t index = random_below(generator, counter_count(generator));
    if (one_in(generator, 2)) {
        list_control(generator, index);
    }
    if (one_in(generator, 8)) {
        list_debug_control(generator);
    } else {
        x86_list(generator, counter_register(generator, index), before_overflow(generator, 0));
    }
    x86_end_list(generator);
    x86_write_list(generator, list);
}

void x86_read_counter(struct generator *generator)
{
    static const uint32_t others[][2] = {
        [X86_PMU_P6] = {MSR_LAST_BRANCH_TOP, 0x1db},
        [X86_PMU_NETBURST] = {MSR_NETBURST_LAST_BRANCH_TOP, MSR_CCCR0 + 12},
        [X86_PMU_CORE] = {0x40, MSR_GLOBAL_STATUS},
        [X86_PMU_ICE_LAKE] = {MSR_LAST_BRANCH_INFO1, MSR_METRICS},
        [X86_PMU_ZEN] = {MSR_ZEN_LAST_BRANCH0, MSR_ZEN_GLOBAL_STATUS},
    };
    uint32_t index = random_below(generator, counter_count(generator));
    if (pmu_of(generator) == X86_PMU_ZEN && one_in(generator, 2)) {
        enum { IBS_REGISTERS = 13 };
        x86_emit_set(generator, ECX, MSR_IBS_FETCH + random_below(generator, IBS_REGISTERS));
        BYTES(generator, 0x0f, 0x32); /* rdmsr */
    } else if (one_in(generator, 3)) {
        x86_emit_set(generator, ECX,
                     one_in(generator, 2) ? counter_register(generator, index)
                                          : RANDOM_ELEMENT(generator, others[pmu_of(generator)]));
        BYTES(generator, 0x0f, 0x32); /* rdmsr */
    } else {
        x86_emit_set(generator, ECX,
                     pmu_of(generator) == X86_PMU_NETBURST ? netburst_counters[index]
                     : index < 2                           ? index
                                                           : 1U << 30 | (index - 2));
        BYTES(generator, 0x0f, 0x33); /* rdpmc */
    }
    x86_emit_on_address(generator, 0x01, EAX, HASH);
}
