/* What PMUv3 has beyond the portable counters. */
#include "semantics/aarch64/probe.h"

enum { E = 1, P = 2, C = 4, D = 8, LC = 0x40, SW_INCR = 0x00, INSTRUCTIONS = 0x08, CHAIN = 0x1e };
enum { USER_EN = 1, USER_SW = 2, USER_CR = 4, USER_ER = 8 };
#define CYCLES (UINT64_C(1) << 31)
#define NOT_EL1 (1U << 31)
#define NOT_EL0 (1U << 30)
#define NSK (1U << 29)

/* With PMCR_EL0 from x0, 203 instructions count. */
PROBE(count, "msr pmcr_el0, x0; mov x1, #100; 1: subs x1, x1, #1; b.ne 1b; bic x0, x0, #7;"
             "msr pmcr_el0, x0");
enum { COUNTED = 203 };

PROBE(read_cycles, "mrs x0, pmccntr_el0");
PROBE(write_cycles, "msr pmccntr_el0, x0");
PROBE(read_counter, "mrs x0, pmevcntr1_el0");
PROBE(increment, "msr pmswinc_el0, x0");
PROBE(read_control, "mrs x0, pmcr_el0");
PROBE(read_enables, "mrs x0, pmuserenr_el0");
PROBE(write_enables, "msr pmuserenr_el0, x0");
PROBE(read_interrupts, "mrs x0, pmintenset_el1");
PROBE(read_absent, "mrs x0, pmevcntr6_el0");

static void enable_only(uint64_t counters)
{
    write_system(pmcntenclr_el0, UINT64_MAX);
    write_system(pmovsclr_el0, UINT64_MAX);
    write_system(pmcntenset_el0, counters);
}

static void test_registers(void)
{
    tap_equal(read_system(pmcr_el0) >> 11 & 31, 6, "there are six event counters");
    enable_only(UINT64_MAX);
    tap_equal(read_system(pmcntenclr_el0), CYCLES | 0x3f, "and only their bits can be set");
    tap_equal(try_at(1, read_absent, 0), SYNDROME(UNKNOWN, 0), "a seventh is undefined");
    write_system(pmselr_el0, 3);
    write_system(pmxevtyper_el0, NOT_EL0 | INSTRUCTIONS);
    write_system(pmevcntr3_el0, 0x123456789);
    tap_equal(read_system(pmevtyper3_el0), NOT_EL0 | INSTRUCTIONS, "PMSELR_EL0 reaches a type");
    tap_equal(read_system(pmxevcntr_el0), 0x23456789, "and a count, which has 32 bits");
    write_system(pmselr_el0, 31);
    write_system(pmxevtyper_el0, NOT_EL0 | INSTRUCTIONS);
    tap_equal(read_system(pmccfiltr_el0), NOT_EL0, "31 reaches the cycle counter's filter");
    tap_equal(read_system(pmceid0_el0) & (1 << INSTRUCTIONS | 1 << CHAIN | 1 << 0x0f),
              1 << INSTRUCTIONS | 1 << CHAIN,
              "PMCEID0_EL0 has the events that count, and no others");
}

static void test_cycle_counter(void)
{
    enable_only(CYCLES);
    write_cycles(0x1ffffff80);
    count(E);
    tap_equal(read_cycles(0), 0x1ffffff80 + COUNTED, "the cycle counter has 64 bits");
    tap_equal(read_system(pmovsclr_el0), CYCLES, "but overflows from bit 31");
    enable_only(CYCLES);
    write_cycles(0x1ffffff80);
    count(E | LC | D);
    tap_equal(read_cycles(0), 0x1ffffff80 + COUNTED, "LC keeps the count, and overrides D");
    tap_equal(read_system(pmovsclr_el0), 0, "and moves the overflow");
    write_cycles(-UINT64_C(3));
    count(E | LC);
    tap_check(read_cycles(0) == COUNTED - 3 && read_system(pmovsset_el0) == CYCLES, "to bit 63");
    count(E | C | D);
    tap_equal(read_cycles(0), COUNTED / 64, "D divides by 64");
}

