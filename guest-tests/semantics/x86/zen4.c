/* Zen 4's global control, merged pairs, branch records and IBS. The numbers are from AMD's manual,
 * and are not shared with the model. */
#include "semantics/x86/switched.h"

#define MSR_LBR_SELECT 0xC000010E
#define MSR_STATUS 0xC0000300
#define MSR_STATUS_SET 0xC0000303
#define MSR_SELECT(n) (0xC0010200 + 2 * (n))
#define MSR_COUNTER(n) (0xC0010201 + 2 * (n))
#define MSR_LBR_FROM(age) (0xC0010300 + 2 * (age))
#define MSR_LBR_TO(age) (0xC0010301 + 2 * (age))
#define MSR_FETCH_CONTROL 0xC0011030
#define MSR_FETCH_ADDRESS 0xC0011031
#define MSR_OP_CONTROL 0xC0011033
#define MSR_OP_RIP 0xC0011034
#define MSR_OP_DATA 0xC0011035
#define MSR_OP_DATA2 0xC0011036
#define MSR_OP_DATA3 0xC0011037
#define MSR_DATA_ADDRESS 0xC0011038
#define MSR_BRANCH_TARGET 0xC001103B

#define BIT(number) (1ULL << (number))
#define WRAP BIT(48)
#define MERGE (0xF000000FF | EVNTSEL_EN)
#define COUNTERS_FROZEN BIT(59)

enum { INSTRUCTIONS = P6_INST_RETIRED | EVNTSEL_OS | EVNTSEL_EN, APIC_EILVT0 = 0x500 };

enum { SLED_INSTRUCTIONS = 10 + SWITCH_INSTRUCTIONS };
SWITCHED(sled, "xor %eax, %eax\n" SLED(9));

static void test_registers(void)
{
    struct cpuid leaf = read_cpuid(0x80000022);
    tap_check((leaf.eax & 3) == 3 && (leaf.ebx & 0x3FF) == (16 << 4 | 6),
              "there are 6 counters of PerfMonV2, and 16 records of LbrExtV2");
    tap_equal(read_msr(MSR_AMD_GLOBAL_CTRL), 0x3F, "the counters are enabled globally at reset");
    write_msr(MSR_AMD_GLOBAL_CTRL, 0);
    write_msr(MSR_AMD_PERFCTR0 + 3, 0x123456789ABC);
    tap_equal(read_msr(MSR_COUNTER(3)), 0x123456789ABC, "a legacy counter is one of the six");
    write_msr(MSR_STATUS_SET, 0x21);
    write_msr(MSR_AMD_GLOBAL_CLEAR, 0x01);
    tap_equal(read_msr(MSR_STATUS), 0x20, "the status is set and cleared by the bit");
    write_msr(MSR_AMD_GLOBAL_CLEAR, 0x20);
}

static void test_overflow(void)
{
    watch(VECTOR_OVERFLOW);
    apic_write(APIC_LVTPC, VECTOR_OVERFLOW);
    write_msr(MSR_DEBUGCTL, DEBUGCTL_FREEZE_COUNTERS);
    write_msr(MSR_SELECT(5), INSTRUCTIONS | EVNTSEL_INT);
    write_msr(MSR_COUNTER(5), WRAP - 4);
    run_switched(sled, MSR_AMD_GLOBAL_CTRL, BIT(5), NULL);
    check_caught_at(3, "counter 5 interrupts");
    tap_equal(apic_read(APIC_LVTPC), VECTOR_OVERFLOW, "that leaves LVTPC unmasked");
    tap_check(read_msr(MSR_STATUS) == (COUNTERS_FROZEN | BIT(5)) && read_pmc(5) == 0,
              "and freezes the counters");
    write_msr(MSR_AMD_GLOBAL_CLEAR, COUNTERS_FROZEN | BIT(5));
    run_switched(sled, MSR_AMD_GLOBAL_CTRL, BIT(5), NULL);
    tap_equal(read_pmc(5), SLED_INSTRUCTIONS, "until the status is cleared");
    write_msr(MSR_DEBUGCTL, 0);
    write_msr(MSR_SELECT(5), 0);
}

static void test_merged_pair(void)
{
    write_msr(MSR_SELECT(3), MERGE);
    write_msr(MSR_SELECT(2), INSTRUCTIONS);
    write_msr(MSR_COUNTER(3), 7);
    write_msr(MSR_COUNTER(2), WRAP - 1);
    run_switched(sled, MSR_AMD_GLOBAL_CTRL, BIT(2) | BIT(3), NULL);
    tap_equal(read_pmc(2), 8 * WRAP + SLED_INSTRUCTIONS - 1, "a merged pair has 64 bits");
    tap_equal(read_msr(MSR_STATUS), 0, "so the carry out of 48 is no overflow");
    write_msr(MSR_SELECT(2), 0);
    write_msr(MSR_SELECT(3), 0);
}

MARKS call[], loop[], last_jump[], after_jump[];
SWITCHED(wandering, "mov $40, %eax; 1: dec %eax" MARK(loop) "jnz 1b" MARK(call) "call 2f" MARK(
                        last_jump) "jmp after_jump; 2: ret" MARK(after_jump));

static uint64_t source(uint32_t age)
{
    return read_msr(MSR_LBR_FROM(age)) & ~BIT(63);
}

