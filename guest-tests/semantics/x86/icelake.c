/* What Ice Lake's PMU adds to Core 2's. The numbers are from Intel's manual, and are not shared
 * with the model. */
#include "semantics/x86/switched.h"

enum {
    MSR_OFFCORE_RSP_0 = 0x1A6,
    MSR_LBR_SELECT = 0x1C8,
    MSR_LBR_TOP = 0x1C9,
    MSR_SLOTS = MSR_FIXED_CTR0 + 3,
    MSR_METRICS = 0x329,
    MSR_STATUS_SET = 0x391,
    MSR_IN_USE = 0x392,
    MSR_LOAD_LATENCY = 0x3F6,
    MSR_A_PMC0 = 0x4C1,
    MSR_LBR_FROM = 0x680,
    MSR_LBR_INFO = 0xDC0,
};

enum { GENERAL_COUNT = 8, LBR_DEPTH = 32, RUNNING = EVNTSEL_OS | EVNTSEL_EN };

#define BIT(number) (1ULL << (number))
#define WRAP BIT(48)
#define FIXED_BIT(fixed) BIT(32 + (fixed))
#define ADAPTIVE BIT(34)
#define METRICS BIT(48)
#define COUNTERS_FROZEN BIT(59)

SWITCHED(sled, "xor %eax, %eax\n" SLED(9));

static void test_registers(void)
{
    static const struct {
        uint32_t msr;
        uint64_t value;
    } refused[] = {
        {MSR_A_PMC0, WRAP},      {MSR_FIXED_CTR0, WRAP},  {MSR_A_PMC0 + 8, 0},
        {MSR_EVNTSEL0, BIT(35)}, {MSR_GLOBAL_CTRL, 256},  {MSR_GLOBAL_CTRL, FIXED_BIT(4)},
        {MSR_IN_USE, 0},         {MSR_LBR_SELECT, 0x400}, {MSR_STATUS_SET, BIT(63)},
    };
    tap_equal(read_cpuid(0xA).eax, 0x08300805, "version 5 has 8 counters of 48 bits");
    tap_equal(read_msr(MSR_GLOBAL_CTRL), 0xFF, "they are enabled globally at reset");
    write_msr(MSR_GLOBAL_CTRL, 0);
    write_msr(MSR_A_PMC0 + 7, 0x123456789ABC);
    tap_equal(read_pmc(7), 0x123456789ABC, "the full-width alias takes 48 bits");
    write_msr(MSR_PERFCTR0 + 7, 0x180000000);
    tap_equal(read_pmc(7), 0xFFFF80000000, "the old one extends the sign of 32");
    for (size_t i = 0; i < LENGTH(refused); i++) {
        tap_check(attempt(COUNT_KERNEL, just_wrmsr, refused[i].msr, refused[i].value).protection,
                  "a reserved write to MSR 0x%x faults", refused[i].msr);
    }
}

