#include "tools/gdb/timeline.h"

#include "tools/gdb/inputs.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MAX_CHECKPOINTS = 64,
    FIRST_GAP = 4000000,    /* in steps */
    NEAR_GAP = 20000,       /* how far before the goal of a move a checkpoint is taken */
    RUNS_PER_SNAPSHOT = 20, /* the gap grows until running takes so many times as long */
};

struct checkpoint {
    uint64_t steps;
    struct pmusim_snapshot *snapshot;
    struct input_position inputs;
    bool follows_change; /* GDB changed the machine, so no run from an earlier one leads here */
};

struct timeline {
    void (*on_twin)(void *context, struct pmusim *twin);
    void *context;
    struct pmusim *present;
    struct pmusim *past; /* made on first use */
    bool is_in_past;
    uint64_t limit;
    bool has_ended;
    struct pmusim_result result;

    struct input_log inputs;
    struct checkpoint *checkpoints; /* in order of steps */
    size_t checkpoint_count;
    uint64_t gap;
    bool is_changed; /* since the latest checkpoint */

    bool stops_at_overflows;
    bool has_overflowed;
    uint64_t awaited_cpus;
    bool has_awaited_turn;
    uint32_t turns[2]; /* of the present, and of the past */
    uint32_t stopped_cpu;
    struct pmusim_watchpoint watchpoint;
    volatile sig_atomic_t is_interrupted[2]; /* the present, and the past */
};

struct pmusim *timeline_machine(const struct timeline *timeline)
{
    return timeline->is_in_past ? timeline->past : timeline->present;
}

bool timeline_is_in_past(const struct timeline *timeline)
{
    return timeline->is_in_past;
}

static uint64_t position(const struct timeline *timeline)
{
    return pmusim_steps(timeline_machine(timeline));
}

/* Checkpoints. */

/* The index of the latest checkpoint at or before a step. */
static size_t checkpoint_before(const struct timeline *timeline, uint64_t steps)
{
    size_t index = timeline->checkpoint_count - 1;
    while (index != 0 && timeline->checkpoints[index].steps > steps) {
        index--;
    }
    return index;
}

static void remove_checkpoint(struct timeline *timeline, size_t index)
{
    struct checkpoint *checkpoint = &timeline->checkpoints[index];
    pmusim_snapshot_free(checkpoint->snapshot);
    memmove(checkpoint, checkpoint + 1,
            (--timeline->checkpoint_count - index) * sizeof *checkpoint);
}

/* Drops one checkpoint, so that those that stay are dense near the current step and sparse far
 * from it. */
static void thin_checkpoints(struct timeline *timeline)
{
    double here = (double)position(timeline);
    double least = 0;
    size_t chosen = 0;
    for (size_t i = 1; i + 1 < timeline->checkpoint_count; i++) {
        const struct checkpoint *checkpoint = &timeline->checkpoints[i];
        double distance = here - (double)checkpoint->steps;
        double cost = (double)(checkpoint[1].steps - checkpoint[-1].steps) /
                      (1 + (distance < 0 ? -distance : distance));
        if (!checkpoint->follows_change && (chosen == 0 || cost < least)) {
            least = cost;
            chosen = i;
        }
    }
    if (chosen != 0) {
        remove_checkpoint(timeline, chosen);
    }
}

static bool add_checkpoint(struct timeline *timeline, bool follows_change)
{
    struct checkpoint checkpoint = {
        .steps = position(timeline),
        .inputs = timeline->is_in_past ? timeline->inputs.read : timeline->inputs.written,
        .follows_change = follows_change,
    };
    size_t index =
        timeline->checkpoint_count != 0 ? checkpoint_before(timeline, checkpoint.steps) + 1 : 0;
    struct checkpoint *checkpoints =
        reallocarray(timeline->checkpoints, timeline->checkpoint_count + 1, sizeof checkpoint);
    if (checkpoints == NULL) {
        return false;
    }
    timeline->checkpoints = checkpoints;
    checkpoint.snapshot = pmusim_snapshot_since(timeline_machine(timeline),
                                                index != 0 ? checkpoints[index - 1].snapshot : NULL,
                                                &(struct pmusim_error){0});
    if (checkpoint.snapshot == NULL) {
        return false;
    }
    memmove(&checkpoints[index + 1], &checkpoints[index],
            (timeline->checkpoint_count++ - index) * sizeof checkpoint);
    checkpoints[index] = checkpoint;
    if (index != 0 && checkpoints[index - 1].steps == checkpoint.steps) {
        checkpoints[index].follows_change |= checkpoints[index - 1].follows_change;
        remove_checkpoint(timeline, index - 1);
    }
    if (timeline->checkpoint_count > MAX_CHECKPOINTS) {
        thin_checkpoints(timeline);
    }
    return true;
}

