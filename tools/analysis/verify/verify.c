/* The verifier's observer. It passes each instruction, trap and PMU record on to the checks, and
 * tells them when something that they expect must have happened. */
#include "tools/analysis/verify/state.h"

#include <inttypes.h>
#include <stdlib.h>

static struct moment next_moment(const struct verifier *verifier)
{
    return (struct moment){verifier->retired + 1, verifier->next_pc,
                           pmusim_current_origin(verifier->findings.machine)};
}

static void add_request(struct verifier *verifier, uint32_t counter)
{
    requests_add(&verifier->requests, (struct request){verifier->last, verifier->retired, counter});
}

/* Ordinary instructions are only added to a batch. Anything else is handled after close_batch,
 * which brings the totals and counters up to date, and before open_batch. */

static void close_batch(struct verifier *verifier)
{
    struct batch *batch = &verifier->batch;
    if (batch->packed_counts != 0) {
        totals_add_batch(&verifier->totals, batch);
        counters_add_batch(&verifier->counters, batch);
    }
    *batch = (struct batch){.level = batch->level};
}

static void open_batch(struct verifier *verifier)
{
    struct counters *counters = &verifier->counters;
    for (; counters->late_requests != 0; counters->late_requests &= counters->late_requests - 1) {
        add_request(verifier, (uint32_t)__builtin_ctz(counters->late_requests));
    }
    if (!verifier->cut_short && !requests_are_open(&verifier->requests) &&
        !captures_are_open(&verifier->captures)) {
        verifier->batch.room = counters_room(counters, verifier->batch.level);
    }
}

static void count_step(struct verifier *verifier, struct step step)
{
    totals_add_step(&verifier->totals, step);
    counters_step(&verifier->counters, step, verifier->last);
}

/* Instructions. on_instruction is the hottest function, so its rare cases are tail calls that are
 * never inlined. It then has no registers to save. */

#define OUT_OF_LINE __attribute__((noinline))

static OUT_OF_LINE void follow_call(struct verifier *verifier,
                                    const struct pmusim_instruction *call)
{
    if (shadow_stack_call(&verifier->stack, call, verifier->retired) != NULL &&
        verifier->arcs.counting) {
        arcs_count(&verifier->arcs, &verifier->stack.current);
    }
}

static inline void follow_branch(struct verifier *verifier,
                                 const struct pmusim_instruction *instruction)
{
    if ((instruction->events & PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES)) == 0) {
        return;
    }
    branches_add(&verifier->branches, (struct branch){instruction->pc, instruction->next_pc},
                 instruction->level);
    if (instruction->flow == PMUSIM_FLOW_CALL) {
        follow_call(verifier, instruction);
    } else if (instruction->flow == PMUSIM_FLOW_RETURN) {
        shadow_stack_return(&verifier->stack, instruction->next_pc, instruction->stack_pointer);
    } else {
        shadow_stack_jump(&verifier->stack, instruction->next_pc);
    }
}

static void pass_instruction(struct verifier *verifier,
                             const struct pmusim_instruction *instruction)
{
    verifier->last = (struct moment){verifier->retired + 1, instruction->pc, instruction->origin};
    verifier->retired += instruction->retired;
    verifier->next_pc = instruction->next_pc;
}

static OUT_OF_LINE void on_any_instruction(struct verifier *verifier,
                                           const struct pmusim_instruction *instruction)
{
    close_batch(verifier);
    if (verifier->findings.results.failed) {
        return;
    }
    if (!verifier->cut_short) {
        counters_check_reported(&verifier->counters);
        captures_check_sampled(&verifier->captures, &verifier->counters, verifier->last);
        requests_check_boundary(
            &verifier->requests,
            (struct moment){verifier->retired + 1, instruction->pc, instruction->origin});
    }
    verifier->cut_short = !instruction->retired;
    pass_instruction(verifier, instruction);
    captures_begin_step(&verifier->captures, instruction->level);
    if (instruction->flow == PMUSIM_FLOW_TRAP) {
        captures_expect_trap(&verifier->captures,
                             (struct branch){instruction->pc, instruction->next_pc},
                             verifier->last);
    } else if ((instruction->events & PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES)) != 0) {
        captures_note_branch(&verifier->captures,
                             (struct branch){instruction->pc, instruction->next_pc},
                             captures_kind_of(instruction), verifier->last);
    }

    /* There is no second source for penalties, misses and mispredicts, so they are trusted. */
    for (uint64_t i = 0; i < instruction->penalty_cycles; i++) {
        count_step(verifier, (struct step){.events = PMUSIM_EVENT_BIT(PMUSIM_CYCLES),
                                           .level = instruction->level,
                                           .is_penalty = true});
    }
    count_step(verifier, (struct step){.events = instruction->events,
                                       .attributes = instruction->attributes,
                                       .loads = instruction->loads,
                                       .stores = instruction->stores,
                                       .modelled = instruction->modelled,
                                       .modelled_counts = instruction->modelled_counts,
                                       .level = instruction->level});

    if (instruction->flow == PMUSIM_FLOW_TRAP_RETURN) {
        branches_add(&verifier->branches, (struct branch){instruction->pc, instruction->next_pc},
                     BRANCH_TRAP);
        shadow_stack_trap_return(&verifier->stack, instruction->next_pc,
                                 instruction->stack_pointer);
    } else if (instruction->flow != PMUSIM_FLOW_TRAP) {
        follow_branch(verifier, instruction);
    }
    if (instruction->stores != 0 && instruction->store_size == sizeof(uint32_t) &&
        (uint32_t)instruction->store_value == PMUSIM_BELL) {
        claims_receive(verifier, instruction->store_address);
    }
    requests_poll(&verifier->requests);
    verifier->batch.level = instruction->level;
    open_batch(verifier);
}