static void test_status(void)
{
    write_msr(MSR_STATUS_SET, FIXED_BIT(3) | BIT(5) | COUNTERS_FROZEN);
    write_msr(MSR_GLOBAL_OVF_CTRL, BIT(5) | COUNTERS_FROZEN);
    tap_equal(read_msr(MSR_GLOBAL_STATUS), FIXED_BIT(3), "the status is set and reset by the bit");
    write_msr(MSR_GLOBAL_OVF_CTRL, FIXED_BIT(3));

    write_msr(MSR_EVNTSEL0 + 6, P6_INST_RETIRED | RUNNING);
    write_msr(MSR_FIXED_CTR_CTRL, 0x10);
    tap_equal(read_msr(MSR_IN_USE), FIXED_BIT(1) | BIT(6), "the programmed counters are in use");
    write_msr(MSR_EVNTSEL0 + 6, P6_INST_RETIRED | RUNNING | EVNTSEL_INT);
    tap_equal(read_msr(MSR_IN_USE) >> 63, 1, "and so is the interrupt, once one asks for it");

    watch(VECTOR_OVERFLOW);
    apic_write(APIC_LVTPC, VECTOR_OVERFLOW);
    write_msr(MSR_DEBUGCTL, DEBUGCTL_FREEZE_COUNTERS);
    write_msr(MSR_A_PMC0 + 6, WRAP - 4);
    run_switched(sled, MSR_GLOBAL_CTRL, FIXED_BIT(1) | BIT(6), NULL);
    check_caught_at(3, "counter 6 interrupts");
    tap_equal(read_msr(MSR_GLOBAL_STATUS), COUNTERS_FROZEN | BIT(6), "that freezes the counters");
    tap_equal(read_msr(MSR_FIXED_CTR0 + 1), 4, "so the others stop with it");
    write_msr(MSR_GLOBAL_OVF_CTRL, COUNTERS_FROZEN | BIT(6));
    run_switched(sled, MSR_GLOBAL_CTRL, FIXED_BIT(1) | BIT(6), NULL);
    tap_equal(read_msr(MSR_FIXED_CTR0 + 1), 4 + 10 + SWITCH_INSTRUCTIONS, "until the reset");
    write_msr(MSR_DEBUGCTL, 0);
    write_msr(MSR_EVNTSEL0 + 6, 0);
}

/* Memory that nothing has touched since the caches began to be modelled. */
static char *fresh_pages(size_t count)
{
    static _Alignas(PAGE_SIZE) char pages[160][PAGE_SIZE];
    static size_t used;
    used += count;
    return pages[used - count];
}

SWITCHED(counting, "mov $20000, %eax; 1: dec %eax; jnz 1b");
SWITCHED(guessing, "mov $5000, %ecx; mov $1, %eax\n"
                   "1: imul $1103515245, %eax; add $12345, %eax; js 2f; nop; 2: dec %ecx; jnz 1b");
SWITCHED(missing, "mov $64, %ecx; 1: mov (%rsi), %eax; add $4096 + 64, %rsi; dec %ecx; jnz 1b");

static uint32_t measure_top_down(guest_function *code, void *data)
{
    write_msr(MSR_SLOTS, 0);
    write_msr(MSR_METRICS, 0);
    run_switched(code, MSR_GLOBAL_CTRL, FIXED_BIT(3) | METRICS, data);
    uint32_t shares = (uint32_t)read_pmc(1U << 29);
    tap_equal((shares & 0xFF) + (shares >> 8 & 0xFF) + (shares >> 16 & 0xFF) + (shares >> 24), 255,
              "the shares make a whole");
    return shares;
}

static void test_top_down(void)
{
    write_msr(MSR_FIXED_CTR_CTRL, 0x1000);
    tap_between(measure_top_down(counting, NULL) & 0xFF, 250, 255, "a plain loop retires");
    tap_equal(read_msr(MSR_SLOTS), 5 * (40001 + SWITCH_INSTRUCTIONS), "with 5 slots to a cycle");

    /* A round has 5.5 instructions, and half a mispredict of 17 cycles. */
    tap_between(measure_top_down(guessing, NULL) >> 8 & 0xFF, 145, 165, "guesses are speculation");
    tap_between(measure_top_down(missing, fresh_pages(66)) >> 24, 235, 255, "misses are back end");
    write_msr(MSR_FIXED_CTR_CTRL, 0);
}

static void test_responses(void)
{
    enum { OCR = 0x01B7, LOADS = 1 << 0, STORES = 1 << 1 };
    const uint64_t from_memory = BIT(32) | BIT(26);
    write_msr(MSR_EVNTSEL0, OCR | RUNNING);
    write_msr(MSR_EVNTSEL0 + 1, (OCR + 4) | RUNNING);
    write_msr(MSR_OFFCORE_RSP_0, from_memory | LOADS);
    write_msr(MSR_OFFCORE_RSP_0 + 1, from_memory | STORES);
    run_switched(missing, MSR_GLOBAL_CTRL, 3, fresh_pages(66));
    tap_check(read_pmc(0) == 64 && read_pmc(1) == 0, "OFFCORE_RSP chooses requests and responses");
    write_msr(MSR_EVNTSEL0 + 1, 0);
}

