/* NetBurst's counters, programmed as Linux's driver does it: the ESCR, the count, then the CCCR.
 *
 *   misuse=1    makes mistakes instead */
#include "runtime/arguments.h"
#include "semantics/x86/probe.h"

enum {
    COUNTERS = 18,
    FSB_ESCR0 = 0x3A2,
    CRU_ESCR0 = 0x3B8,
    TBPU_ESCR0 = 0x3C2,
    CRU_ESCR2 = 0x3CC,

    INSTRUCTIONS = ESCR_EVENT(0x02, 0x3),
    BRANCHES = ESCR_EVENT(0x06, 0xF),
    CYCLES = ESCR_EVENT(0x13, 0x1),
    ABSENT_EVENT = ESCR_EVENT(0x3F, 0x1),

    COMPARE = 1 << 18,
    COMPLEMENT = 1 << 19,
    HIGHEST_THRESHOLD = 15 << 20,
    EDGE = 1 << 24,

    FROM_CRU_ESCR0 = CCCR_ESCR(4) | CCCR_ANY_THREAD,
    RUNNING = FROM_CRU_ESCR0 | CCCR_ENABLE,
};

#define WRAP (1ULL << X86_COUNTER_BITS)

/* These begin by writing EDX:EAX to the MSR in ECX. The first runs 1,003 instructions. */
ASSEMBLE(turns_500, "wrmsr; mov $500, %eax; 1: dec %eax; jnz 1b; nop; wrmsr");
ASSEMBLE(sled, "wrmsr; mov $0, %eax\n" SLED(5));
ASSEMBLE(write_twice, "wrmsr; nop; nop; mov $0x7E000208, %eax; wrmsr; nop; nop");
_Static_assert((ABSENT_EVENT | ESCR_OS) == 0x7E000208, "the second write selects no event");

static void program(uint32_t counter, uint32_t escr, uint32_t event, uint64_t value)
{
    write_msr(MSR_P4_CCCR0 + counter, 0);
    write_msr(escr, event);
    write_msr(MSR_P4_COUNTER0 + counter, value);
}

static void test_registers(void)
{
    bool right = true;
    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        write_msr(MSR_P4_COUNTER0 + counter, 0x8123456700 + counter);
    }
    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        right &= read_pmc(counter) == 0x8123456700 + counter &&
                 read_pmc(1U << 31 | counter) == 0x23456700 + counter;
    }
    tap_check(right, "18 counters take 40 bits, and the fast rdpmc gives 32");
    tap_check(attempt(COUNT_KERNEL, just_rdpmc, COUNTERS, 0).protection, "there is no 19th");

    write_msr(MSR_P4_COUNTER0, 0x1234);
    tap_check(attempt(COUNT_USER, just_rdpmc, 0, 0).protection, "ring 3 may not use rdpmc");
    change_cr4(CR4_PCE, true);
    tap_equal(attempt(COUNT_USER, just_rdpmc, 0, 0).value, 0x1234, "until CR4.PCE is set");
    change_cr4(CR4_PCE, false);
}

/* The unit mask of conditional and indirect branches, over 100 branches of one kind. */
ASSEMBLE(direct_jumps, "wrmsr; .rept 100; jmp 1f; 1:\n.endr; xor %eax, %eax; wrmsr");
ASSEMBLE(returns, "wrmsr; .rept 100; push $1f; ret; 1:\n.endr; xor %eax, %eax; wrmsr");
ASSEMBLE(indirect_calls, "wrmsr; .rept 100; mov $1f, %eax; call *%eax; 1: pop %eax; .endr\n"
                         "xor %eax, %eax; wrmsr");

static uint64_t count_branch_types(guest_function *code)
{
    program(4, TBPU_ESCR0, ESCR_EVENT(0x04, 0x12) | ESCR_OS, 0);
    attempt(COUNT_KERNEL, code, MSR_P4_CCCR0 + 4, CCCR_ESCR(2) | CCCR_ANY_THREAD | CCCR_ENABLE);
    return read_pmc(4);
}

static void test_events(void)
{
    tap_equal(count_branch_types(direct_jumps), 0, "a direct jump is not of type INDIRECT");
    tap_equal(count_branch_types(returns), 100, "a return is");
    tap_equal(count_branch_types(indirect_calls), 100, "and so is an indirect call");

    static const struct {
        const char *name;
        uint32_t counter, escr, event, cccr, count;
    } rows[] = {
        {"instr_retired", 12, CRU_ESCR0, INSTRUCTIONS, CCCR_ESCR(4), 1003},
        {"the same on the second ESCR", 17, CRU_ESCR0 + 1, INSTRUCTIONS, CCCR_ESCR(4), 1003},
        {"branch_retired", 16, CRU_ESCR2, BRANCHES, CCCR_ESCR(5), 500},
        {"its taken ones", 14, CRU_ESCR2 + 1, ESCR_EVENT(0x06, 0xC), CCCR_ESCR(5), 499},
        {"retired_branch_type", 4, TBPU_ESCR0, ESCR_EVENT(0x04, 0x1E), CCCR_ESCR(2), 500},
        {"global_power_events", 0, FSB_ESCR0, CYCLES, CCCR_ESCR(6), 1003},
        {"cycles with a branch", 13, CRU_ESCR2, BRANCHES, CCCR_ESCR(5) | COMPARE, 500},
        {"cycles with none", 13, CRU_ESCR2, BRANCHES, CCCR_ESCR(5) | COMPARE | COMPLEMENT, 503},
        {"one edge of cycles", 2, FSB_ESCR0 + 1, CYCLES, CCCR_ESCR(6) | COMPARE | EDGE, 1},
        {"Linux's other way to count cycles", 12, CRU_ESCR2, ESCR_EVENT(0x0C, 0xFF),
         CCCR_ESCR(5) | COMPARE | COMPLEMENT | HIGHEST_THRESHOLD, 1003},
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        program(rows[i].counter, rows[i].escr, rows[i].event | ESCR_OS, 0);
        attempt(COUNT_KERNEL, turns_500, MSR_P4_CCCR0 + rows[i].counter,
                rows[i].cccr | CCCR_ANY_THREAD | CCCR_ENABLE);
        tap_equal(read_pmc(rows[i].counter), rows[i].count, "%s", rows[i].name);
    }
}