/* Does what on_any_instruction would, for the ordinary instructions that make up most of a run.
 * Returns false for any other. */
__attribute__((always_inline)) static inline bool
pass_ordinary(struct verifier *verifier, const struct pmusim_instruction *instruction)
{
    if (!instruction->retired || (instruction->penalty_cycles | instruction->modelled) != 0 ||
        instruction->flow >= PMUSIM_FLOW_TRAP ||
        (uint32_t)instruction->store_value == PMUSIM_BELL ||
        !batch_add(&verifier->batch, instruction)) {
        return false;
    }
    pass_instruction(verifier, instruction);
    follow_branch(verifier, instruction);
    return true;
}

static void on_instruction(void *context, const struct pmusim_instruction *instruction)
{
    if (!pass_ordinary(context, instruction)) {
        on_any_instruction(context, instruction);
    }
}

/* A sequence's notes cache the batch of all its instructions but the last, which never change. */
enum { NOTE_ROOM, NOTE_PACKED_COUNTS, NOTE_LOADS, NOTE_STORES };

static OUT_OF_LINE void pass_sequence_singly(struct verifier *verifier,
                                             const struct pmusim_sequence *sequence)
{
    struct batch sum = {.room = BATCH_MAX_ROOM, .level = sequence->last->level};
    bool fits = true;
    for (size_t i = 0; i < sequence->count; i++) {
        fits = fits && batch_add(&sum, &sequence->instructions[i]);
        on_instruction(verifier, &sequence->instructions[i]);
    }
    sequence->notes[NOTE_ROOM] = sum.room;
    sequence->notes[NOTE_PACKED_COUNTS] = fits ? sum.packed_counts : 0;
    sequence->notes[NOTE_LOADS] = sum.loads;
    sequence->notes[NOTE_STORES] = sum.stores;
    on_instruction(verifier, sequence->last);
}

static void on_sequence(void *context, const struct pmusim_sequence *sequence)
{
    struct verifier *verifier = context;
    const uint64_t *notes = sequence->notes;
    const struct batch sum = {notes[NOTE_ROOM], notes[NOTE_PACKED_COUNTS], notes[NOTE_LOADS],
                              notes[NOTE_STORES], sequence->last->level};
    if (sequence->count != 0) {
        if (sum.packed_counts == 0 || !batch_merge(&verifier->batch, &sum)) {
            pass_sequence_singly(verifier, sequence);
            return;
        }
        verifier->retired += sequence->count;
    }
    if (!pass_ordinary(verifier, sequence->last)) {
        if (sequence->count != 0) {
            verifier->retired--;
            pass_instruction(verifier, &sequence->instructions[sequence->count - 1]);
        }
        on_any_instruction(verifier, sequence->last);
    }
}

/* Traps. */

static void on_trap(void *context, const struct pmusim_trap *trap)
{
    struct verifier *verifier = context;
    struct findings *findings = &verifier->findings;
    close_batch(verifier);
    if (findings->results.failed) {
        return;
    }
    /* An instruction and the trap that it causes are one step of the core, so only an interrupt
     * proves that the PMU has caught up with the last instruction. */
    if (trap->kind == PMUSIM_TRAP_INTERRUPT) {
        counters_check_reported(&verifier->counters);
        if (trap->pc != verifier->next_pc) {
            findings_wrong(
                findings, (struct subject){.kind = VERIFY_INTERRUPTS, .at = next_moment(verifier)},
                phrase("an interrupt saved the wrong PC"),
                phrase_address(findings, verifier->next_pc), phrase_address(findings, trap->pc));
        }
    }
    requests_check_trap(&verifier->requests, trap, next_moment(verifier));
    verifier->pmu_interrupts += trap->from_pmu;

    if (trap->kind != PMUSIM_TRAP_CALL) {
        verifier->last = (struct moment){verifier->retired + 1, trap->pc, trap->origin};
    }
    verifier->cut_short = false;
    verifier->next_pc = trap->handler_pc;
    count_step(verifier, (struct step){.events = trap->events,
                                       .attributes = trap->attributes,
                                       .level = trap->level});

    struct branch entry = {verifier->last.pc, trap->handler_pc};
    branches_add(&verifier->branches, entry, BRANCH_TRAP);
    captures_begin_step(&verifier->captures, trap->level);
    captures_note_branch(&verifier->captures, entry, PMUSIM_BRANCH_FAR, verifier->last);
    struct shadow_frame *handler = shadow_stack_trap(&verifier->stack, trap, verifier->retired);
    if (handler != NULL) {
        sampling_enter_handler(&verifier->sampling, handler);
    }
    open_batch(verifier);
}

