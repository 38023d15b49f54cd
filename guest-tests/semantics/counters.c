/* How counters, traps and time behave on every machine. */
#include "runtime/tap.h"
#include "semantics/sequences.h"

static struct trap last_trap;
static uint32_t overflows[COUNTER_COUNT];
static volatile uint32_t ticks, user_ticks;

static void configure_both(enum counter_event event, enum counter_levels first,
                           enum counter_levels second)
{
    counter_configure(0, event, first, OVERFLOW_SILENT);
    counter_configure(1, event, second, OVERFLOW_SILENT);
}

/* The event, or one that will do on a chip that lacks it. */
static enum counter_event like(enum counter_event event)
{
    if (counter_has_event(event)) {
        return event;
    }
    return event == COUNT_BRANCHES ? COUNT_TAKEN_BRANCHES : COUNT_INSTRUCTIONS;
}

static int64_t count_spin(enum counter_event event, enum counter_levels counted,
                          enum counter_levels level, uintptr_t turns)
{
    counter_configure(0, event, counted, OVERFLOW_SILENT);
    run_sequence(level, spin, turns);
    return counter_read(0);
}

static void test_counting(void)
{
    for (enum counter_levels level = COUNT_USER; level <= COUNT_KERNEL; level++) {
        int64_t more = count_spin(COUNT_INSTRUCTIONS, level, level, 100001) -
                       count_spin(COUNT_INSTRUCTIONS, level, level, 1);
        tap_equal(more, 100000 * spin_instructions, "%s mode: 100,000 more turns count as such",
                  level_name(level));
    }
}

static void test_levels(void)
{
    tap_equal(count_spin(like(COUNT_CYCLES), COUNT_USER, COUNT_KERNEL, 10), 0,
              "a counter of user mode ignores the kernel");

    int64_t user = count_spin(like(COUNT_CYCLES), COUNT_USER, COUNT_USER, 10);
    int64_t kernel = count_spin(like(COUNT_CYCLES), COUNT_KERNEL, COUNT_USER, 10);
    tap_equal(count_spin(like(COUNT_CYCLES), COUNT_BOTH, COUNT_USER, 10), user + kernel,
              "a counter of both modes gives their sum");
}

static void test_stopping(void)
{
    configure_both(like(COUNT_BRANCHES), COUNT_BOTH, COUNT_BOTH);
    run_sequence(COUNT_USER, spin, 500);
    int64_t branches = counter_read(0);
    tap_check(branches >= 500 && counter_read(1) == branches,
              "two counters on one event are equal and not zero");
    run_in_user_mode(spin, 500);
    tap_equal(counter_read(0), branches, "a stopped counter keeps its value");
    run_sequence(COUNT_USER, spin, 500);
    tap_equal(counter_read(0), 2 * branches, "and goes on from there");
    counter_release(1);
}

static void test_writing(void)
{
    int64_t length = count_spin(COUNT_INSTRUCTIONS, COUNT_USER, COUNT_USER, 100);
    static const int32_t values[] = {0x1234, -0x12345678, -1, -50};
    for (size_t i = 0; i < LENGTH(values); i++) {
        counter_write(0, values[i]);
        tap_equal(counter_read(0), values[i], "writing %d leaves exactly that", values[i]);
        run_sequence(COUNT_USER, spin, 100);
        tap_equal(counter_read(0), values[i] + length,
                  "and it counts on, through a wrap if need be");
    }
}

static void note_overflow(uint32_t index, uint32_t excess, struct trap *trap)
{
    (void)excess;
    overflows[index]++;
    last_trap = *trap;
}

static void arm(uint32_t index, enum counter_levels levels, enum counter_interrupt interrupt,
                uint32_t period)
{
    counter_configure(index, COUNT_INSTRUCTIONS, levels, interrupt);
    counter_on_overflow(index, note_overflow);
    counter_arm(index, period);
    overflows[index] = 0;
}

static void test_last_event(enum counter_levels level)
{
    uint32_t length = (uint32_t)count_spin(COUNT_INSTRUCTIONS, level, level, 100);
    arm(0, level, OVERFLOW_MASKABLE, length + 1);
    run_sequence(level, spin, 100);
    interrupts_poll();
    tap_equal(overflows[0], 0, "a counter that ends at -1 has not overflowed");

    arm(0, level, OVERFLOW_MASKABLE, length);
    run_sequence(level, spin, 100);
    interrupts_poll();
    tap_check(overflows[0] == 1 && last_trap.user == (level == COUNT_USER && !SYSTEM_CALLS_RETIRE),
              "%s mode: the last instruction that a counter counts can overflow it",
              level_name(level));
}

