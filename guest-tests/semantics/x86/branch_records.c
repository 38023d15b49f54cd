/* What DEBUGCTL governs: stepping by branches, the last branch records and the branch trace. */
#include "runtime/string.h"
#include "semantics/x86/save_area.h"

enum { RING = 4, NEVER = RING + 1, SKIP_KERNEL = 1 << 9, SKIP_USER = 1 << 10, PREDICTED = 1 << 4 };

static uint64_t area[9];
static uint64_t buffer[16 * RECORD_FIELDS];

extern const char jump_target[];
ASSEMBLE(step_to_jump, "pushf; pushf; orw $" TEXT(
                           EFLAGS_TF) ", (" STACK "); popf\n"
                                      "nop; nop; jmp jump_target; ud2; jump_target: nop; popf");

static void stop_stepping(struct machine_frame *frame)
{
    catch_trap(frame);
    frame->flags &= ~(uintptr_t)EFLAGS_TF;
}

static void test_stepping_by_branches(void)
{
    for (enum counter_levels level = COUNT_USER; level <= COUNT_KERNEL; level++) {
        watch(VECTOR_DEBUG);
        x86_set_handler(VECTOR_DEBUG, stop_stepping);
        write_msr(MSR_DEBUGCTL, DEBUGCTL_BTF);
        attempt(level, step_to_jump, 0, 0);
        tap_check(caught_count == 1 && caught[0].ip == (uintptr_t)jump_target,
                  "%s mode: BTF and TF give one #DB, at the target", level_name(level));
        tap_equal(read_msr(MSR_DEBUGCTL), 0, "which clears BTF");
    }
}

static void test_single_last_branch(void)
{
    attempt(COUNT_KERNEL, six_jumps, MSR_DEBUGCTL, DEBUGCTL_LBR);
    tap_check(read_msr(0x1DB) == jump_source(6) && read_msr(0x1DC) == jump_source(7),
              "the last branch is kept");
}

static void test_presence(void)
{
    uint32_t shown = MISC_ENABLE_COUNTERS | MISC_ENABLE_NO_BTS | MISC_ENABLE_NO_PEBS;
    tap_equal(read_msr(MSR_MISC_ENABLE) & shown,
              MISC_ENABLE_COUNTERS | (x86_chip() == CHIP_PENTIUM_M ? MISC_ENABLE_NO_PEBS : 0),
              "MISC_ENABLE shows the counters, BTS and any PEBS");
}

static uint64_t field_of(uint32_t record, uint32_t field)
{
    return get_field(buffer, record * RECORD_FIELDS + field);
}

/* Whether the slots hold these jumps, and the one after them nothing. */
static bool holds(const char *jumps)
{
    uint32_t slot = 0;
    for (; jumps[slot] != '\0'; slot++) {
        uint32_t jump = (uint32_t)(jumps[slot] - '0');
        if (field_of(slot, RECORD_FROM) != jump_source(jump) ||
            field_of(slot, RECORD_TO) != jump_source(jump + 1)) {
            return false;
        }
    }
    return field_of(slot, RECORD_FROM) == 0;
}

static bool index_is(uint32_t record)
{
    return get_field(area, BTS_INDEX) == record_at((uintptr_t)buffer, record);
}

static void prepare(uint32_t records, uint32_t threshold)
{
    memset(buffer, 0, sizeof buffer);
    describe_buffer(area, (uintptr_t)buffer, records, threshold);
    write_msr(MSR_DS_AREA, (uintptr_t)area);
    apic_write(APIC_LVTPC, VECTOR_OVERFLOW);
    watch(VECTOR_OVERFLOW);
}

static void trace_jumps(uint32_t debugctl)
{
    attempt(COUNT_KERNEL, six_jumps, MSR_DEBUGCTL, debugctl);
    interrupts_poll();
}

static void test_ring(void)
{
    for (uint32_t beyond = 0; beyond <= 1; beyond++) {
        prepare(RING, NEVER);
        set_field(area, BTS_MAXIMUM, get_field(area, BTS_MAXIMUM) + beyond);
        trace_jumps(tracing_bits(false));
        tap_check(holds("5634") && index_is(2) && caught_count == 0,
                  "a ring of 4 keeps jumps 5, 6, 3, 4, with the maximum %u past its end", beyond);
    }
    tap_equal(field_of(0, RECORD_FLAGS), x86_is_architectural() ? 0 : PREDICTED,
              "the narrow layout marks a predicted branch");

    prepare(RING, NEVER);
    trace_jumps(tracing_bits(false) & (tracing_bits(false) - 1));
    tap_check(holds("") && index_is(0), "BTS without TR records nothing");
}

static void test_threshold(void)
{
    prepare(RING, 2);
    trace_jumps(tracing_bits(true));
    tap_check(holds("1234") && index_is(RING), "with BTINT, recording stops at the maximum");
    tap_equal(caught_count, 1, "and the threshold interrupts once");
    if (x86_is_architectural()) {
        tap_equal(read_msr(MSR_GLOBAL_STATUS), GLOBAL_STATUS_BUFFER, "with status bit 62");
    }

    prepare(RING, 3);
    interrupts_enable();
    trace_jumps(tracing_bits(true));
    interrupts_disable();
    tap_check(caught_count == 1 && caught[0].ip == jump_source(4),
              "the interrupt comes at the target of the branch that reaches the threshold");
    tap_check(field_of(3, RECORD_FROM) == jump_source(4), "and is recorded itself");
}

static void test_ring_filters(void)
{
    prepare(16, 17);
    write_msr(MSR_DEBUGCTL, tracing_bits(false) | SKIP_KERNEL);
    run_in_user_mode(spin, 4);
    write_msr(MSR_DEBUGCTL, 0);
    tap_check(index_is(1 + 1 + 3 + 1) && field_of(1, RECORD_TO) == (uintptr_t)spin,
              "skipping ring 0 leaves the entry to ring 3, a call, 3 turns and a return");

    prepare(RING, NEVER);
    trace_jumps(tracing_bits(false) | SKIP_USER);
    tap_check(holds("5634"), "skipping ring 3 leaves ring 0");
}

#ifndef __x86_64__
extern const char into_pc[];
ASSEMBLE(trace_into, "wrmsr; mov $0x7f, %al; inc %al; into_pc: into; xor %eax, %eax; wrmsr");

static void test_into(void)
{
    watch(VECTOR_INTO);
    prepare(15, 16);
    attempt(COUNT_KERNEL, trace_into, MSR_DEBUGCTL, tracing_bits(false));
    tap_equal(field_of(0, RECORD_FROM), (uintptr_t)into_pc, "the exception from into is recorded");
}
#endif

int main(void)
{
    test_stepping_by_branches();
    if (x86_chip() == CHIP_PENTIUM_3 || x86_chip() == CHIP_ZEN_4) {
        test_single_last_branch();
        return tap_finish();
    }
    test_presence();
    test_ring();
    test_threshold();
#ifndef __x86_64__
    test_into();
#endif
    if (x86_is_architectural()) {
        test_ring_filters();
    }
    return tap_finish();
}