static void on_halt(void *context)
{
    struct verifier *verifier = context;
    close_batch(verifier);
    verifier->requests.halted = true;
}

/* The PMU's records. */

static void on_overflow(struct verifier *verifier, const struct pmusim_pmu_record *record)
{
    enum request_time time = counters_check_overflow(&verifier->counters, record, verifier->last);
    verifier->overflows++;
    sampling_overflow(&verifier->sampling, record->counter, verifier->last);
    if (time == REQUEST_NOW) {
        add_request(verifier, record->counter);
    } else if (time != REQUEST_LATER) {
        verifier->requests.untimed += time == REQUEST_SOMETIME;
        sampling_request_arrived(&verifier->sampling, record->counter, time == REQUEST_NEVER);
    }
}

static void on_request(struct verifier *verifier, enum pmusim_pmu_action action)
{
    int32_t counter =
        requests_check_arrival(&verifier->requests, action, verifier->retired, verifier->last);
    if (counter != REQUESTS_NO_COUNTER) {
        sampling_request_arrived(&verifier->sampling, (uint32_t)counter,
                                 action == PMUSIM_PMU_INTERRUPT_DROPPED);
    }
}

static void on_withdrawal(struct verifier *verifier)
{
    for (uint32_t counter = 0; requests_withdraw(&verifier->requests, &counter);) {
        if ((int32_t)counter != REQUESTS_NO_COUNTER) {
            sampling_request_arrived(&verifier->sampling, counter, true);
        }
    }
}

static void on_pmu(void *context, const struct pmusim_pmu_record *record)
{
    struct verifier *verifier = context;
    close_batch(verifier);
    if (verifier->findings.results.failed) {
        return;
    }
    if (record->counter >= PMUSIM_MAX_COUNTERS) {
        findings_wrong(&verifier->findings,
                       (struct subject){.kind = VERIFY_COUNTER_READS, .at = verifier->last},
                       phrase("the PMU has more counters than can be verified"),
                       phrase("a counter below %d", PMUSIM_MAX_COUNTERS),
                       phrase("counter %" PRIu32, record->counter));
        return;
    }
    captures_record(&verifier->captures, &verifier->counters, record, verifier->last,
                    verifier->next_pc);
    switch (record->action) {
    case PMUSIM_PMU_COUNTER_SET_UP:
        counters_set_up(&verifier->counters, record);
        break;
    case PMUSIM_PMU_COUNTER_WRITE:
        counters_write(&verifier->counters, record);
        break;
    case PMUSIM_PMU_COUNTER_INCREMENT:
        counters_increment(&verifier->counters, record, verifier->last);
        break;
    case PMUSIM_PMU_COUNTER_READ:
        counters_check_read(&verifier->counters, record, next_moment(verifier));
        claims_counter_read(verifier, record->counter);
        break;
    case PMUSIM_PMU_OVERFLOW:
        on_overflow(verifier, record);
        break;
    case PMUSIM_PMU_FLAG_CLEARED:
        sampling_flag_cleared(&verifier->sampling, record->counter);
        verifier->requests.due = DUE_UNKNOWN; /* it may lower the line */
        break;
    case PMUSIM_PMU_INTERRUPT_RAISED:
    case PMUSIM_PMU_INTERRUPT_MERGED:
    case PMUSIM_PMU_INTERRUPT_DROPPED:
        verifier->requests.is_level = record->value != 0;
        on_request(verifier, record->action);
        break;
    case PMUSIM_PMU_LINE_LOWERED:
        on_withdrawal(verifier);
        break;
    case PMUSIM_PMU_LINE_RAISED:
    case PMUSIM_PMU_BUFFER_INTERRUPT:
        add_request(verifier, (uint32_t)REQUESTS_NO_COUNTER);
        break;
    default:
        break;
    }
    open_batch(verifier);
}

