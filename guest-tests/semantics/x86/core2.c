/* What version 2 of the architectural PMU adds: fixed counters, global control and freezing. */
#include "semantics/x86/probe.h"

enum {
    KERNEL_INSTRUCTIONS = P6_INST_RETIRED | EVNTSEL_OS | EVNTSEL_EN,
    FIXED_COUNT = 3,
    FIXED_OS = 1,
    FIXED_USR = 2,
    FIXED_PMI = 8,
    EVERY_FIELD = 0x111,
    RDPMC_FIXED = 1 << 30,
};

#define FIXED_BIT(fixed) (1ULL << (32 + (fixed)))
#define ALL_COUNTERS (FIXED_BIT(0) | FIXED_BIT(1) | FIXED_BIT(2) | 3)
#define WRAP (1ULL << X86_COUNTER_BITS)

/* These run between two writes to the MSR in ECX, the second of 0: 10 and 8 instructions. */
#define STOP "xor %eax, %eax; xor %edx, %edx; wrmsr"
ASSEMBLE(three_turns, "wrmsr; mov $3, %eax; 1: dec %eax; jnz 1b\n" STOP);
ASSEMBLE(sled, "wrmsr; xor %eax, %eax\n" SLED(4) STOP);
ASSEMBLE(write_and_step, "wrmsr; nop");

static void run_enabled(guest_function *code, uint64_t counters)
{
    attempt(COUNT_KERNEL, code, MSR_GLOBAL_CTRL, counters);
}

static void reset(void)
{
    write_msr(MSR_GLOBAL_CTRL, 0);
    write_msr(MSR_FIXED_CTR_CTRL, 0);
    for (uint32_t i = 0; i < COUNTER_COUNT; i++) {
        write_msr(MSR_EVNTSEL0 + i, 0);
        write_msr(MSR_PERFCTR0 + i, 0);
    }
    for (uint32_t i = 0; i < FIXED_COUNT; i++) {
        write_msr(MSR_FIXED_CTR0 + i, 0);
    }
    write_msr(MSR_GLOBAL_OVF_CTRL, ALL_COUNTERS);
}

static void test_discovery(void)
{
    struct cpuid leaf = read_cpuid(0xA);
    tap_equal(leaf.eax, 0x07280202, "leaf 0xA: version 2, with 2 counters of 40 bits and 7 events");
    tap_equal(leaf.ebx, 0, "none of the events is missing");
    tap_equal(leaf.edx, X86_COUNTER_BITS << 5 | FIXED_COUNT, "there are 3 fixed ones of 40 bits");
    tap_equal(read_msr(MSR_PERF_CAPABILITIES), 0xC1, "LBR has format 1, and PEBS is trap-like");
    tap_equal(read_msr(MSR_GLOBAL_CTRL), 3, "the general counters are enabled globally at reset");
    tap_check(attempt(COUNT_KERNEL, just_wrmsr, MSR_GLOBAL_STATUS, 0).protection,
              "the status is read-only");
}

static void test_fixed_registers(void)
{
    for (uint32_t i = 0; i < FIXED_COUNT; i++) {
        write_msr(MSR_FIXED_CTR0 + i, 0x0123456789 + i);
        tap_equal(read_msr(MSR_FIXED_CTR0 + i), 0x0123456789 + i, "fixed counter %u is wide", i);
        tap_equal(read_pmc(RDPMC_FIXED | i), 0x0123456789 + i, "rdpmc reads it with bit 30");
    }
    tap_check(attempt(COUNT_KERNEL, just_rdpmc, 64, 0).protection &&
                  attempt(COUNT_KERNEL, just_rdpmc, 1U << 31, 0).protection,
              "rdpmc refuses a high number, and the fast form");
}

