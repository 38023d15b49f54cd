/* Counters that have an event select, and the exact instructions at which accesses to them act. */
#include "semantics/x86/probe.h"

enum { KERNEL_INSTRUCTIONS = P6_INST_RETIRED | EVNTSEL_OS };

#define COUNTER_MASK ((1ULL << X86_COUNTER_BITS) - 1)

/* These begin by writing EDX:EAX to the MSR in ECX. */
ASSEMBLE(write_and_disable, "wrmsr; mov $0, %eax; wrmsr");
ASSEMBLE(write_and_read, "wrmsr; rdmsr");
ASSEMBLE(write_and_rdpmc, "wrmsr; xor %ecx, %ecx; rdpmc");
ASSEMBLE(write_and_500_turns, "wrmsr; mov $500, %eax; 1: dec %eax; jnz 1b; wrmsr");
ASSEMBLE(write_and_sled, "wrmsr; mov $0, %eax\n" SLED(5));
ASSEMBLE(write_and_switch,
         "wrmsr; nop; nop; nop\n"
         "add $" TEXT(P6_BR_INST_RETIRED - P6_INST_RETIRED) ", %eax; wrmsr\n"
                                                            "jmp 1f; 1: nop; mov $0, %eax; wrmsr");

/* These return the difference between two reads. */
ASSEMBLE(rdpmc_twice, "rdpmc; push %eax; nop; rdpmc; pop %ecx; sub %ecx, %eax");
ASSEMBLE(rdmsr_twice, "rdmsr; push %eax; nop; rdmsr; pop %ecx; sub %ecx, %eax");

static int64_t result(enum counter_levels level, guest_function *code, uint32_t ecx, uint64_t value)
{
    struct outcome outcome = attempt(level, code, ecx, value);
    return outcome.faulted ? -1 : (int64_t)outcome.value;
}

static int64_t count_from_zero(guest_function *code, uint32_t select)
{
    enable_globally();
    write_msr(MSR_PERFCTR0, 0);
    attempt(COUNT_KERNEL, code, MSR_EVNTSEL0, select | EVNTSEL_EN);
    return (int64_t)read_pmc(0);
}

static void test_registers(void)
{
    tap_check((read_msr(MSR_EVNTSEL0) | read_msr(MSR_EVNTSEL1) | read_pmc(0) | read_pmc(1)) == 0,
              "the selects and counters are 0 at reset");
    write_msr(MSR_PERFCTR1, 0xFF12345678);
    tap_equal((int64_t)read_msr(MSR_PERFCTR1), 0x12345678, "a write to a counter ignores EDX");
    write_msr(MSR_PERFCTR1, 0x80000001);
    tap_equal((int64_t)read_msr(MSR_PERFCTR1), 0xFF80000001, "and extends bit 31 to 40 bits");
    tap_equal((int64_t)read_pmc(1), 0xFF80000001, "rdpmc gives all 40");

    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_USER, OVERFLOW_SILENT);
    counter_write(0, INT32_MAX);
    run_sequence(COUNT_USER, spin, 1);
    tap_equal((int64_t)read_pmc(0), INT32_MAX + 4LL + 2, "counting carries past bit 31");
    tap_equal(read_msr(MSR_EVNTSEL0) & ~(uint64_t)EVNTSEL_EN, P6_INST_RETIRED | EVNTSEL_USR,
              "a select reads back");
    counter_release(0);
}

static void test_rdpmc(void)
{
    write_msr(MSR_PERFCTR0, 0x1234);
    tap_equal(result(COUNT_KERNEL, just_rdpmc, 0, UINT64_MAX), 0x1234, "ring 0 may use rdpmc");
    struct outcome refused = attempt(COUNT_USER, just_rdpmc, 0, 77);
    tap_check(refused.protection && refused.value == 77,
              "ring 3 gets #GP(0) while CR4.PCE is clear");

    change_cr4(CR4_PCE, true);
    tap_equal(result(COUNT_USER, just_rdpmc, 0, 0), 0x1234, "and the value while it is set");
    tap_equal(result(COUNT_KERNEL, just_rdpmc, 0, 0), 0x1234, "as ring 0 still does");
    for (enum counter_levels level = COUNT_USER; level <= COUNT_KERNEL; level++) {
        tap_check(attempt(level, just_rdpmc, 2, 0).protection &&
                      attempt(level, just_rdpmc, 1U << 30 | 3, 0).protection,
                  "%s mode: a counter that does not exist gives #GP(0)", level_name(level));
    }
    tap_check(attempt(COUNT_USER, just_rdmsr, MSR_PERFCTR0, 0).protection &&
                  attempt(COUNT_USER, just_wrmsr, MSR_PERFCTR0, 0).protection &&
                  read_pmc(0) == 0x1234,
              "CR4.PCE does not open the MSRs to ring 3");

    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_USER, OVERFLOW_SILENT);
    counters_start();
    tap_equal(result(COUNT_USER, rdpmc_twice, 0, 0), 3, "ring 3 sees its own instructions counted");
    counters_stop();
    counter_release(0);
    change_cr4(CR4_PCE, false);
    tap_check(attempt(COUNT_USER, just_rdpmc, 0, 0).protection, "clearing CR4.PCE closes it again");
}