static void overflow_in_sled(void)
{
    program(12, CRU_ESCR0, INSTRUCTIONS | ESCR_OS, WRAP - 3);
    attempt(COUNT_KERNEL, sled, MSR_P4_CCCR0 + 12, RUNNING | CCCR_INTERRUPT);
}

static void test_overflow(void)
{
    apic_write(APIC_LVTPC, LVT_NMI);
    watch(VECTOR_NMI);
    overflow_in_sled();
    check_caught_at(3, "the interrupt comes on the event after the wrap");
    tap_equal(apic_read(APIC_LVTPC), LVT_NMI | LVT_MASKED, "and masks LVTPC");
    tap_equal(read_msr(MSR_P4_CCCR0 + 12), RUNNING | CCCR_INTERRUPT | CCCR_OVERFLOW,
              "the CCCR has its flag");

    write_msr(MSR_P4_CCCR0 + 12, RUNNING);
    tap_equal(read_msr(MSR_P4_CCCR0 + 12), RUNNING, "which a write clears");
    write_msr(MSR_P4_COUNTER0 + 12, WRAP - 1);
    tap_equal(read_msr(MSR_P4_CCCR0 + 12), RUNNING | CCCR_OVERFLOW,
              "-1 written to a running counter sets it again");
}

static void test_cascade(void)
{
    program(12, CRU_ESCR0, INSTRUCTIONS | ESCR_USR, WRAP - 300);
    program(14, CRU_ESCR0 + 1, INSTRUCTIONS | ESCR_USR, 0);
    write_msr(MSR_P4_CCCR0 + 14, FROM_CRU_ESCR0 | CCCR_CASCADE);
    write_msr(MSR_P4_CCCR0 + 12, RUNNING);
    run_in_user_mode(spin, 100);
    tap_equal(read_pmc(14), 0, "a cascaded counter waits");
    run_in_user_mode(spin, 100);
    tap_equal(read_pmc(14), 2 * 204 - 300, "and counts from the other's overflow on");
    write_msr(MSR_P4_CCCR0 + 12, RUNNING);
    run_in_user_mode(spin, 100);
    tap_equal(read_pmc(14), 2 * 204 - 300, "until that flag is cleared");
}

static void test_precise_samples(void)
{
    enum { BASE = 4, INDEX, MAXIMUM, THRESHOLD, RESET_LOW, RESET_HIGH };
    enum { IP = 1, ECX = 4, FIELDS = 10, PEBS_ENABLE = 1 << 25, PERIOD = 20 };
    static volatile uint32_t records[8][FIELDS];
    static volatile uint32_t area[RESET_HIGH + 1];
    area[BASE] = area[INDEX] = (uintptr_t)records;
    area[MAXIMUM] = (uintptr_t)records + sizeof records;
    area[THRESHOLD] = area[MAXIMUM] + 1;
    area[RESET_LOW] = 1U - PERIOD;
    area[RESET_HIGH] = 0xFF;
    write_msr(MSR_DS_AREA, (uintptr_t)area);
    write_msr(MSR_PEBS_ENABLE, PEBS_ENABLE);
    program(16, CRU_ESCR0, INSTRUCTIONS | ESCR_USR, WRAP + 1 - PERIOD);
    write_msr(MSR_P4_CCCR0 + 16, RUNNING);
    run_in_user_mode(spin, 30);
    write_msr(MSR_PEBS_ENABLE, 0);

    tap_equal(area[INDEX], (uintptr_t)records[3], "PEBS samples 64 instructions 3 times");
    bool right = true;
    for (uint32_t i = 0; i < 3; i++) {
        /* Two instructions come before the loop, whose first is 4 bytes into the function. */
        right &= records[i][ECX] == 30 - (PERIOD * (i + 1) - 2) / 2 &&
                 records[i][IP] == (uintptr_t)spin + 4;
    }
    tap_check(right, "each record has the registers after its instruction");
}

static void test_misuse(void)
{
    apic_write(APIC_LVTPC, LVT_NMI);
    watch(VECTOR_NMI);
    program(12, CRU_ESCR0, INSTRUCTIONS | ESCR_OS, WRAP - 3);
    write_msr(MSR_P4_CCCR0 + 12, FROM_CRU_ESCR0 | CCCR_INTERRUPT);
    spin(100);
    tap_check(read_pmc(12) == WRAP - 3 && caught_count == 0,
              "with the enable bit clear there is no count and no interrupt");

    overflow_in_sled();
    overflow_in_sled();
    tap_equal(caught_count, 1, "without unmasking, two overflows give one interrupt");

    program(12, CRU_ESCR0, 0, 0);
    write_msr(MSR_P4_CCCR0 + 12, RUNNING);
    attempt(COUNT_KERNEL, write_twice, CRU_ESCR0, INSTRUCTIONS | ESCR_OS);
    tap_equal(read_pmc(12), 4, "a change to an event that the chip lacks freezes the count");
}

int main(void)
{
    if (argument_number("misuse", 0) != 0) {
        test_misuse();
        return tap_finish();
    }
    test_registers();
    test_events();
    test_overflow();
    test_cascade();
    test_precise_samples();
    return tap_finish();
}