static void test_global_control(void)
{
    static const uint32_t numbers[] = {0, 1, RDPMC_FIXED, RDPMC_FIXED | 1, RDPMC_FIXED | 2};
    static const uint64_t bits[] = {1, 2, FIXED_BIT(0), FIXED_BIT(1), FIXED_BIT(2)};
    reset();
    write_msr(MSR_EVNTSEL0, KERNEL_INSTRUCTIONS);
    write_msr(MSR_EVNTSEL1, KERNEL_INSTRUCTIONS);
    write_msr(MSR_FIXED_CTR_CTRL, FIXED_OS * EVERY_FIELD);
    for (size_t i = 0; i < LENGTH(bits); i++) {
        run_enabled(three_turns, bits[i]);
        bool right = true;
        for (size_t j = 0; j < LENGTH(numbers); j++) {
            right &= read_pmc(numbers[j]) == (j <= i ? 10 : 0);
        }
        tap_check(right, "a global bit runs counter 0x%x alone, from write to write", numbers[i]);
    }

    reset();
    write_msr(MSR_FIXED_CTR_CTRL, FIXED_USR * EVERY_FIELD);
    write_msr(MSR_GLOBAL_CTRL, ALL_COUNTERS);
    run_in_user_mode(spin, 500);
    for (uint32_t i = 0; i < FIXED_COUNT; i++) {
        /* Besides the loop: the call, the argument, the return, and int with its cycle of entry. */
        tap_equal(read_pmc(RDPMC_FIXED | i), 1000 + 4 + (i != 0), "fixed counter %u in ring 3", i);
    }
}

static void test_status(void)
{
    reset();
    write_msr(MSR_EVNTSEL1, KERNEL_INSTRUCTIONS);
    write_msr(MSR_FIXED_CTR_CTRL, FIXED_OS * EVERY_FIELD);
    write_msr(MSR_PERFCTR1, (uint32_t)(1 - 10));
    write_msr(MSR_FIXED_CTR0, WRAP - 10);
    write_msr(MSR_FIXED_CTR0 + 1, WRAP - 11);
    run_enabled(three_turns, ALL_COUNTERS);
    tap_equal(read_pmc(1), 1, "a counter preset to 1 minus the count ends at 1");
    tap_equal(read_msr(MSR_GLOBAL_STATUS), FIXED_BIT(0) | 2, "those that wrap set their status");
    write_msr(MSR_GLOBAL_OVF_CTRL, FIXED_BIT(0));
    tap_equal(read_msr(MSR_GLOBAL_STATUS), 2, "a write to OVF_CTRL clears the bits that it names");

    reset();
    write_msr(MSR_EVNTSEL0, KERNEL_INSTRUCTIONS);
    write_msr(MSR_GLOBAL_CTRL, 1);
    attempt(COUNT_KERNEL, write_and_step, MSR_PERFCTR0, UINT32_MAX);
    tap_equal(read_msr(MSR_GLOBAL_STATUS), 1, "-1 written to a running counter sets its status");
}

static uint64_t control_in_handler, count_in_handler;

static void note_state(struct machine_frame *frame)
{
    control_in_handler = read_msr(MSR_GLOBAL_CTRL);
    count_in_handler = read_pmc(0);
    catch_trap(frame);
}

static void overflow_fixed_counter(uint32_t fixed)
{
    write_msr(MSR_EVNTSEL0, KERNEL_INSTRUCTIONS);
    write_msr(MSR_PERFCTR0, 0);
    write_msr(MSR_FIXED_CTR_CTRL, (uint64_t)(FIXED_OS | FIXED_PMI) << 4 * fixed);
    write_msr(MSR_FIXED_CTR0 + fixed, WRAP - 3);
    apic_write(APIC_LVTPC, LVT_NMI);
    watch(VECTOR_NMI);
    x86_set_handler(VECTOR_NMI, note_state);
    run_enabled(sled, ALL_COUNTERS);
}

static void test_interrupts(void)
{
    for (uint32_t fixed = 0; fixed < FIXED_COUNT; fixed++) {
        reset();
        overflow_fixed_counter(fixed);
        check_caught_at(2, "a fixed counter interrupts right after the instruction that wraps it");
    }
    overflow_fixed_counter(FIXED_COUNT - 1);
    check_caught_at(2, "and again while its status bit is still set");
    tap_check(control_in_handler == ALL_COUNTERS && count_in_handler > 3,
              "the counters run on into the handler");

    reset();
    write_msr(MSR_DEBUGCTL, DEBUGCTL_FREEZE_COUNTERS);
    overflow_fixed_counter(0);
    tap_equal(control_in_handler, 0, "freezing clears the global enable bits");
    tap_equal(count_in_handler, 3, "so every counter stops at the overflow");
    write_msr(MSR_DEBUGCTL, 0);
}

int main(void)
{
    test_discovery();
    test_fixed_registers();
    test_global_control();
    test_status();
    test_interrupts();
    reset();
    return tap_finish();
}
