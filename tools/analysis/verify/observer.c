/* The verifier's observer. It passes each instruction, trap and PMU record on to the checks, and
 * tells them when something that they expect must have happened. */
#include "tools/analysis/verify/state.h"

#include <inttypes.h>
#include <stdlib.h>

static struct cpu_checks *running(void *verifier)
{
    return ((struct verifier *)verifier)->running;
}

static struct moment next_moment(const struct cpu_checks *cpu)
{
    return (struct moment){cpu->retired + 1, cpu->next_pc,
                           pmusim_current_origin(cpu->findings->machine)};
}

static void add_request(struct cpu_checks *cpu, uint32_t counter)
{
    requests_add(&cpu->requests, (struct request){cpu->last, cpu->retired, counter});
}

/* Ordinary instructions are only added to a batch. Anything else is handled after close_batch,
 * which brings the totals and counters up to date, and before open_batch. */

void close_batch(struct cpu_checks *cpu)
{
    struct batch *batch = &cpu->batch;
    if (batch->packed_counts != 0) {
        totals_add_batch(&cpu->totals, batch);
        counters_add_batch(&cpu->counters, batch);
    }
    *batch = (struct batch){.level = batch->level};
}

static void open_batch(struct cpu_checks *cpu)
{
    struct counters *counters = &cpu->counters;
    for (; counters->late_requests != 0; counters->late_requests &= counters->late_requests - 1) {
        add_request(cpu, (uint32_t)__builtin_ctz(counters->late_requests));
    }
    if (!cpu->cut_short && !requests_are_open(&cpu->requests) &&
        !captures_are_open(&cpu->captures)) {
        cpu->batch.room = counters_room(counters, cpu->batch.level);
    }
}

static void count_step(struct cpu_checks *cpu, struct step step)
{
    totals_add_step(&cpu->totals, step);
    counters_step(&cpu->counters, step, cpu->last);
}

/* Instructions. on_instruction is the hottest function, so its rare cases are tail calls that are
 * never inlined. It then has no registers to save. */

#define OUT_OF_LINE __attribute__((noinline))

static OUT_OF_LINE void follow_call(struct cpu_checks *cpu, const struct pmusim_instruction *call)
{
    if (shadow_stack_call(cpu->stack, call, cpu->retired) != NULL && cpu->arcs->counting) {
        arcs_count(cpu->arcs, &cpu->stack->current);
    }
}

static inline void follow_branch(struct cpu_checks *cpu,
                                 const struct pmusim_instruction *instruction)
{
    if ((instruction->events & PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES)) == 0) {
        return;
    }
    branches_add(&cpu->branches, (struct branch){instruction->pc, instruction->next_pc},
                 instruction->level);
    if (instruction->flow == PMUSIM_FLOW_CALL) {
        follow_call(cpu, instruction);
    } else if (instruction->flow == PMUSIM_FLOW_RETURN) {
        shadow_stack_return(cpu->stack, instruction->next_pc, instruction->stack_pointer);
    } else {
        shadow_stack_jump(cpu->stack, instruction->next_pc);
    }
}

static void pass_instruction(struct cpu_checks *cpu, const struct pmusim_instruction *instruction)
{
    cpu->last = (struct moment){cpu->retired + 1, instruction->pc, instruction->origin};
    cpu->retired += instruction->retired;
    cpu->next_pc = instruction->next_pc;
}