static void test_events(void)
{
    enable_only(0xf);
    write_system(pmevtyper0_el0, INSTRUCTIONS);
    write_system(pmevtyper1_el0, CHAIN);
    write_system(pmevtyper2_el0, NOT_EL1 | INSTRUCTIONS);
    write_system(pmevtyper3_el0, NOT_EL1 | NSK | INSTRUCTIONS);
    count(E | P);
    tap_equal(read_system(pmevcntr2_el0), 0, "P leaves out EL1");
    tap_equal(read_system(pmevcntr3_el0), COUNTED, "unless NSK is set too");
    write_system(pmevcntr0_el0, -3U);
    write_system(pmevcntr1_el0, -1U);
    count(E);
    tap_check(read_system(pmevcntr0_el0) == COUNTED - 3 && read_counter(0) == 0,
              "a chained counter counts the overflows of the one below");
    tap_equal(read_system(pmovsclr_el0), 3, "and both set their flags");

    enable_only(3);
    write_system(pmevtyper0_el0, SW_INCR);
    write_system(pmevtyper1_el0, NOT_EL1 | SW_INCR);
    write_system(pmcr_el0, E | P);
    write_system(pmuserenr_el0, USER_SW);
    increment(3);
    run_in_user_mode(increment, 3);
    tap_check(read_system(pmevcntr0_el0) == 2 && read_counter(0) == 1,
              "a software increment obeys the filter");
}

static void test_user_access(void)
{
    static const struct {
        const char *name;
        guest_function *probe;
        uint32_t enables;
    } rows[] = {
        {"reading the cycle counter", read_cycles, USER_EN | USER_CR},
        {"writing it", write_cycles, USER_EN},
        {"reading an event counter", read_counter, USER_EN | USER_ER},
        {"a software increment", increment, USER_EN | USER_SW},
        {"reading PMCR_EL0", read_control, USER_EN},
    };
    for (uint32_t i = 0; i < LENGTH(rows); i++) {
        uint32_t found = 0;
        for (uint32_t bit = USER_EN; bit <= USER_ER; bit *= 2) {
            write_system(pmuserenr_el0, bit);
            found |= try_at(0, rows[i].probe, 0) >> 26 != SYSTEM ? bit : 0;
        }
        tap_equal(found, rows[i].enables, "%s at EL0 traps without its enable", rows[i].name);
    }
    write_system(pmuserenr_el0, 0);
    tap_equal(try_at(0, read_enables, 0), NO_TRAP, "EL0 can always read PMUSERENR_EL0");
    write_system(pmuserenr_el0, USER_EN);
    tap_equal(try_at(0, write_enables, 0), SYNDROME(UNKNOWN, 0), "and never write it");
    tap_equal(try_at(0, read_interrupts, 0), SYNDROME(UNKNOWN, 0), "nor reach PMINTENSET_EL1");
}

static uint32_t interrupts;

static void clear_flags(struct trap *trap)
{
    (void)trap;
    interrupts++;
    write_system(pmovsclr_el0, UINT64_MAX);
}

static void test_interrupt(void)
{
    trap_set_handler(TRAP_OVERFLOW, clear_flags);
    gic_route(INTERRUPT_PMU, false);
    write_system(pmcr_el0, 0);
    write_system(pmintenset_el1, 1);
    write_system(pmovsset_el0, 1);
    interrupts_poll();
    tap_equal(interrupts, 0, "a flag requests nothing while PMCR_EL0.E is clear");
    write_system(pmcr_el0, E);
    interrupts_poll();
    tap_equal(interrupts, 1, "and then interrupts, though software has set it");
}

int main(void)
{
    test_registers();
    test_cycle_counter();
    test_events();
    test_user_access();
    test_interrupt();
    return tap_finish();
}
