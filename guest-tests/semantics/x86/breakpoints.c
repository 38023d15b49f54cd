/* The debug registers: breakpoints on instructions, on data and on ports. */
#include "semantics/x86/trial.h"

enum { ON_FETCH, ON_STORE, ON_PORT, ON_ACCESS };
enum { BYTES_1, BYTES_2, BYTES_8, BYTES_4 };
enum { GENERAL_DETECT = 1 << 13, CAUSES = 0xe00f, UART_SCRATCH = PORT_UART + 7 };

_Alignas(16) volatile uint32_t words[64];
static uint32_t causes; /* of the last trap */

static void note_trap(struct machine_frame *frame)
{
    causes = exchange_dr6(0) & CAUSES;
    catch_trap(frame);
    frame->flags |= EFLAGS_RF;
}

static void set_dr7(uintptr_t value)
{
    watch(VECTOR_DEBUG);
    x86_set_handler(VECTOR_DEBUG, note_trap);
    __asm__ volatile("mov %0, %%dr7" : : "r"(value) : "memory");
}

/* Enables breakpoint 2 alone. */
static void arm(uintptr_t address, uint32_t kind, uint32_t size)
{
    __asm__ volatile("mov %0, %%dr2" : : "r"(address) : "memory");
    set_dr7(1U << 5 | (size << 2 | kind) << 24);
}

static bool trapped_once_at(const char *place)
{
    return caught_count == 1 && caught[0].ip == (uintptr_t)place && causes == 1U << 2;
}

extern const char in_loop[], after_store[], after_load[], at_fill[], after_fill[], after_out[],
    in_shadow[], after_shadow[], at_move[];

ASSEMBLE(count_to_5, "xor %eax, %eax; 1: inc %eax; in_loop: cmp $5, %eax; jne 1b");
TRIAL(store, "", "movw $1, " AT(ax), "after_store: nop");
TRIAL(load, "", "mov " AT(ax) ", %ecx", "after_load: nop");
TRIAL(fill, "mov " REGISTER(di) ", " REGISTER(dx) "; mov $words, %edi; mov $64, %ecx",
      "at_fill: rep stosl", "after_fill: mov " REGISTER(dx) ", " REGISTER(di));
TRIAL(output, "mov %eax, %edx", "out %al, (%dx)", "after_out: nop");
TRIAL(load_ss, "mov %ss, words", "mov words, %ss", "in_shadow: nop; after_shadow: nop");
TRIAL(read_dr0, "", "at_move: mov %dr0, " REGISTER(ax), "");

static void test_instructions(void)
{
    count_to_5(0);
    arm((uintptr_t)in_loop, ON_FETCH, BYTES_1);
    tap_check(run_in_user_mode(count_to_5, 0) == 5 && caught_count == 5 && causes == 1U << 2,
              "a breakpoint in code that has run before strikes at each pass, and RF gets past it");
    tap_check(caught[0].ip == (uintptr_t)in_loop && caught[0].ax == 1 &&
                  (caught[0].flags & EFLAGS_RF) == 0,
              "it strikes before its instruction, with RF clear");
    set_dr7(0);
    count_to_5(0);
    tap_equal(caught_count, 0, "and not once it is disabled");
    arm((uintptr_t)in_loop + 1, ON_FETCH, BYTES_1);
    count_to_5(0);
    tap_equal(caught_count, 0, "nor inside an instruction");
    arm((uintptr_t)in_shadow, ON_FETCH, BYTES_1);
    load_ss(0);
    tap_equal(caught_count, 0, "nor just after a load of SS");
}

static void test_data(void)
{
    uintptr_t watched = (uintptr_t)&words[4];
    store(watched);
    arm(watched, ON_STORE, BYTES_4);
    load(watched);
    store(watched - 2);
    store(watched + 4);
    tap_equal(caught_count, 0, "a watchpoint on stores ignores loads, and its neighbours");
    run_in_user_mode(store, watched - 1);
    tap_check(trapped_once_at(after_store) && (caught[0].flags & EFLAGS_RF) == 0,
              "it traps after a store to any of its bytes");
    arm(watched + 1, ON_ACCESS, BYTES_2);
    load(watched - 3);
    tap_check(trapped_once_at(after_load),
              "one on all accesses sees loads, and aligns its address");

    arm(watched, ON_STORE, BYTES_1);
    fill(0);
    tap_check(trapped_once_at(at_fill) && caught[0].cx == 64 - 5 && (caught[0].flags & EFLAGS_RF),
              "a rep is broken off after the iteration that hits");
    arm((uintptr_t)&words[63], ON_STORE, BYTES_4);
    fill(0);
    tap_check(trapped_once_at(after_fill), "unless that is its last");
    arm((uintptr_t)words, ON_ACCESS, BYTES_4);
    load_ss(0);
    tap_check(caught_count == 2 && caught[1].ip == (uintptr_t)after_shadow,
              "a load of SS puts its trap off for one instruction");
}

static void test_others(void)
{
    change_cr4(CR4_DE, true);
    arm(UART_SCRATCH, ON_PORT, BYTES_1);
    output(UART_SCRATCH);
    tap_check(trapped_once_at(after_out), "with CR4.DE a port can be watched");
    set_dr7(GENERAL_DETECT);
    read_dr0(0);
    tap_check(caught_count == 1 && caught[0].ip == (uintptr_t)at_move && causes == GENERAL_DETECT,
              "GD faults a move from a debug register, and is then clear");
}

int main(void)
{
    test_instructions();
    test_data();
    test_others();
    return tap_finish();
}
