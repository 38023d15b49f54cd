/* The first boundary at which x86 lets an interrupt in. */
#include "semantics/x86/probe.h"

ASSEMBLE(plain_sled, "xor %eax, %eax\n" SLED(5));
ASSEMBLE(sti_sled, "xor %eax, %eax; sti\n" SLED(5) "cli");
ASSEMBLE(sti_cli, "sti; cli");
ASSEMBLE(sti_jump, "xor %eax, %eax; sti; jmp 1f; ud2; 1:\n" SLED(5) "cli");
ASSEMBLE(sti_hlt, "xor %eax, %eax; sti; hlt\n" SLED(5) "cli");
ASSEMBLE(popf_sled, "xor %eax, %eax; push $" TEXT(EFLAGS_IF) "; popf\n" SLED(5) "cli");
ASSEMBLE(iret_sled,
         "xor %eax, %eax; push $" TEXT(EFLAGS_IF) "; push %cs; push $1f; iret; 1:\n" SLED(5) "cli");
ASSEMBLE(mov_ss_sled, "xor %eax, %eax; mov %ss, %edx; mov %edx, %ss\n" SLED(5));
ASSEMBLE(pop_ss_sled, "xor %eax, %eax; push %ss; pop %ss\n" SLED(5));
ASSEMBLE(cli_sled, "xor %eax, %eax; cli\n" SLED(3) "sti\n" SLED(3));
ASSEMBLE(hlt_sled, "xor %eax, %eax; hlt\n" SLED(5));
ASSEMBLE(priority_sled,
         "xor %eax, %eax; inc %eax; movl $0, " TEXT(APIC_BASE + APIC_TPR) "\n" SLED(5));
ASSEMBLE(self_interrupt_sled,
         "xor %eax, %eax; inc %eax\n"
         "movl $0x44000 + " TEXT(VECTOR_OVERFLOW) ", " TEXT(APIC_BASE + APIC_ICR) "\n" SLED(5));
ASSEMBLE(long_rep, "mov $scratch, %edi; mov $100, %ecx; rep stosb; mov $1, %ecx");

/* Overflows on the function's `position`th instruction. */
static void overflow_in(guest_function *code, uint32_t position, enum counter_interrupt interrupt)
{
    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_KERNEL, interrupt);
    counter_arm(0, call_cost.instructions + position);
    watch(interrupt == OVERFLOW_MASKABLE ? VECTOR_OVERFLOW : VECTOR_NMI);
    run_counting(code, 0);
}

static void make_pending(void)
{
    overflow_in(plain_sled, 1, OVERFLOW_MASKABLE);
}

static bool overflow_bit(uint32_t apic_register)
{
    return (apic_read(apic_register + VECTOR_OVERFLOW / 32 * 16) >> VECTOR_OVERFLOW % 32 & 1) != 0;
}

static void test_interrupt_flag(void)
{
    make_pending();
    tap_check(caught_count == 0 && overflow_bit(APIC_IRR),
              "with IF clear, an overflow waits in IRR");
    sti_cli(0);
    tap_equal(caught_count, 0, "sti and then cli let nothing in");
    sti_sled(0);
    check_caught_at(1, "sti lets it in after one more instruction");
    tap_check(!overflow_bit(APIC_IRR) && !overflow_bit(APIC_ISR), "and EOI ends it");

    static const struct {
        guest_function *code;
        const char *name;
    } openers[] = {
        {sti_jump, "the instruction in sti's shadow may be a jump"},
        {sti_hlt, "or hlt, which then does not wait"},
        {popf_sled, "popf has no shadow"},
        {iret_sled, "nor has iret"},
    };
    for (size_t i = 0; i < LENGTH(openers); i++) {
        make_pending();
        openers[i].code(0);
        check_caught_at(0, openers[i].name);
    }
}