static void test_overflows(void)
{
    arm(0, COUNT_KERNEL, OVERFLOW_MASKABLE, 10);
    run_sequence(COUNT_KERNEL, spin, 100);
    tap_equal(overflows[0], 0, "a maskable overflow waits while interrupts are masked");
    interrupts_poll();
    interrupts_poll();
    tap_equal(overflows[0], 1, "and is taken once when they are not, though counting has stopped");

    arm(0, COUNT_USER, OVERFLOW_MASKABLE, 20);
    arm(1, COUNT_USER, OVERFLOW_MASKABLE, 21);
    run_sequence(COUNT_USER, spin, 100);
    tap_check(overflows[0] == 1 && overflows[1] == 1,
              "two counters overflow on neighbouring instructions");
    counter_release(1);
}

static void resume_undefined(struct trap *trap)
{
    last_trap = *trap;
    trap->pc = (uintptr_t)undefined_resume;
    trap->value = 42;
}

static void test_faults(void)
{
    trap_set_handler(TRAP_UNDEFINED, resume_undefined);
    for (enum counter_levels level = COUNT_USER; level <= COUNT_KERNEL; level++) {
        configure_both(like(COUNT_INTERRUPTS), COUNT_USER, COUNT_KERNEL);
        uintptr_t result = run_sequence(level, undefined, 0);
        tap_check(result == 42 && last_trap.pc == (uintptr_t)undefined_pc &&
                      last_trap.user == (level == COUNT_USER),
                  "%s mode: a fault names its own instruction, and can be resumed",
                  level_name(level));
        if (counter_has_event(COUNT_INTERRUPTS)) {
            tap_equal(counter_read(0) + counter_read(1), 0, "a fault is not an interrupt");
        }
    }
}

static void count_tick(struct trap *trap)
{
    ticks++;
    user_ticks += trap->user;
}

/* Returns the time that passed. */
static int64_t wait_for_timer(uint32_t nanoseconds)
{
    counter_configure(0, like(COUNT_CYCLES), COUNT_BOTH, OVERFLOW_SILENT);
    counter_configure(1, like(COUNT_INTERRUPTS), COUNT_KERNEL, OVERFLOW_SILENT);
    uint64_t began = machine_time();
    counters_start();
    timer_start(nanoseconds);
    interrupts_wait();
    timer_stop();
    counters_stop();
    return (int64_t)(machine_time() - began);
}

static void test_halting(void)
{
    int64_t brief = wait_for_timer(10000);
    int64_t cycles = counter_read(0);
    int64_t slack = MACHINE_TIME_STEP > 1 ? MACHINE_TIME_STEP : 0;
    tap_between(wait_for_timer(3000010000) - brief, 3000000000 - slack, 3000000000 + slack,
                "time advances while halted");
    tap_equal(counter_read(0), cycles, "cycles do not");
    if (counter_has_event(COUNT_INTERRUPTS)) {
        tap_equal(counter_read(1), 1, "the interrupt that ends the halt is counted");
    }
}

static void test_interrupted_counts(void)
{
    int64_t instructions = count_spin(COUNT_INSTRUCTIONS, COUNT_USER, COUNT_USER, 10000);
    int64_t cycles = count_spin(like(COUNT_CYCLES), COUNT_USER, COUNT_USER, 10000);
    static const enum counter_event events[] = {COUNT_INSTRUCTIONS, COUNT_CYCLES, COUNT_INTERRUPTS};
    for (size_t i = 0; i < LENGTH(events) && counter_has_event(events[i]); i++) {
        user_ticks = 0;
        timer_start(997);
        int64_t found = count_spin(events[i], COUNT_USER, COUNT_USER, 10000);
        timer_stop();
        interrupts_poll();
        const int64_t expected[] = {instructions, cycles + user_ticks, user_ticks};
        tap_equal(user_ticks > 0 ? found : -1, expected[i],
                  "%s: an interrupt costs the interrupted mode a cycle, and no instruction",
                  counter_event_names[events[i]]);
    }
}

int main(void)
{
    test_counting();
    test_stopping();
    test_writing();
    test_last_event(COUNT_KERNEL);
    test_overflows();
    test_faults();
    trap_set_handler(TRAP_TIMER, count_tick);
    if (MACHINE_HALTS) {
        test_halting();
    }
    if (counter_has_levels()) {
        test_levels();
        test_last_event(COUNT_USER);
        test_interrupted_counts();
    }
    return tap_finish();
}
