/* The events and registers that only a Blackfin has.
 *
 *   silent=1    goes with --no-wrap-interrupt */
#include "runtime/arguments.h"
#include "runtime/bfin/bfin.h"
#include "runtime/tap.h"
#include "semantics/sequences.h"

guest_function nested_loops, against_the_hint, load_word, walk, read_cycles, trace_two_jumps;
extern const char first_jump[], second_jump[], last_target[];

enum { BANK_BIT = 1 << 14, UNUSED_RAM = 16 << 20, SYNC_STALL = 9 };

static int64_t count(uint32_t event, guest_function *function, uintptr_t argument)
{
    bfin_counter_select(0, event, COUNT_USER);
    bfin_counter_select(1, event, COUNT_USER);
    run_sequence(COUNT_USER, function, argument);
    return counter_read(0) == counter_read(1) ? counter_read(0) : -1;
}

static void skip_instruction(struct trap *trap)
{
    trap->pc += 2;
}

static void test_exact_events(void)
{
    tap_equal(count(BFIN_LOOP0_ITERATIONS | BFIN_EACH_CYCLE, nested_loops, 10), 10, "loop 0");
    tap_equal(count(BFIN_LOOP1_ITERATIONS | BFIN_EACH_CYCLE, nested_loops, 10), 30, "loop 1");
    tap_equal(count(BFIN_SYNC_INSTRUCTIONS, nested_loops, 10), 30, "CSYNC instructions");
    tap_equal(count(BFIN_PC_INVARIANT_BRANCHES, spin, 10), 2, "a call and a return by register");
    tap_equal(count(BFIN_EXCPT_INSTRUCTIONS, spin, 10), 1, "the EXCPT that leaves user mode");
    tap_equal(count(BFIN_INTERRUPTS, spin, 10), 1, "and the interrupt that it raises");
    trap_set_handler(TRAP_OTHER, skip_instruction);
    tap_equal(count(BFIN_MISALIGNED_ADDRESSES, load_word, UNUSED_RAM + 2), 1, "a misaligned load");
    tap_equal(count(BFIN_MISALIGNED_ADDRESSES, load_word, UNUSED_RAM), 0, "and an aligned one");
}

static void test_modelled_events(void)
{
    tap_equal(count(BFIN_MISPREDICTED_BRANCHES, spin, 10), 1, "a hinted loop mispredicts its exit");
    tap_equal(count(BFIN_MISPREDICTED_BRANCHES, against_the_hint, 10), 9, "another, its turns");
    tap_equal(count(BFIN_SYNC_STALLS | BFIN_EACH_CYCLE, nested_loops, 10), 30 * SYNC_STALL,
              "in cycle mode, a stall counts its length");
    tap_equal(count(BFIN_SYNC_STALLS, nested_loops, 10), 30, "in edge mode, it counts once");

    bfin_enable_caches();
    tap_equal(count(BFIN_BANK_A_FILLS, walk, UNUSED_RAM), 64, "a cold walk fills a line each");
    tap_equal(count(BFIN_BANK_A_FILLS, walk, UNUSED_RAM), 0, "a warm one fills none");
    tap_equal(count(BFIN_BANK_B_FILLS, walk, UNUSED_RAM + BANK_BIT), 64, "bit 14 picks the bank");
    count(BFIN_BANK_A_EVICTIONS, walk, UNUSED_RAM + 2 * BANK_BIT);
    tap_equal(count(BFIN_BANK_A_EVICTIONS, walk, UNUSED_RAM + 4 * BANK_BIT), 64,
              "a third line for a set of two ways evicts one");
}

static uint32_t overflows;

static void note_overflow(uint32_t index, uint32_t excess, struct trap *trap)
{
    (void)index, (void)excess;
    overflows += trap->number == LEVEL_HARDWARE_ERROR;
}

static void test_wrap(void)
{
    counter_release(1);
    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_USER, OVERFLOW_MASKABLE);
    counter_on_overflow(0, note_overflow);
    counter_arm(0, 10);
    run_sequence(COUNT_USER, spin, 10);
    tap_equal(overflows, argument_number("silent", 0) == 0,
              "a wrap is a hardware error, or silent");
    tap_equal(mmr_read(PFCNTR0), 3 * 10 + 1 + 2 - 10, "and counting goes on from zero");
}

static void test_trace_buffer(void)
{
    trace_two_jumps(0);
    tap_equal(mmr_read(TBUFSTAT), 2, "the trace buffer holds two jumps");
    const char *const order[] = {last_target, second_jump, second_jump, first_jump};
    for (size_t i = 0; i < LENGTH(order); i++) {
        tap_equal(mmr_read(TBUF), (uintptr_t)order[i], "the newest first, and its target first");
    }
    tap_equal(mmr_read(TBUFSTAT), 0, "reading has emptied it");
}

int main(void)
{
    test_exact_events();
    test_modelled_events();
    test_wrap();
    test_trace_buffer();
    tap_equal(run_in_user_mode(read_cycles, 0), 3, "user mode reads CYCLES");
    return tap_finish();
}