static void restore(struct timeline *timeline, const struct checkpoint *checkpoint)
{
    timeline->is_in_past = true;
    timeline->inputs.read = checkpoint->inputs;
    pmusim_restore(timeline->past, checkpoint->snapshot, &(struct pmusim_error){0});
    timeline->stopped_cpu = timeline_turn(timeline);
}

/* Going forward. */

static void on_pmu(void *context, const struct pmusim_pmu_record *record)
{
    struct timeline *timeline = context;
    if (record->action == PMUSIM_PMU_OVERFLOW && timeline->stops_at_overflows) {
        timeline->has_overflowed = true;
        timeline->stopped_cpu = record->origin.cpu;
        pmusim_request_stop(timeline_machine(timeline));
    }
}

static void on_turn(void *context, uint32_t cpu)
{
    struct timeline *timeline = context;
    timeline->turns[timeline->is_in_past] = cpu;
    if (timeline->awaited_cpus >> cpu & 1) {
        timeline->has_awaited_turn = true;
        pmusim_request_stop(timeline_machine(timeline));
    }
}

static bool observe(struct timeline *timeline, struct pmusim *machine, struct pmusim_error *error)
{
    const struct pmusim_observer observer = {.context = timeline, .pmu = on_pmu, .turn = on_turn};
    return pmusim_observe(machine, &observer, error);
}

/* Runs the machine that is shown, and no further than it can go. */
static enum arrival run_shown(struct timeline *timeline, uint64_t steps, const struct stops *stops)
{
    static const struct stops none;
    struct pmusim *machine = timeline_machine(timeline);
    stops = stops != NULL ? stops : &none;
    pmusim_set_probes(machine, &stops->probes, &(struct pmusim_error){0});
    timeline->stops_at_overflows = stops->at_overflows;
    timeline->awaited_cpus = stops->awaited_cpus;
    timeline->has_overflowed = timeline->has_awaited_turn = false;
    struct pmusim_result result = pmusim_run(machine, steps);
    timeline->awaited_cpus = 0;
    if (!timeline->has_overflowed || result.stop == PMUSIM_STOP_PROBE) {
        timeline->stopped_cpu = timeline_turn(timeline);
    }
    bool has_asked = timeline->has_overflowed || timeline->has_awaited_turn;
    bool is_ours = has_asked || timeline->is_interrupted[timeline->is_in_past];
    if (result.stop == PMUSIM_STOP_PROBE) {
        const struct pmusim_watchpoint *touched = pmusim_touched_watchpoint(machine);
        timeline->watchpoint = touched != NULL ? *touched : timeline->watchpoint;
        if (has_asked) {
            pmusim_run(machine, 0); /* takes the request to stop, which still stands */
        }
        return touched != NULL ? AT_WATCHPOINT : AT_BREAKPOINT;
    }
    if (result.stop == PMUSIM_STOP_REQUESTED && is_ours) {
        timeline->is_interrupted[timeline->is_in_past] = false;
        return timeline->has_overflowed ? AT_OVERFLOW : has_asked ? AT_TURN : INTERRUPTED;
    }
    if (timeline->is_in_past || (result.stop == PMUSIM_STOP_LIMIT && steps < timeline->limit)) {
        timeline->is_in_past = timeline->is_in_past && result.stop == PMUSIM_STOP_LIMIT;
        return ARRIVED;
    }
    timeline->has_ended = true;
    timeline->result = result;
    return AT_END;
}