static void test_boundaries(void)
{
    tap_equal(count_from_zero(write_and_disable, KERNEL_INSTRUCTIONS), 2,
              "the write that enables is not counted, and the one that disables is");
    tap_equal(count_from_zero(write_and_500_turns, P6_BR_INST_RETIRED | EVNTSEL_OS), 500,
              "500 turns of dec and jnz are 500 branches");
    tap_equal(count_from_zero(write_and_switch, KERNEL_INSTRUCTIONS), 5 + 1,
              "the write that changes the event counts under the old one");

    write_msr(MSR_PERFCTR0, 0);
    tap_equal(result(COUNT_KERNEL, write_and_rdpmc, MSR_EVNTSEL0, KERNEL_INSTRUCTIONS | EVNTSEL_EN),
              1, "a read does not include itself");
    tap_equal(result(COUNT_KERNEL, rdpmc_twice, 0, 0), 3, "but the next rdpmc includes it");
    tap_equal(result(COUNT_KERNEL, rdmsr_twice, MSR_PERFCTR0, 0), 3, "and so does the next rdmsr");
    tap_equal(result(COUNT_KERNEL, write_and_read, MSR_PERFCTR0, 1000), 1000,
              "a write to a running counter leaves exactly its value");
    tap_equal(result(COUNT_KERNEL, write_and_read, MSR_PERFCTR0, UINT32_MAX), COUNTER_MASK,
              "even -1");
    tap_equal(result(COUNT_KERNEL, write_and_rdpmc, MSR_PERFCTR0, UINT32_MAX), 0,
              "which one more event wraps to 0");
    write_msr(MSR_EVNTSEL0, 0);
}

static void test_shared_enable(void)
{
    x86_counter_select(1, KERNEL_INSTRUCTIONS);
    count_from_zero(write_and_disable, 0);
    tap_equal((int64_t)read_pmc(1), 2, "the enable bit of EVNTSEL0 starts and stops counter 1");
    tap_equal((int64_t)read_pmc(0), 0, "while counter 0, with no event, stays still");
    counter_release(1);
}

static void test_interrupts(void)
{
    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_KERNEL, OVERFLOW_MASKABLE);
    interrupts_enable();
    counters_start();
    watch(VECTOR_OVERFLOW);
    attempt(COUNT_KERNEL, write_and_sled, MSR_PERFCTR0, UINT32_MAX);
    check_caught_at(0, "-1 written to a running counter interrupts after one more event");

    tap_equal(apic_read(APIC_LVTPC),
              VECTOR_OVERFLOW | (x86_chip() == CHIP_PENTIUM_3 ? 0 : LVT_MASKED),
              "delivery masks LVTPC, except on a Pentium III");

    apic_write(APIC_LVTPC, VECTOR_OVERFLOW);
    watch(VECTOR_OVERFLOW);
    attempt(COUNT_KERNEL, write_and_sled, MSR_PERFCTR0, (uint32_t)-4);
    check_caught_at(3, "a second overflow interrupts again");
    apic_write(APIC_LVTPC, VECTOR_OVERFLOW);

    watch(VECTOR_OVERFLOW);
    attempt(COUNT_KERNEL, write_and_read, MSR_PERFCTR0, (uint32_t)-100);
    write_msr(MSR_PERFCTR0, 0);
    spin(100);
    tap_equal(caught_count, 0, "writing 0 over a negative count is no overflow");
    counters_stop();

    write_msr(MSR_PERFCTR0, (uint32_t)-2);
    attempt(COUNT_KERNEL, write_and_disable, x86_prepare_switch()->msr,
            x86_prepare_switch()->start);
    tap_equal(caught_count, 1, "the write that disables a counter can overflow it");
    interrupts_disable();
}

int main(void)
{
    test_registers();
    test_rdpmc();
    test_boundaries();
    if (x86_chip() != CHIP_CORE_2) {
        test_shared_enable();
    }
    test_interrupts();
    return tap_finish();
}