static void test_overflows_near_shadows(void)
{
    overflow_in(sti_sled, 2, OVERFLOW_MASKABLE);
    check_caught_at(1, "an overflow on sti waits for the shadow");
    overflow_in(sti_sled, 3, OVERFLOW_MASKABLE);
    check_caught_at(1, "one in the shadow waits no longer");
    overflow_in(sti_sled, 2, OVERFLOW_NON_MASKABLE);
    check_caught_at(1, "the shadow holds off an NMI too");

    interrupts_enable();
    overflow_in(sti_sled, 2, OVERFLOW_MASKABLE);
    check_caught_at(0, "an sti that finds IF set has no shadow");
    interrupts_enable();
    overflow_in(cli_sled, 2, OVERFLOW_MASKABLE);
    check_caught_at(3 + 1, "an overflow on cli waits for sti");
    for (enum counter_interrupt kind = OVERFLOW_MASKABLE; kind <= OVERFLOW_NON_MASKABLE; kind++) {
        overflow_in(mov_ss_sled, 3, kind);
        check_caught_at(1, kind == OVERFLOW_MASKABLE ? "mov to SS holds off an interrupt"
                                                     : "mov to SS holds off an NMI");
        overflow_in(pop_ss_sled, 3, kind);
        check_caught_at(1, "and so does pop to SS");
    }
    overflow_in(hlt_sled, 2, OVERFLOW_MASKABLE);
    check_caught_at(0, "an overflow on hlt ends the halt");
    interrupts_disable();
    overflow_in(hlt_sled, 2, OVERFLOW_NON_MASKABLE);
    check_caught_at(0, "as an NMI does with IF clear");
}

static void test_apic_priority(void)
{
    apic_write(APIC_TPR, VECTOR_OVERFLOW);
    interrupts_enable();
    make_pending();
    tap_equal(caught_count, 0, "the task priority holds an interrupt back");
    priority_sled(0);
    check_caught_at(1, "until right after the store that lowers it");

    watch(VECTOR_OVERFLOW);
    self_interrupt_sled(0);
    check_caught_at(1, "an interrupt that a store raises in mid-block comes right after it");
    interrupts_disable();
}

static void test_rep(void)
{
    counter_configure(0, COUNT_DATA_REFERENCES, COUNT_USER, OVERFLOW_NON_MASKABLE);
    counter_arm(0, call_cost.references + 10);
    watch(VECTOR_NMI);
    run_sequence(COUNT_USER, long_rep, 0);
    tap_check(caught_count == 1 && caught[0].cx == 100 - 10 &&
                  caught[0].ip == (uint32_t)long_rep + 5 + 5,
              "an overflow inside a rep is taken after the iteration that caused it");
}

static bool trap_inside_nmi;
static uint32_t caught_inside_nmi;

static void overflow_again(struct machine_frame *frame)
{
    catch_trap(frame);
    if (caught_count == 1) {
        apic_write(APIC_LVTPC, LVT_NMI);
        counter_arm(0, counter_least_period());
        spin(10);
        if (trap_inside_nmi) {
            __asm__ volatile("int %0" : : "i"(VECTOR_RETURN) : "memory");
        }
        caught_inside_nmi = caught_count - 1;
    }
}

static void run_nested_overflow(bool trap_inside)
{
    trap_inside_nmi = trap_inside;
    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_KERNEL, OVERFLOW_NON_MASKABLE);
    counter_arm(0, call_cost.instructions + 3);
    watch(VECTOR_NMI);
    x86_set_handler(VECTOR_NMI, overflow_again);
    run_counting(plain_sled, 0);
}

static void test_nmi_blocking(void)
{
    x86_set_gate(VECTOR_RETURN, return_at_once, 0);
    run_nested_overflow(false);
    tap_equal(caught_inside_nmi, 0, "an NMI does not interrupt an NMI's handler");
    tap_check(caught_count == 2 && caught[0].ax == 2 && caught[1].ip == caught[0].ip,
              "it is remembered, and taken right after the iret");
    run_nested_overflow(true);
    tap_check(caught_inside_nmi == 1 && caught_count == 2, "any iret ends the blocking");
}

int main(void)
{
    test_interrupt_flag();
    test_overflows_near_shadows();
    test_apic_priority();
    if (counter_has_event(COUNT_DATA_REFERENCES)) {
        test_rep();
    }
    test_nmi_blocking();
    return tap_finish();
}