static OUT_OF_LINE void on_any_instruction(struct cpu_checks *cpu,
                                           const struct pmusim_instruction *instruction)
{
    close_batch(cpu);
    if (cpu->findings->results.failed) {
        return;
    }
    if (!cpu->cut_short) {
        counters_check_reported(&cpu->counters);
        captures_check_sampled(&cpu->captures, &cpu->counters, cpu->last);
        requests_check_boundary(&cpu->requests, (struct moment){cpu->retired + 1, instruction->pc,
                                                                instruction->origin});
    }
    cpu->cut_short = !instruction->retired;
    pass_instruction(cpu, instruction);
    captures_begin_step(&cpu->captures, instruction->level);
    if (instruction->flow == PMUSIM_FLOW_TRAP) {
        captures_expect_trap(&cpu->captures, (struct branch){instruction->pc, instruction->next_pc},
                             cpu->last);
    } else if ((instruction->events & PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES)) != 0) {
        captures_note_branch(&cpu->captures, (struct branch){instruction->pc, instruction->next_pc},
                             captures_kind_of(instruction), cpu->last);
    }

    /* There is no second source for penalties, misses and mispredicts, so they are trusted. */
    for (uint64_t i = 0; i < instruction->penalty_cycles; i++) {
        count_step(cpu, (struct step){.events = PMUSIM_EVENT_BIT(PMUSIM_CYCLES),
                                      .level = instruction->level,
                                      .is_penalty = true});
    }
    count_step(cpu, (struct step){.events = instruction->events,
                                  .attributes = instruction->attributes,
                                  .loads = instruction->loads,
                                  .stores = instruction->stores,
                                  .modelled = instruction->modelled,
                                  .modelled_counts = instruction->modelled_counts,
                                  .level = instruction->level});

    if (instruction->flow == PMUSIM_FLOW_TRAP_RETURN) {
        branches_add(&cpu->branches, (struct branch){instruction->pc, instruction->next_pc},
                     BRANCH_TRAP);
        shadow_stack_trap_return(cpu->stack, instruction->next_pc, instruction->stack_pointer);
    } else if (instruction->flow != PMUSIM_FLOW_TRAP) {
        follow_branch(cpu, instruction);
    }
    if (instruction->stores != 0 && instruction->store_size == sizeof(uint32_t) &&
        (uint32_t)instruction->store_value == PMUSIM_BELL) {
        claims_receive(cpu, instruction->store_address);
    }
    requests_poll(&cpu->requests);
    cpu->batch.level = instruction->level;
    open_batch(cpu);
}

/* Does what on_any_instruction would, for the ordinary instructions that make up most of a run.
 * Returns false for any other. */
__attribute__((always_inline)) static inline bool
pass_ordinary(struct cpu_checks *cpu, const struct pmusim_instruction *instruction)
{
    if (!instruction->retired || (instruction->penalty_cycles | instruction->modelled) != 0 ||
        instruction->flow >= PMUSIM_FLOW_TRAP ||
        (uint32_t)instruction->store_value == PMUSIM_BELL || !batch_add(&cpu->batch, instruction)) {
        return false;
    }
    pass_instruction(cpu, instruction);
    follow_branch(cpu, instruction);
    return true;
}

static inline void take_instruction(struct cpu_checks *cpu,
                                    const struct pmusim_instruction *instruction)
{
    if (!pass_ordinary(cpu, instruction)) {
        on_any_instruction(cpu, instruction);
    }
}

static void on_instruction(void *context, const struct pmusim_instruction *instruction)
{
    take_instruction(running(context), instruction);
}

/* A sequence's notes cache the batch of all its instructions but the last, which never change. */
enum { NOTE_ROOM, NOTE_PACKED_COUNTS, NOTE_LOADS, NOTE_STORES };

static OUT_OF_LINE void pass_sequence_singly(struct cpu_checks *cpu,
                                             const struct pmusim_sequence *sequence)
{
    struct batch sum = {.room = BATCH_MAX_ROOM, .level = sequence->last->level};
    bool fits = true;
    for (size_t i = 0; i < sequence->count; i++) {
        fits = fits && batch_add(&sum, &sequence->instructions[i]);
        take_instruction(cpu, &sequence->instructions[i]);
    }
    sequence->notes[NOTE_ROOM] = sum.room;
    sequence->notes[NOTE_PACKED_COUNTS] = fits ? sum.packed_counts : 0;
    sequence->notes[NOTE_LOADS] = sum.loads;
    sequence->notes[NOTE_STORES] = sum.stores;
    take_instruction(cpu, sequence->last);
}