/* Creating and finishing a verifier. */

struct verifier *verifier_create(struct pmusim *machine, const struct verify_options *options,
                                 struct pmusim_error *error)
{
    struct verifier *verifier = calloc(1, sizeof *verifier);
    if (verifier == NULL) {
        pmusim_fail(error, "out of memory for the verifier");
        return NULL;
    }
    pmusim_stats(machine, &verifier->start);
    for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
        verifier->retired += verifier->start.totals.count[PMUSIM_INSTRUCTIONS][level];
    }
    verifier->next_pc = pmusim_pc(machine);
    verifier->last =
        (struct moment){verifier->retired, verifier->next_pc, pmusim_current_origin(machine)};

    bool fresh = verifier->retired == 0;
    struct findings *findings = &verifier->findings;
    findings->machine = machine;
    findings->options = *options;
    verifier->sampling.findings = findings;
    counters_init(&verifier->counters, findings, fresh);
    requests_init(&verifier->requests, findings, fresh);
    captures_init(&verifier->captures, findings, fresh);
    shadow_stack_init(&verifier->stack, fresh, sampling_leave_handler, &verifier->sampling);
    return verifier;
}

struct pmusim_observer verifier_observer(struct verifier *verifier)
{
    return (struct pmusim_observer){
        .context = verifier,
        .instruction = on_instruction,
        .trap = on_trap,
        .pmu = on_pmu,
        .halt = on_halt,
        .sequence = on_sequence,
        .signal = PMUSIM_BELL,
    };
}

struct verifier *verifier_attach(struct pmusim *machine, const struct verify_options *options,
                                 struct pmusim_error *error)
{
    struct verifier *verifier = verifier_create(machine, options, error);
    if (verifier == NULL) {
        return NULL;
    }
    struct pmusim_observer observer = verifier_observer(verifier);
    if (!pmusim_observe(machine, &observer, error)) {
        verifier_destroy(verifier);
        return NULL;
    }
    return verifier;
}

static void check_total(struct verifier *verifier, struct phrase noun, uint64_t expected,
                        uint64_t found)
{
    struct subject subject = {.kind = VERIFY_TOTALS, .at = verifier->last};
    if (found == expected) {
        findings_right(&verifier->findings, subject);
    } else {
        findings_wrong(&verifier->findings, subject,
                       phrase("the machine's total of %s is wrong", noun.text),
                       phrase_number(expected), phrase_number(found));
    }
}

static void check_totals(struct verifier *verifier)
{
    static const char *const level_names[PMUSIM_LEVEL_COUNT] = {
        [PMUSIM_USER] = "user",
        [PMUSIM_KERNEL] = "kernel",
        [PMUSIM_SUPERVISOR] = "supervisor",
        [PMUSIM_EXCEPTION_LEVEL] = "exception",
    };
    const struct pmusim_stats *start = &verifier->start;
    struct pmusim_stats end;
    pmusim_stats(verifier->findings.machine, &end);

    for (enum pmusim_event event = 0; event < PMUSIM_FIRST_ON_DEMAND_EVENT; event++) {
        for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
            uint64_t expected =
                start->totals.count[event][level] + verifier->totals.count[event][level];
            uint64_t found = end.totals.count[event][level];
            if (expected != 0 || found != 0) {
                check_total(verifier,
                            phrase("%s at %s level", pmusim_event_name(event), level_names[level]),
                            expected, found);
            }
        }
    }
    check_total(verifier, phrase("overflows"), start->overflows + verifier->overflows,
                end.overflows);
    check_total(verifier, phrase("PMU interrupts"),
                start->pmu_interrupts + verifier->pmu_interrupts, end.pmu_interrupts);
}

bool verifier_finish(struct verifier *verifier)
{
    struct verify_results *results = &verifier->findings.results;
    close_batch(verifier);
    for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
        results->instructions += verifier->totals.count[PMUSIM_INSTRUCTIONS][level];
    }
    counters_check_reported(&verifier->counters);
    captures_check_sampled(&verifier->captures, &verifier->counters, verifier->last);
    captures_finish(&verifier->captures, verifier->last);
    for (uint32_t source = 0; source < SAMPLING_SOURCES; source++) {
        sampling_end(&verifier->sampling, source, verifier->last);
    }
    check_totals(verifier);
    return !results->failed;
}

void verifier_print(const struct verifier *verifier, FILE *out)
{
    findings_print(&verifier->findings.results, out);
}

const struct verify_results *verifier_results(const struct verifier *verifier)
{
    return &verifier->findings.results;
}

void verifier_destroy(struct verifier *verifier)
{
    if (verifier != NULL) {
        shadow_stack_free(&verifier->stack);
        arcs_free(&verifier->arcs);
        free(verifier);
    }
}
