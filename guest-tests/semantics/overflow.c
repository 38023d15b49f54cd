/* An overflow armed N events ahead interrupts exactly where arithmetic says, for every N.
 *
 *   skid=A          goes with --skid A
 *   skid_max=B      with it, goes with --skid A..B
 *   last=N          ends the sweep early */
#include "runtime/arguments.h"
#include "runtime/tap.h"
#include "semantics/sequences.h"

/* A boundary in a loop that never ends. */
struct position {
    const struct loop *loop;
    enum counter_event event;
    const struct step *next;
    uint32_t turns; /* begun */
    uint32_t events;
    bool is_in_slot;
};

static uint32_t skid_min, skid_max;
static bool skid_min_seen, skid_max_seen;

static struct {
    uint32_t count;
    uint32_t excess;
    struct trap trap;
} seen;

static void note_overflow(uint32_t index, uint32_t excess, struct trap *trap)
{
    (void)index;
    seen.count++;
    seen.excess = excess;
    seen.trap = *trap;
}

static void advance(struct position *position, uint32_t instructions)
{
    for (; instructions > 0; instructions--) {
        const struct step *step = position->next;
        struct cost cost = {1, step->branches, step->taken, step->references, 0};
        position->events += events_in(&cost, position->event);
        position->turns += step == position->loop->body;
        position->next = step + 1 == position->loop->end ? position->loop->body : step + 1;
        position->is_in_slot =
            DELAY_SLOTS != 0 && step->branches != 0 && position->next->pc == step->pc + 4;
    }
}

/* Where an interrupt lands that is requested `skid` instructions after the wrap. */
static struct position landing(struct position position, uint32_t period, uint32_t skid)
{
    /* A wrap on the call itself comes before the loop's entry by the call's delay slot. */
    uint32_t early =
        (uint32_t)(period == 1 && events_in(&call_cost, position.event) != 0) * DELAY_SLOTS;
    advance(&position, skid > early ? skid - early : 0);
    advance(&position, position.is_in_slot);
    return position;
}

static bool was_interrupted_at(const struct position *position, enum counter_levels level,
                               uint32_t period)
{
    /* In user mode the handler adds nothing to the counter, but for the cycle of its entry. */
    uint32_t excess = position->events - period + (position->event == COUNT_CYCLES);
    return seen.count == 1 && seen.trap.pc == position->next->pc &&
           seen.trap.user == (level == COUNT_USER) &&
           (position->next < position->loop->body || seen.trap.value == position->turns) &&
           (level == COUNT_KERNEL || seen.excess == excess);
}

/* `wrap` is the boundary after the instruction that makes the counter wrap. */
static bool lands_right(const struct position *wrap, enum counter_levels level, uint32_t period)
{
    struct position latest = landing(*wrap, period, skid_max);

    counter_configure(0, wrap->event, level,
                      period % 2 == 0 ? OVERFLOW_MASKABLE : OVERFLOW_NON_MASKABLE);
    counter_arm(0, period);
    seen.count = 0;
    run_sequence(level, wrap->loop->run, latest.turns + 1);

    for (uint32_t skid = skid_min; skid <= skid_max; skid++) {
        struct position position = landing(*wrap, period, skid);
        if (was_interrupted_at(&position, level, period)) {
            skid_min_seen |= skid == skid_min;
            skid_max_seen |= skid == skid_max;
            return true;
        }
    }
    tap_note(
        "N = %u: expected 0x%lx in turn %u; found %u interrupts, at 0x%lx in turn %lu, %u over",
        period, (unsigned long)latest.next->pc, latest.turns, seen.count,
        (unsigned long)seen.trap.pc, (unsigned long)seen.trap.value, seen.excess);
    return false;
}

static void sweep(const struct loop *loop, enum counter_event event, enum counter_levels level,
                  uint32_t last)
{
    struct position wrap = {loop, event, loop->entry, 0, events_in(&call_cost, event), false};
    bool right = true;
    for (uint32_t period = counter_least_period(); right && period <= last; period++) {
        while (wrap.events < period) {
            advance(&wrap, 1);
        }
        right = lands_right(&wrap, level, period);
    }
    tap_check(right, "%s in %s mode: an overflow after %u to %u %s", loop->name, level_name(level),
              counter_least_period(), last, counter_event_names[event]);
}

int main(void)
{
    uint32_t last = argument_number("last", 1000);
    skid_min = argument_number("skid", 0);
    skid_max = argument_number("skid_max", skid_min);
    counter_on_overflow(0, note_overflow);
    interrupts_enable();

    for (const struct loop *loop = loops; loop < loops_end; loop++) {
        for (enum counter_event event = 0; event < COUNTER_EVENT_COUNT; event++) {
            if ((loop->events >> event & 1) != 0 && is_checked(event)) {
                if (counter_has_levels()) {
                    sweep(loop, event, COUNT_USER, last);
                }
                sweep(loop, event, COUNT_KERNEL, last);
            }
        }
    }
    if (skid_max > skid_min) {
        tap_check(skid_min_seen && skid_max_seen, "a random skid reaches both ends of its range");
    }
    return tap_finish();
}