static double seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static uint64_t least_of(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static enum arrival advance_present(struct timeline *timeline, uint64_t steps,
                                    const struct stops *stops)
{
    uint64_t next_checkpoint =
        timeline->checkpoints[timeline->checkpoint_count - 1].steps + timeline->gap;
    double began = seconds();
    enum arrival arrival =
        run_shown(timeline, least_of(least_of(steps, next_checkpoint), timeline->limit), stops);
    if (arrival != AT_END && position(timeline) >= next_checkpoint) {
        double ran_until = seconds();
        if (!add_checkpoint(timeline, false) ||
            (seconds() - ran_until) * RUNS_PER_SNAPSHOT > ran_until - began) {
            timeline->gap += timeline->gap / 4;
        }
    }
    return arrival;
}

static enum arrival advance_past(struct timeline *timeline, uint64_t steps,
                                 const struct stops *stops)
{
    uint64_t now = pmusim_steps(timeline->present);
    const struct checkpoint *change =
        &timeline->checkpoints[checkpoint_before(timeline, position(timeline)) + 1];
    const struct checkpoint *end = timeline->checkpoints + timeline->checkpoint_count;
    while (change < end && !change->follows_change) {
        change++;
    }
    enum arrival arrival =
        run_shown(timeline, least_of(steps, change < end ? change->steps : now), stops);
    if (position(timeline) >= now) {
        timeline->is_in_past = false;
    } else if (change < end && position(timeline) == change->steps) {
        restore(timeline, change);
    }
    return arrival;
}

static enum arrival go_forward(struct timeline *timeline, uint64_t steps, const struct stops *stops)
{
    enum arrival arrival = ARRIVED;
    while (arrival == ARRIVED && position(timeline) < steps) {
        arrival = timeline->is_in_past  ? advance_past(timeline, steps, stops)
                  : timeline->has_ended ? AT_END
                                        : advance_present(timeline, steps, stops);
    }
    return arrival;
}

/* Goes forward, and takes a checkpoint shortly before a distant goal. A step back from there then
 * has little to run again, however far apart the other checkpoints are. */
static enum arrival seek_forward(struct timeline *timeline, uint64_t steps,
                                 const struct stops *stops)
{
    if (steps != PMUSIM_NO_LIMIT && steps - position(timeline) > 2 * NEAR_GAP) {
        enum arrival arrival = go_forward(timeline, steps - NEAR_GAP, stops);
        if (arrival != ARRIVED) {
            return arrival;
        }
        add_checkpoint(timeline, false);
    }
    return go_forward(timeline, steps, stops);
}

/* Going back. */

static bool make_past(struct timeline *timeline)
{
    struct pmusim_options options = *pmusim_setup(timeline->present);
    input_log_supply(&timeline->inputs, &options);
    struct pmusim_error error;
    timeline->past = pmusim_create(&options, &error);
    if (timeline->past != NULL && timeline->on_twin != NULL) {
        timeline->on_twin(timeline->context, timeline->past);
    }
    return timeline->past != NULL && observe(timeline, timeline->past, &error);
}

static enum arrival seek_back(struct timeline *timeline, uint64_t steps)
{
    restore(timeline, &timeline->checkpoints[checkpoint_before(timeline, steps)]);
    return seek_forward(timeline, steps, NULL);
}

bool timeline_is_at_breakpoint(const struct timeline *timeline, const struct stops *stops)
{
    bool is_found = false;
    for (size_t i = 0; i < stops->probes.breakpoint_count; i++) {
        is_found |= stops->probes.breakpoints[i] == pmusim_pc(timeline_machine(timeline));
    }
    return is_found;
}

struct hit {
    enum arrival arrival; /* ARRIVED for none */
    uint64_t steps;
    uint32_t cpu;
    struct pmusim_watchpoint watchpoint;
};

/* The last stop from here on that lies at `least` or later, and before `end`. */
static struct hit find_last_hit(struct timeline *timeline, uint64_t least, uint64_t end,
                                const struct stops *stops)
{
    struct hit last = {.arrival = ARRIVED};
    for (enum arrival arrival = ARRIVED;;) {
        uint64_t here = position(timeline);
        if (arrival == AT_WATCHPOINT && here > least) {
            last = (struct hit){arrival, here - 1, timeline->stopped_cpu, timeline->watchpoint};
        }
        if (here >= end || arrival == INTERRUPTED) {
            last.arrival = arrival == INTERRUPTED ? arrival : last.arrival;
            return last;
        }
        if (here >= least &&
            (arrival == AT_OVERFLOW || timeline_is_at_breakpoint(timeline, stops))) {
            last = (struct hit){.arrival = arrival == AT_OVERFLOW ? arrival : AT_BREAKPOINT,
                                .steps = here,
                                .cpu = timeline->stopped_cpu};
        }
        arrival = go_forward(timeline, end, stops);
    }
}

static enum arrival go_back(struct timeline *timeline, uint64_t steps, const struct stops *stops)
{
    uint64_t first = timeline->checkpoints[0].steps;
    uint64_t least = steps > first ? steps : first;
    uint64_t origin = position(timeline);
    if (origin == first || (timeline->past == NULL && !make_past(timeline))) {
        return AT_BEGINNING;
    }
    bool searches =
        stops != NULL && (stops->at_overflows ||
                          stops->probes.breakpoint_count + stops->probes.watchpoint_count != 0);
    for (uint64_t end = origin; searches && end > least;) {
        /* One step more, since an overflow at a checkpoint is only seen on the way to it. */
        uint64_t start = timeline->checkpoints[checkpoint_before(timeline, end - 1)].steps;
        if (seek_back(timeline, start > least ? start : least) == INTERRUPTED) {
            return INTERRUPTED;
        }
        struct hit hit = find_last_hit(timeline, least, least_of(end + 1, origin), stops);
        if (hit.arrival != ARRIVED) {
            bool is_there =
                hit.arrival != INTERRUPTED && seek_back(timeline, hit.steps) != INTERRUPTED;
            timeline->watchpoint = hit.watchpoint;
            timeline->stopped_cpu = hit.cpu;
            return is_there ? hit.arrival : INTERRUPTED;
        }
        end = start;
    }
    enum arrival arrival = seek_back(timeline, least);
    return arrival == ARRIVED && (steps < first || origin - steps > 1) && least == first
               ? AT_BEGINNING
               : arrival;
}

enum arrival timeline_move(struct timeline *timeline, uint64_t steps, const struct stops *stops)
{
    if (timeline->is_changed) {
        timeline->is_changed = !add_checkpoint(timeline, true);
    }
    return steps < position(timeline) ? go_back(timeline, steps, stops)
                                      : seek_forward(timeline, steps, stops);
}

uint32_t timeline_turn(const struct timeline *timeline)
{
    return timeline->turns[timeline->is_in_past];
}

uint32_t timeline_stopped_cpu(const struct timeline *timeline)
{
    return timeline->stopped_cpu;
}

const struct pmusim_watchpoint *timeline_watchpoint(const struct timeline *timeline)
{
    return &timeline->watchpoint;
}

void timeline_interrupt(struct timeline *timeline)
{
    struct pmusim *machine = timeline_machine(timeline);
    timeline->is_interrupted[machine == timeline->past] = true;
    pmusim_request_stop(machine);
}

void timeline_note_change(struct timeline *timeline)
{
    timeline->is_changed = true;
}

const struct pmusim_result *timeline_result(const struct timeline *timeline)
{
    return timeline->has_ended ? &timeline->result : NULL;
}

struct pmusim_result timeline_finish(struct timeline *timeline, bool runs_on)
{
    timeline->is_in_past = false;
    timeline->inputs.is_closed = true;
    while (runs_on && !timeline->has_ended) {
        run_shown(timeline, timeline->limit, NULL);
    }
    return timeline->has_ended ? timeline->result
                               : (struct pmusim_result){PMUSIM_STOP_REQUESTED, 0, ""};
}

struct timeline *timeline_create(struct pmusim *machine, uint64_t limit,
                                 void (*on_twin)(void *context, struct pmusim *twin), void *context,
                                 struct pmusim_error *error)
{
    struct timeline *timeline = calloc(1, sizeof *timeline);
    if (timeline != NULL) {
        *timeline = (struct timeline){.present = machine,
                                      .limit = limit,
                                      .gap = FIRST_GAP,
                                      .on_twin = on_twin,
                                      .context = context};
        timeline->turns[0] = timeline->stopped_cpu = pmusim_current_origin(machine).cpu;
    }
    if (timeline == NULL || !add_checkpoint(timeline, false)) {
        pmusim_fail(error, "the host has too little memory for a snapshot");
    } else if (input_log_attach(&timeline->inputs, machine, error) &&
               observe(timeline, machine, error)) {
        return timeline;
    }
    timeline_destroy(timeline);
    return NULL;
}

void timeline_destroy(struct timeline *timeline)
{
    if (timeline == NULL) {
        return;
    }
    while (timeline->checkpoint_count != 0) {
        remove_checkpoint(timeline, timeline->checkpoint_count - 1);
    }
    pmusim_destroy(timeline->past);
    input_log_free(&timeline->inputs);
    free(timeline->checkpoints);
    free(timeline);
}