static void on_sequence(void *context, const struct pmusim_sequence *sequence)
{
    struct cpu_checks *cpu = running(context);
    const uint64_t *notes = sequence->notes;
    const struct batch sum = {notes[NOTE_ROOM], notes[NOTE_PACKED_COUNTS], notes[NOTE_LOADS],
                              notes[NOTE_STORES], sequence->last->level};
    if (sequence->count != 0) {
        if (sum.packed_counts == 0 || !batch_merge(&cpu->batch, &sum)) {
            pass_sequence_singly(cpu, sequence);
            return;
        }
        cpu->retired += sequence->count;
    }
    if (!pass_ordinary(cpu, sequence->last)) {
        if (sequence->count != 0) {
            cpu->retired--;
            pass_instruction(cpu, &sequence->instructions[sequence->count - 1]);
        }
        on_any_instruction(cpu, sequence->last);
    }
}

/* Traps. */

static void on_trap(void *context, const struct pmusim_trap *trap)
{
    struct cpu_checks *cpu = running(context);
    struct findings *findings = cpu->findings;
    close_batch(cpu);
    if (findings->results.failed) {
        return;
    }
    /* An instruction and the trap that it causes are one step of the core, so only an interrupt
     * proves that the PMU has caught up with the last instruction. */
    if (trap->kind == PMUSIM_TRAP_INTERRUPT) {
        counters_check_reported(&cpu->counters);
        if (trap->pc != cpu->next_pc) {
            findings_wrong(
                findings, (struct subject){.kind = VERIFY_INTERRUPTS, .at = next_moment(cpu)},
                phrase("an interrupt saved the wrong PC"), phrase_address(findings, cpu->next_pc),
                phrase_address(findings, trap->pc));
        }
    }
    requests_check_trap(&cpu->requests, trap, next_moment(cpu));
    cpu->pmu_interrupts += trap->from_pmu;

    if (trap->kind != PMUSIM_TRAP_CALL) {
        cpu->last = (struct moment){cpu->retired + 1, trap->pc, trap->origin};
    }
    cpu->cut_short = false;
    cpu->next_pc = trap->handler_pc;
    count_step(cpu, (struct step){.events = trap->events,
                                  .attributes = trap->attributes,
                                  .level = trap->level});

    struct branch entry = {cpu->last.pc, trap->handler_pc};
    branches_add(&cpu->branches, entry, BRANCH_TRAP);
    captures_begin_step(&cpu->captures, trap->level);
    captures_note_branch(&cpu->captures, entry, PMUSIM_BRANCH_FAR, cpu->last);
    struct shadow_frame *handler = shadow_stack_trap(cpu->stack, trap, cpu->retired);
    if (handler != NULL) {
        sampling_enter_handler(&cpu->sampling, handler);
    }
    open_batch(cpu);
}

static void on_halt(void *context)
{
    struct cpu_checks *cpu = running(context);
    close_batch(cpu);
    cpu->requests.halted = true;
}

/* The PMU's records. */

static void on_overflow(struct cpu_checks *cpu, const struct pmusim_pmu_record *record)
{
    enum request_time time = counters_check_overflow(&cpu->counters, record, cpu->last);
    cpu->overflows++;
    sampling_overflow(&cpu->sampling, record->counter, cpu->last);
    if (time == REQUEST_NOW) {
        add_request(cpu, record->counter);
    } else if (time != REQUEST_LATER) {
        cpu->requests.untimed += time == REQUEST_SOMETIME;
        sampling_request_arrived(&cpu->sampling, record->counter, time == REQUEST_NEVER);
    }
}

