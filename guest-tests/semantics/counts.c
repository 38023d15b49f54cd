/* Each of the back end's sequences counts what arithmetic says, for every event, in both modes. */
#include "runtime/tap.h"
#include "semantics/sequences.h"

enum { USER_COUNTER, KERNEL_COUNTER };

/* What kernel mode spends on entering user mode and coming back. On a chip without levels, the
 * kernel's counter counts both modes. */
static int64_t round_trip[COUNTER_EVENT_COUNT];

static uint32_t overflows;

static void count_by_level(enum counter_event event, enum counter_levels level,
                           guest_function *function, uintptr_t argument)
{
    if (counter_has_levels()) {
        counter_configure(USER_COUNTER, event, COUNT_USER, OVERFLOW_SILENT);
    }
    counter_configure(KERNEL_COUNTER, event, COUNT_KERNEL, OVERFLOW_SILENT);
    run_sequence(level, function, argument);
}

static bool counted(uint32_t counter, enum counter_event event, int64_t expected)
{
    int64_t found = counter_read(counter);
    if (found != expected) {
        tap_note("%s %s: expected %" PRId64 ", found %" PRId64,
                 counter == USER_COUNTER ? "user" : "kernel", counter_event_names[event], expected,
                 found);
    }
    return found == expected;
}

static void test_counts(const struct sequence *sequence, enum counter_levels level)
{
    bool right = true;
    for (enum counter_event event = 0; event < COUNTER_EVENT_COUNT; event++) {
        if (!is_checked(event)) {
            continue;
        }
        int64_t own = events_in(&sequence->own, event);
        int64_t user = 0;
        int64_t kernel = events_in(&sequence->handlers, event);
        if (level == COUNT_USER) {
            user = own + events_in(&user_overhead, event);
            kernel += round_trip[event];
        } else {
            kernel += own + events_in(&kernel_overhead, event);
        }
        count_by_level(event, level, sequence->run, 0);
        right &= counter_has_levels()
                     ? counted(USER_COUNTER, event, user) && counted(KERNEL_COUNTER, event, kernel)
                     : counted(KERNEL_COUNTER, event, user + kernel);
    }
    tap_check(right, "%s mode: %s", level_name(level), sequence->name);
}

static void count_overflow(uint32_t index, uint32_t excess, struct trap *trap)
{
    (void)index;
    (void)excess;
    (void)trap;
    overflows++;
}

/* The mode in which overflows can be aimed at a sequence. */
static enum counter_levels aimed_level(void)
{
    return counter_has_levels() ? COUNT_USER : COUNT_KERNEL;
}

static int64_t count_interrupted(enum counter_event event, uint32_t period,
                                 guest_function *function)
{
    counter_configure(0, event, COUNT_USER, OVERFLOW_NON_MASKABLE);
    counter_configure(1, COUNT_INSTRUCTIONS, COUNT_USER, OVERFLOW_SILENT);
    counter_arm(0, period);
    overflows = 0;
    run_sequence(aimed_level(), function, 0);
    interrupts_poll();
    return counter_read(1);
}

/* Interrupts the sequence once after each of its events in turn. */
static bool survives_overflows(const struct sequence *sequence, enum counter_event event)
{
    int64_t instructions = sequence->own.instructions + user_overhead.instructions;
    uint32_t events = events_in(&sequence->own, event) + events_in(&user_overhead, event);
    if (!counter_has_levels()) {
        /* The overflow's handler counts too, and is as long as for the first sequence. That one may
         * have none of the event, but only a cycle counter has a handler of its own. */
        enum counter_event sure = event == COUNT_CYCLES ? COUNT_CYCLES : COUNT_INSTRUCTIONS;
        instructions = count_interrupted(sure, 1, sequences->run) - sequences->own.instructions +
                       sequence->own.instructions + sequence->handlers.instructions;
        events = events_in(&sequence->own, event);
    }
    for (uint32_t period = counter_least_period(); period <= events; period++) {
        if (count_interrupted(event, period, sequence->run) != instructions || overflows != 1) {
            tap_note("after %u %s: %u interrupts, and %" PRId64 " instructions for %" PRId64,
                     period, counter_event_names[event], overflows, counter_read(1), instructions);
            return false;
        }
    }
    return true;
}

static void test_overflows(const struct sequence *sequence)
{
    bool right = true;
    for (enum counter_event event = 0; event < COUNTER_EVENT_COUNT; event++) {
        right &= !is_checked(event) || survives_overflows(sequence, event);
    }
    tap_check(right, "the same, wherever an overflow interrupts it");
}

int main(void)
{
    prepare_sequences();
    counter_on_overflow(0, count_overflow);
    for (enum counter_event event = 0; event < COUNTER_EVENT_COUNT; event++) {
        if (is_checked(event)) {
            count_by_level(event, COUNT_USER, sequences->run, 0);
            int64_t user = events_in(&sequences->own, event) + events_in(&user_overhead, event);
            round_trip[event] = counter_read(KERNEL_COUNTER) - (counter_has_levels() ? 0 : user);
        }
    }
    for (const struct sequence *sequence = sequences; sequence < sequences_end; sequence++) {
        if ((sequence->levels & COUNT_KERNEL) != 0) {
            test_counts(sequence, COUNT_KERNEL);
        }
        if ((sequence->levels & COUNT_USER) != 0) {
            test_counts(sequence, COUNT_USER);
        }
        if ((sequence->levels & aimed_level()) != 0) {
            test_overflows(sequence);
        }
    }
    return tap_finish();
}
