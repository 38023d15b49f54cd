/* The MT extension, and the counters' filters. */
#include "runtime/mips/threads.h"

#include "claims/pmusim-claims.h"
#include "runtime/tap.h"

enum { IN_KERNEL = 2, INSTRUCTIONS = 1 << 5, SINGLE_THREADED = 23 << 5 };
enum { BY_VPE = 1 << 20, VPE_SHIFT = 16, BY_TC = 2 << 20, TC_SHIFT = 22 };
enum { ROUNDS = 3000, CODE_THREAD = 25, OVERFLOW = 1, UNDERFLOW = 0, BAD_QUALIFIER = 2 };

static _Alignas(8) uint8_t stacks[4][4096];

static void start(uint32_t tc, uint32_t vpe, void (*function)(void))
{
    thread_start(tc, vpe, function, stacks[tc] + sizeof stacks[tc]);
}

static void join(uint32_t tc)
{
    thread_target(tc);
    /* NOLINTNEXTLINE(bugprone-infinite-loop): the TC halts itself */
    while (read_target_cp0(CP0_TCHALT) == 0) {
        thread_yield(YIELD_TO_OTHERS);
    }
}

static void spend(uint32_t passes)
{
    for (volatile uint32_t left = passes; left != 0; left--) {
    }
}

static uint32_t sum;
static uint32_t bindings[4];

static void add(void)
{
    uint32_t binding = read_cp0(CP0_TCBIND);
    bindings[binding >> 21] = (binding & 0xf) << 8 | (read_cp0(CP0_EBASE) & 0x3ff);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        __atomic_fetch_add(&sum, 1, __ATOMIC_RELAXED);
    }
}

static uint32_t completed_by(uint32_t tc)
{
    thread_target(tc);
    return read_target_cp0(CP0_TCSCHEFBACK);
}

static void check_filters(void)
{
    mips_write_performance(0, IN_KERNEL | INSTRUCTIONS | BY_TC | 2 << TC_SHIFT);
    mips_write_performance(2, IN_KERNEL | INSTRUCTIONS | BY_VPE | 1 << VPE_SHIFT);
    start(1, 1, add);
    start(2, 0, add);
    start(3, 1, add);
    add();
    for (uint32_t tc = 1; tc <= 3; tc++) {
        join(tc);
    }
    tap_equal(sum, 4 * ROUNDS, "ll and sc lose no update among four threads");
    tap_check(bindings[1] == 0x101 && bindings[2] == 0 && bindings[3] == 0x101,
              "each knows its TC and its VPE");
    tap_between(completed_by(2), 4 * ROUNDS, 12 * ROUNDS, "a TC tells what it has completed");
    tap_equal(mips_read_performance(1), completed_by(2), "a counter for one TC counts just that");
    tap_equal(mips_read_performance(3), completed_by(1) + completed_by(3),
              "a counter for one VPE counts its TCs");
    mips_write_performance(0, 0);
}

static volatile uint32_t progress;

static void advance(void)
{
    for (;;) {
        progress++;
    }
}

static bool others_advance(void)
{
    uint32_t before = progress;
    spend(20000);
    return progress != before;
}

static void check_stopping(void)
{
    mips_write_performance(2, IN_KERNEL | SINGLE_THREADED);
    start(2, 0, advance);
    mips_write_performance(3, 0);
    tap_check(others_advance(), "threads take turns by themselves");
    tap_equal(mips_read_performance(3), 0, "those cycles are not single-threaded");
    __asm__ volatile(MT("dmt"));
    tap_check(!others_advance(), "dmt stops the others of this VPE");
    tap_check(mips_read_performance(3) > 20000, "those cycles are");
    __asm__ volatile(MT("emt"));
    tap_check(threads_stop() && !others_advance(), "dvpe stops all others");
    threads_allow();
    thread_target(2);
    write_target_cp0(CP0_TCHALT, 1);
    tap_check(!others_advance(), "TCHalt stops one");
    uint32_t pc = read_target_cp0(CP0_TCRESTART);
    pmusim_claim_thread_sample(2, pc, PMUSIM_EXPECT_RIGHT);
    pmusim_claim_thread_sample(2, pc + 4, PMUSIM_EXPECT_WRONG);
    tap_between(pc, (uintptr_t)advance, (uintptr_t)advance + 64, "TCRestart says where");
    thread_target(9);
    tap_equal(read_target_register($sp), UINT32_MAX, "a TC that is missing reads as ones");
    mips_write_performance(2, 0);
}

static uint32_t due;
static uint32_t woken_at;

static void await_timer(void)
{
    write_cp0(CP0_YQMASK, QUALIFIER_TIMER);
    due = read_cp0(CP0_COUNT) + 30000;
    write_cp0(CP0_COMPARE, due);
    thread_yield(QUALIFIER_TIMER);
    woken_at = read_cp0(CP0_COUNT);
}

static void check_qualifier(void)
{
    start(1, 1, await_timer);
    thread_yield(YIELD_TO_OTHERS);
    spend(100);
    tap_equal(read_target_cp0(CP0_TCSTATUS) & TCSTATUS_BLOCKED, 2 << 23, "a yield blocks its TC");
    spend(30000);
    join(1);
    tap_between(woken_at - due, 0, 4, "and goes on as soon as its qualifier is up");
}

static uint32_t thread_exception;

static void note_exception(struct trap *trap)
{
    thread_exception = trap->number == CODE_THREAD ? read_cp0(CP0_VPECONTROL) >> 16 & 7 : 7;
    trap->pc += 4;
}

static volatile uint32_t given;

/* It has no stack. */
__asm__(".text; .set push; .set mt; child: sw $a0, 0($a1); yield $zero; .set pop");
extern const char child[];

static void fork_child(void)
{
    __asm__ volatile(MT("fork $a0, %0, %1") : : "r"(child), "r"(42) : "memory");
}

static void check_fork(void)
{
    trap_set_handler(TRAP_OTHER, note_exception);
    fork_child();
    tap_equal(thread_exception, OVERFLOW, "fork needs a TC that is free");
    thread_yield(0);
    tap_equal(thread_exception, UNDERFLOW, "the last TC cannot free itself");
    thread_yield(1);
    tap_equal(thread_exception, BAD_QUALIFIER, "a qualifier has to be in YQMask");

    write_cp0(CP0_TCSTATUS, read_cp0(CP0_TCSTATUS) | TCSTATUS_DA);
    thread_target(4);
    write_target_register($a1, &given);
    write_target_cp0(CP0_TCSTATUS, TCSTATUS_DA);
    write_target_cp0(CP0_TCHALT, 0);
    fork_child();
    thread_yield(YIELD_TO_OTHERS);
    spend(100);
    tap_equal(given, 42, "fork starts a TC with one value");
    tap_equal(read_target_cp0(CP0_TCSTATUS) & TCSTATUS_A, 0, "and yield frees it again");
}

int main(void)
{
    tap_equal(read_cp0(CP0_MVPCONF0) & 0x3cff, 1 << 10 | 8, "there are two VPEs and nine TCs");
    check_filters();
    check_stopping();
    check_qualifier();
    check_fork();
    return tap_finish();
}