/* PEBS. */

enum { MEMORY = 1, REGISTERS = 2, XMM = 4, BRANCHES = 8, BUFFER_FIELDS = 512 };

static struct {
    uint64_t bts[4];
    uint64_t base, index, maximum, threshold;
    uint64_t resets[GENERAL_COUNT + 4];
} area;

static uint64_t buffer[BUFFER_FIELDS];

/* Returns the number of fields that were written. */
static size_t sample(guest_function *code, uint64_t counters, uint32_t groups, void *data)
{
    area.base = area.index = (uintptr_t)buffer;
    area.maximum = (uintptr_t)(buffer + BUFFER_FIELDS);
    area.threshold = area.maximum - 1024;
    write_msr(MSR_DS_AREA, (uintptr_t)&area);
    write_msr(MSR_PEBS_DATA_CFG, groups);
    write_msr(MSR_PEBS_ENABLE, counters);
    run_switched(code, MSR_GLOBAL_CTRL, counters, data);
    write_msr(MSR_PEBS_ENABLE, 0);
    return (area.index - area.base) / sizeof buffer[0];
}

MARKS sampled[], after_sampled[], jump[], first_load[], second_load[];
SWITCHED(marked, "mov $77, %r9d; movq %r9, %xmm15" MARK(jump) "jmp sampled; ud2" MARK(
                     sampled) "inc %r9" MARK(after_sampled) "inc %r9");
SWITCHED(loading, "mov 4096(%rsi), %eax" MARK(first_load) "mov 8(%rsi), %eax" MARK(
                      second_load) "mov 16(%rsi), %eax");

static void test_groups(void)
{
    change_cr4(CR4_OSFXSR, true);
    write_msr(MSR_FIXED_CTR_CTRL, BIT(32) | 1);
    write_msr(MSR_FIXED_CTR0, WRAP - 4);
    write_msr(MSR_DEBUGCTL, DEBUGCTL_LBR);
    area.resets[GENERAL_COUNT] = 1000;
    uint32_t groups = REGISTERS | XMM | BRANCHES | 1 << 24;
    size_t fields = sample(marked, FIXED_BIT(0), groups, NULL);
    write_msr(MSR_DEBUGCTL, 0);
    write_msr(MSR_FIXED_CTR_CTRL, 0);

    const uint64_t *registers = buffer + 4;
    const uint64_t *xmm = registers + 18;
    const uint64_t *branches = xmm + 32;
    tap_equal(fields, 4 + 18 + 32 + 2 * 3, "a record has the groups that were asked for");
    tap_equal(buffer[0], (fields * 8) << 48 | groups, "and says so");
    tap_equal(buffer[1], (uintptr_t)sampled,
              "FIXED_CTR0 samples the instruction that overflows it");
    tap_equal(buffer[2], FIXED_BIT(0), "the record names the counter");
    tap_check(registers[1] == (uintptr_t)after_sampled && registers[2 + 9] == 78 && xmm[30] == 77,
              "the registers are those after the instruction");
    tap_check(branches[0] == (uintptr_t)jump && branches[1] == (uintptr_t)sampled,
              "the newest branch comes first");
    tap_equal(read_msr(MSR_FIXED_CTR0), 1000 + 1 + SWITCH_INSTRUCTIONS, "the counter is reloaded");
}