static void test_branch_records(void)
{
    enum { NO_RETURNS = 0x20 };
    run_switched(wandering, MSR_AMD_DEBUG_EXTENSION, AMD_DEBUG_EXTENSION_LBR, NULL);
    tap_check(source(0) == (uintptr_t)last_jump && source(2) == (uintptr_t)call &&
                  source(15) == (uintptr_t)loop,
              "the records go by age");
    tap_equal(read_msr(MSR_LBR_TO(0)), BIT(63) | (uintptr_t)after_jump, "and are marked as valid");
    write_msr(MSR_LBR_SELECT, NO_RETURNS);
    run_switched(wandering, MSR_AMD_DEBUG_EXTENSION, AMD_DEBUG_EXTENSION_LBR, NULL);
    tap_equal(source(1), (uintptr_t)call, "a filter drops a kind of branch");
}

/* IBS. The 16th instruction of each of these has the label. */

MARKS tagged_load[], tagged_store[], tagged_jump[], target[], tagged_fetch[];
#define FIFTEEN ".rept 15; nop; .endr"
SWITCHED(loading, FIFTEEN MARK(tagged_load) "mov 8(%rsi), %rax");
SWITCHED(storing, FIFTEEN MARK(tagged_store) "lock incw 63(%rsi)");
SWITCHED(jumping, FIFTEEN MARK(tagged_jump) "jmp target; ud2" MARK(target));
SWITCHED(fetching, MARK(tagged_fetch) ".rept 1000; nop; .endr");

static struct {
    uint32_t control_msr, count;
    uint64_t control;
} tag;

static void take_tag(struct machine_frame *frame)
{
    (void)frame;
    tag.control = read_msr(tag.control_msr);
    tag.count++;
    write_msr(tag.control_msr, 0);
}

static void sample(guest_function *code, uint32_t control_msr, uint64_t control, void *data)
{
    tag.control_msr = control_msr;
    tag.count = 0;
    run_switched(code, control_msr, control | 1, data);
}

static void test_operations(void)
{
    enum { L3_MISSES_ONLY = 1 << 16, ENABLE = 1 << 17, VALID = 1 << 18, OPERATIONS = 1 << 19 };
    enum { LOAD = 1 << 0, STORE = 1 << 1, MISS = 1 << 7, SPLIT = 1 << 8, LOCKED = 1 << 15 };
    enum { KINDS = LOAD | STORE | SPLIT | LOCKED, WIDTH_SHIFT = 22, FROM_MEMORY = 3 };
    static _Alignas(PAGE_SIZE) char data[PAGE_SIZE];
    sample(loading, MSR_OP_CONTROL, ENABLE | OPERATIONS, data);
    uint64_t access = read_msr(MSR_OP_DATA3);
    tap_check(tag.count == 1 && (tag.control & VALID) != 0, "IBS interrupts with a valid sample");
    tap_equal(read_msr(MSR_OP_RIP), (uintptr_t)tagged_load, "of the 16th instruction");
    tap_equal(read_msr(MSR_DATA_ADDRESS), (uintptr_t)data + 8, "with its data address");
    tap_check((access & (KINDS | MISS)) == (LOAD | MISS) && (access >> WIDTH_SHIFT & 0xF) == 4,
              "it was a load of 8 bytes that missed");
    tap_check(read_msr(MSR_OP_DATA2) == FROM_MEMORY && (access >> 32 & 0xFFFF) == 10 + 36 + 200,
              "and waited for memory");

    sample(loading, MSR_OP_CONTROL, ENABLE | OPERATIONS | L3_MISSES_ONLY, data);
    tap_equal(tag.count, 0, "L3MissOnly drops a load that hits");
    sample(loading, MSR_OP_CONTROL, ENABLE | OPERATIONS | L3_MISSES_ONLY, data + 1024);
    tap_equal(tag.count, 1, "and keeps one that misses");

    sample(storing, MSR_OP_CONTROL, ENABLE, data);
    tap_check(read_msr(MSR_OP_RIP) == (uintptr_t)tagged_store &&
                  (read_msr(MSR_OP_DATA3) & KINDS) == KINDS,
              "counting cycles, it finds a locked access that crosses a line");

    sample(jumping, MSR_OP_CONTROL, ENABLE | OPERATIONS, NULL);
    tap_check(read_msr(MSR_OP_RIP) == (uintptr_t)tagged_jump &&
                  (read_msr(MSR_OP_DATA) >> 34 & 0xB) == 0xA &&
                  read_msr(MSR_BRANCH_TARGET) == (uintptr_t)target,
              "a taken branch has its target");
}

static void test_fetches(void)
{
    enum { FETCH = 32 };
    sample(fetching, MSR_FETCH_CONTROL, BIT(48), NULL);
    tap_check(tag.count == 1 && (tag.control >> 49 & 3) == 3, "a fetch is sampled and completes");
    tap_between(read_msr(MSR_FETCH_ADDRESS) - (uintptr_t)tagged_fetch, 14 * FETCH, 16 * FETCH,
                "it is the 16th");
}

int main(void)
{
    interrupts_enable();
    test_registers();
    test_overflow();
    test_merged_pair();
    test_branch_records();
    x86_set_handler(VECTOR_NMI, take_tag);
    apic_write(APIC_EILVT0, LVT_NMI);
    test_operations();
    test_fetches();
    return tap_finish();
}
