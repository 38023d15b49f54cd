/* EL2: its counters, its traps and the second stage. It goes with --el 2. */
#include "semantics/aarch64/probe.h"

enum { E = 1, P = 2, INSTRUCTIONS = 0x08, NSH = 1 << 27, NOT_EL0 = 1 << 30 };
enum { MDCR_TPM = 1 << 6, MDCR_HPME = 1 << 7, ALL_SHARED = 6 };
enum { HCR_VM = 1, HCR_IMO = 1 << 4, HCR_VI = 1 << 7, HCR_TWI = 1 << 13, HCR_TID3 = 1 << 18 };
enum { HCR_TSC = 1 << 19, HCR_TTLB = 1 << 25, HCR_TVM = 1 << 26 };
#define NOT_EL1 (1U << 31)

PROBE(set_hcr, "orr x0, x0, #1 << 31; msr hcr_el2, x0; tlbi alle1");
PROBE(set_mdcr, "msr mdcr_el2, x0");
PROBE(set_vectors, "msr vbar_el2, x0");
PROBE(set_tables, "msr vttbr_el2, x0; mov x0, #0x60; msr vtcr_el2, x0"); /* 4 GiB, from level 1 */
PROBE(set_offset, "msr cntvoff_el2, x0");
PROBE(take_syndrome, "mrs x0, tpidr_el2; msr tpidr_el2, xzr");
PROBE(read_fault_page, "mrs x0, hpfar_el2");
PROBE(read_control, "mrs x0, pmcr_el0");
PROBE(read_last_counter, "mrs x0, pmevcntr5_el0");
PROBE(start_last_counter, "msr pmevtyper5_el0, x0; mov x0, #1 << 5; msr pmcntenset_el0, x0");
PROBE(read_identity, "mrs x0, id_aa64isar0_el1");
PROBE(write_context, "msr contextidr_el1, x0");
PROBE(invalidate, "tlbi vmalle1");
PROBE(wait, "wfi");
PROBE(call_monitor, ".inst 0xd4000003 /* smc */");
PROBE(load, "ldr x0, [x0]");
PROBE(store, "str x0, [x0]");
PROBE(nothing, "nop");

/* A call runs x0, as the runtime's vector does, in 11 instructions besides that function's own. Any
 * other exception leaves its syndrome in TPIDR_EL2, and ends the probe. */
extern const char own_vectors[];
enum { CALL_INSTRUCTIONS = 11 };
__asm__(".text; .balign 0x800; own_vectors: .space 0x400;"
        "mrs x9, esr_el2; lsr x10, x9, #26; cmp x10, #0x16; b.ne 1f;"
        "str x30, [sp, #-16]!; mov x2, x0; mov x0, x1; blr x2; ldr x30, [sp], #16; nop; eret;"
        "1: msr tpidr_el2, x9; msr elr_el2, x30; eret");

static uint32_t class_under(uint64_t traps, guest_function *probe, uintptr_t argument)
{
    run_at_el2(set_hcr, traps);
    probe(argument);
    run_at_el2(set_hcr, 0);
    return (uint32_t)run_at_el2(take_syndrome, 0) >> 26;
}