static void on_request(struct cpu_checks *cpu, enum pmusim_pmu_action action)
{
    int32_t counter = requests_check_arrival(&cpu->requests, action, cpu->retired, cpu->last);
    if (counter != REQUESTS_NO_COUNTER) {
        sampling_request_arrived(&cpu->sampling, (uint32_t)counter,
                                 action == PMUSIM_PMU_INTERRUPT_DROPPED);
    }
}

static void on_withdrawal(struct cpu_checks *cpu)
{
    for (uint32_t counter = 0; requests_withdraw(&cpu->requests, &counter);) {
        if ((int32_t)counter != REQUESTS_NO_COUNTER) {
            sampling_request_arrived(&cpu->sampling, counter, true);
        }
    }
}

static void on_pmu(void *context, const struct pmusim_pmu_record *record)
{
    struct cpu_checks *cpu = running(context);
    close_batch(cpu);
    if (cpu->findings->results.failed) {
        return;
    }
    if (record->counter >= PMUSIM_MAX_COUNTERS) {
        findings_wrong(cpu->findings,
                       (struct subject){.kind = VERIFY_COUNTER_READS, .at = cpu->last},
                       phrase("the PMU has more counters than can be verified"),
                       phrase("a counter below %d", PMUSIM_MAX_COUNTERS),
                       phrase("counter %" PRIu32, record->counter));
        return;
    }
    captures_record(&cpu->captures, &cpu->counters, record, cpu->last, cpu->next_pc);
    switch (record->action) {
    case PMUSIM_PMU_COUNTER_SET_UP:
        counters_set_up(&cpu->counters, record);
        break;
    case PMUSIM_PMU_COUNTER_WRITE:
        counters_write(&cpu->counters, record);
        break;
    case PMUSIM_PMU_COUNTER_INCREMENT:
        counters_increment(&cpu->counters, record, cpu->last);
        break;
    case PMUSIM_PMU_COUNTER_READ:
        counters_check_read(&cpu->counters, record, next_moment(cpu));
        claims_counter_read(cpu, record->counter);
        break;
    case PMUSIM_PMU_OVERFLOW:
        on_overflow(cpu, record);
        break;
    case PMUSIM_PMU_FLAG_CLEARED:
        sampling_flag_cleared(&cpu->sampling, record->counter);
        cpu->requests.due = DUE_UNKNOWN; /* it may lower the line */
        break;
    case PMUSIM_PMU_INTERRUPT_RAISED:
    case PMUSIM_PMU_INTERRUPT_MERGED:
    case PMUSIM_PMU_INTERRUPT_DROPPED:
        cpu->requests.is_level = record->value != 0;
        on_request(cpu, record->action);
        break;
    case PMUSIM_PMU_LINE_LOWERED:
        on_withdrawal(cpu);
        break;
    case PMUSIM_PMU_LINE_RAISED:
    case PMUSIM_PMU_BUFFER_INTERRUPT:
        add_request(cpu, (uint32_t)REQUESTS_NO_COUNTER);
        break;
    default:
        break;
    }
    open_batch(cpu);
}

/* Another thread may have started this one, or taken an interrupt that was due here. */
static void switch_to(struct verifier *verifier, struct cpu_checks *next, uint32_t thread)
{
    struct cpu_checks *cpu = verifier->running;
    struct idle_thread *left = &cpu->threads[cpu->thread];
    left->next_pc = cpu->next_pc;
    left->has_run = true;
    shadow_stack_switch(&verifier->stack, &left->stack, &next->threads[thread].stack);
    verifier->stack.context = &next->sampling;
    verifier->running = next;
    next->thread = thread;
    next->requests.due = DUE_UNKNOWN;
    next->next_pc = pmusim_pc(verifier->findings.machine);
}

static void on_turn(void *context, uint32_t number)
{
    struct verifier *verifier = context;
    switch_to(verifier, &verifier->cpus[number], verifier->cpus[number].thread);
}

static void on_thread(void *context, uint32_t number)
{
    switch_to(context, running(context), number);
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
        .turn = on_turn,
        .thread = on_thread,
    };
}