static void test_memory_group(void)
{
    enum { ALL_LOADS = 0x81D0, LOAD_LATENCY = 0x01CD, FROM_L1 = 0x1, FROM_MEMORY = 0xA };
    enum { ADDRESS = 4, SOURCE, LATENCY, MISSED_BOTH_TLBS = 0x10 };
    char *data = fresh_pages(2);
    write_msr(MSR_LOAD_LATENCY, 30);
    write_msr(MSR_EVNTSEL0, LOAD_LATENCY | ADAPTIVE | RUNNING);
    write_msr(MSR_A_PMC0, WRAP - 1);
    tap_equal(sample(loading, 1, MEMORY, data), 8,
              "one slow load arms PEBS, and the next is taken");
    tap_check(buffer[1] == (uintptr_t)first_load && buffer[ADDRESS] == (uintptr_t)data + 8,
              "the record has its addresses");
    tap_equal(buffer[SOURCE] & ~(uint64_t)MISSED_BOTH_TLBS, FROM_MEMORY, "it came from memory");
    tap_between(buffer[LATENCY], 250, 250 + 32, "which takes 250 cycles, and the TLB's");

    write_msr(MSR_EVNTSEL0, ALL_LOADS | ADAPTIVE | RUNNING);
    write_msr(MSR_A_PMC0, WRAP - 2);
    sample(loading, 1, MEMORY, data);
    tap_check(buffer[1] == (uintptr_t)second_load && buffer[ADDRESS] == (uintptr_t)data + 16 &&
                  buffer[SOURCE] == FROM_L1 && buffer[LATENCY] == 5,
              "a load from the same line takes 5, from L1");

    write_msr(MSR_EVNTSEL0, ALL_LOADS | RUNNING);
    write_msr(MSR_A_PMC0, WRAP - 2);
    tap_equal(sample(loading, 1, MEMORY, data), 4, "without the adaptive bit a record is basic");
    write_msr(MSR_EVNTSEL0, 0);
}

/* Last branch records. */

MARKS outer_call[], inner_call[], last_jump[];
SWITCHED(wandering, "mov $40, %eax; 1: dec %eax; jnz 1b; call 2f; nop; nop" MARK(
                        last_jump) "jmp 3f; 2: ret; 3:");

/* It stops recording two calls deep, after a call that has returned. */
SWITCHED(nesting, MARK(outer_call) "call 1f; jmp 4f; 1: call 3f; call 5f; 5: pop %rax" MARK(
                      inner_call) "call 2f; ret; 2: xor %eax, %eax; wrmsr; 3: ret; 4:");

/* Returns how many branches were recorded, if they were fewer than the stack holds. */
static uint64_t record(guest_function *code, uint32_t select)
{
    write_msr(MSR_LBR_SELECT, select);
    write_msr(MSR_LBR_TOP, 0);
    run_switched(code, MSR_DEBUGCTL, DEBUGCTL_LBR, NULL);
    return read_msr(MSR_LBR_TOP);
}

static void test_branch_records(void)
{
    enum { NO_KERNEL = 1, NO_CONDITIONAL = 4, NO_RETURNS = 0x20, CALL_STACK = 0x3C4 };
    uint32_t top = (uint32_t)record(wandering, 0);
    tap_equal(top, (39 + 3) % LBR_DEPTH, "the stack has 32 records");
    tap_equal(read_msr(MSR_LBR_FROM + top), (uintptr_t)last_jump, "its top is the newest");
    tap_equal(read_msr(MSR_LBR_INFO + top) & 0xFFFF, 3, "with the cycles since the one before");
    tap_equal(record(wandering, NO_CONDITIONAL), 3, "a filter drops a kind of branch");
    tap_equal(record(wandering, NO_CONDITIONAL | NO_RETURNS), 2, "or several");
    tap_equal(record(wandering, NO_KERNEL), 0, "or a ring");
    tap_check(record(nesting, CALL_STACK) == 2 &&
                  read_msr(MSR_LBR_FROM + 1) == (uintptr_t)outer_call &&
                  read_msr(MSR_LBR_FROM + 2) == (uintptr_t)inner_call,
              "a call stack has the calls that have not returned, but no call of the next address");
}

int main(void)
{
    interrupts_enable();
    test_registers();
    test_status();
    test_top_down();
    test_responses();
    test_groups();
    test_memory_group();
    test_branch_records();
    return tap_finish();
}