static void test_counters(void)
{
    write_system(pmevtyper0_el0, NOT_EL1 | NOT_EL0 | NSH | INSTRUCTIONS);
    write_system(pmcntenset_el0, 1);
    write_system(pmcr_el0, E | P);
    run_at_el2(nothing, 0);
    write_system(pmcr_el0, 0);
    tap_equal(read_system(pmevcntr0_el0), CALL_INSTRUCTIONS + 2, "NSH counts at EL2");

    run_at_el2(set_mdcr, 4);
    tap_equal(read_control(0) >> 11 & 31, 4, "HPMN is what EL1 reads as PMCR_EL0.N");
    tap_equal(run_at_el2(read_control, 0) >> 11 & 31, 6, "and EL2 still has them all");
    run_at_el2(start_last_counter, INSTRUCTIONS);
    write_system(pmcr_el0, E);
    tap_equal(run_at_el2(read_last_counter, 0), 0, "PMCR_EL0.E does not run EL2's counters");
    write_system(pmcr_el0, 0);
    run_at_el2(set_mdcr, 4 | MDCR_HPME);
    write_system(pmcntenclr_el0, UINT64_MAX);
    uint64_t before = run_at_el2(read_last_counter, 0);
    tap_check(before != 0 && run_at_el2(read_last_counter, 0) > before,
              "HPME does, and EL1 cannot stop them");

    run_at_el2(set_mdcr, ALL_SHARED | MDCR_TPM);
    tap_equal(class_under(0, read_control, 0), SYSTEM, "TPM traps the PMU's registers");
    run_at_el2(set_mdcr, ALL_SHARED);
}

static void test_traps(void)
{
    tap_equal(class_under(HCR_TID3, read_identity, 0), SYSTEM, "TID3 traps the ID registers");
    tap_equal(class_under(HCR_TVM, write_context, 0), SYSTEM, "TVM traps a write");
    tap_equal(class_under(HCR_TTLB, write_context, 0), NO_TRAP, "and TTLB does not");
    tap_equal(class_under(HCR_TTLB, invalidate, 0), SYSTEM, "but traps tlbi");
    tap_equal(class_under(HCR_TWI, wait, 0), WFI, "TWI traps wfi");
    tap_equal(class_under(HCR_TSC, call_monitor, 0), SMC, "TSC traps smc");

    run_at_el2(set_offset, -(UINT64_C(1) << 40));
    tap_equal(read_system(cntvct_el0) >> 40, 1, "CNTVOFF_EL2 moves the virtual count");
    tap_equal(read_system(cntpct_el0) >> 40, 0, "and not the physical one");
}

/* The runtime's vector would ask the GIC. This one notes the interrupt and masks it. */
PROBE(take_virtual_irq, "mrs x1, vbar_el1; adr x2, 1f - 0x280; msr vbar_el1, x2; mov x0, #0;"
                        "msr daifclr, #2; isb; msr daifset, #2; msr vbar_el1, x1; ret;"
                        ".balign 0x800; .space 0x280;"
                        "1: mov x0, #1; mov x2, #0x3c5; msr spsr_el1, x2; eret");

static void test_virtual_interrupt(void)
{
    run_at_el2(set_hcr, HCR_VI);
    tap_equal(take_virtual_irq(0), 0, "VI does nothing without IMO");
    run_at_el2(set_hcr, HCR_VI | HCR_IMO);
    tap_equal(take_virtual_irq(0), 1, "and with it, interrupts EL1");
    run_at_el2(set_hcr, 0);
}

static void test_second_stage(void)
{
    enum { GIGABYTE = 1 << 30, READABLE = 0x47d, WRITABLE = 0x80 };
    static _Alignas(0x1000) volatile uint64_t blocks[4];
    static volatile uint64_t word = 77;
    uintptr_t alias = (uintptr_t)&word + GIGABYTE;
    blocks[0] = READABLE | WRITABLE;
    blocks[1] = GIGABYTE | READABLE | WRITABLE;
    blocks[2] = GIGABYTE | READABLE;
    run_at_el2(set_tables, (uintptr_t)blocks);
    run_at_el2(set_hcr, HCR_VM);
    tap_equal(load(alias), 77, "the second stage translates");
    tap_equal(class_under(HCR_VM, store, alias), DATA, "and its faults go to EL2");
    tap_equal(run_at_el2(read_fault_page, 0), alias >> 12 << 4, "with the page in HPFAR_EL2");
    tap_equal(class_under(HCR_VM, load, alias + GIGABYTE), DATA, "an absent block faults too");
}

int main(void)
{
    run_at_el2(set_vectors, (uintptr_t)own_vectors);
    test_counters();
    test_traps();
    test_virtual_interrupt();
    test_second_stage();
    return tap_finish();
}
