#include "tools/analysis/verify/tests/stream.h"

#include "pmusim/debug.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 4, TRAP_FRAME = 12, KERNEL_STACK = 0x900000 };

/* As much of libpmusim as the verifier uses. */

void pmusim_request_stop(struct pmusim *machine)
{
    machine->stop_requested = true;
}

void pmusim_stats(const struct pmusim *machine, struct pmusim_stats *stats)
{
    *stats = machine->stats;
}

uint32_t pmusim_cpu_count(const struct pmusim *machine)
{
    (void)machine;
    return 1;
}

bool pmusim_read_counter(const struct pmusim *machine, size_t index, struct pmusim_counter *counter)
{
    (void)machine, (void)index, (void)counter;
    return false;
}

bool pmusim_cpu_stats(const struct pmusim *machine, uint32_t cpu, struct pmusim_stats *stats)
{
    pmusim_stats(machine, stats);
    return cpu == 0;
}

uint64_t pmusim_pc(struct pmusim *machine)
{
    return machine->pc;
}

struct pmusim_origin pmusim_current_origin(struct pmusim *machine)
{
    return machine->origin;
}

bool pmusim_interrupt_due(struct pmusim *machine)
{
    return machine->interrupt_due;
}

bool pmusim_read_physical(struct pmusim *machine, uint64_t address, void *bytes, size_t size)
{
    if (address > sizeof machine->ram - size) {
        return false;
    }
    memcpy(bytes, &machine->ram[address], size);
    return true;
}

bool pmusim_read_virtual(struct pmusim *machine, uint64_t address, void *bytes, size_t size)
{
    return pmusim_read_physical(machine, address, bytes, size);
}

bool pmusim_is_big_endian(const struct pmusim *machine)
{
    return machine->big_endian;
}

uint64_t pmusim_code_address(const struct pmusim *machine, uint64_t pointer)
{
    (void)machine;
    return pointer;
}

void pmusim_describe_address(struct pmusim *machine, uint64_t address, char *text, size_t size)
{
    (void)machine;
    snprintf(text, size, "0x%" PRIx64, address);
}

bool pmusim_observe(struct pmusim *machine, const struct pmusim_observer *observer,
                    struct pmusim_error *error)
{
    (void)error;
    machine->observer = *observer;
    return true;
}

/* The fixture. */

void attach(struct pmusim *m, uint32_t skid_min, uint32_t skid_max)
{
    struct pmusim_error error;
    verifier_destroy(m->verifier);
    m->verifier = verifier_attach(
        m, &(struct verify_options){.skid_min = skid_min, .skid_max = skid_max}, &error);
    assert_non_null(m->verifier);
}

void reset(struct pmusim *m)
{
    *m = (struct pmusim){
        .pc = ENTRY,
        .sp = STACK,
        .level = PMUSIM_KERNEL,
        .pointer_size = 4,
        .verifier = m->verifier,
    };
    attach(m, 0, 0);
}

int stream_set_up(void **state)
{
    struct pmusim *m = calloc(1, sizeof *m);
    if (m == NULL) {
        return -1;
    }
    reset(m);
    *state = m;
    return 0;
}

int stream_tear_down(void **state)
{
    struct pmusim *m = *state;
    verifier_destroy(m->verifier);
    free(m);
    return 0;
}

uint64_t retired(const struct pmusim *m)
{
    return pmusim_total(&m->stats.totals, EVENT(INSTRUCTIONS), PMUSIM_ALL_LEVELS);
}

/* Instructions. */

static void count(struct pmusim *m, pmusim_event_set events)
{
    for (; events != 0; events &= events - 1) {
        m->stats.totals.count[__builtin_ctzll(events)][m->level]++;
    }
}

static void report(struct pmusim *m, struct pmusim_instruction instruction)
{
    instruction.pc = m->pc;
    instruction.return_pc = m->pc + SIZE;
    instruction.level = m->level;
    instruction.origin = m->origin;
    if (instruction.flow != PMUSIM_FLOW_NONE && instruction.flow != PMUSIM_FLOW_JUMP) {
        instruction.stack_pointer = m->sp;
    }
    count(m, instruction.events);
    m->stats.totals.count[PMUSIM_LOADS][m->level] += instruction.loads;
    m->stats.totals.count[PMUSIM_STORES][m->level] += instruction.stores;
    m->pc = instruction.next_pc;
    m->observer.instruction(m->observer.context, &instruction);
}

static void retire(struct pmusim *m, struct pmusim_instruction instruction)
{
    instruction.events |= EVENT(INSTRUCTIONS) | EVENT(CYCLES);
    instruction.retired = true;
    if (instruction.next_pc == 0) {
        instruction.next_pc = m->pc + SIZE;
    } else {
        instruction.events |= EVENT(BRANCHES) | EVENT(TAKEN_BRANCHES);
    }
    report(m, instruction);
}

void run_with(struct pmusim *m, pmusim_event_set events, uint64_t loads, uint64_t stores)
{
    retire(m, (struct pmusim_instruction){.events = events, .loads = loads, .stores = stores});
}

void run(struct pmusim *m, uint64_t instructions)
{
    for (uint64_t i = 0; i < instructions; i++) {
        run_with(m, 0, 0, 0);
    }
}

void run_with_penalty(struct pmusim *m, uint64_t cycles)
{
    m->stats.totals.count[PMUSIM_CYCLES][m->level] += cycles;
    retire(m, (struct pmusim_instruction){.penalty_cycles = cycles});
}

void cut_short(struct pmusim *m, uint64_t loads)
{
    report(m, (struct pmusim_instruction){.next_pc = m->pc, .loads = loads});
}

static void put(struct pmusim *m, uint64_t address, uint64_t value, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        m->ram[address + (m->big_endian ? size - 1 - i : i)] = (uint8_t)(value >> 8 * i);
    }
}

void store(struct pmusim *m, uint64_t address, uint32_t value)
{
    put(m, address, value, sizeof value);
    retire(m, (struct pmusim_instruction){
                  .stores = 1, .store_size = 4, .store_address = address, .store_value = value});
}

void jump(struct pmusim *m, uint64_t target)
{
    retire(m, (struct pmusim_instruction){.next_pc = target, .flow = PMUSIM_FLOW_JUMP});
}

uint64_t call(struct pmusim *m, uint64_t target)
{
    uint64_t return_pc = m->pc + SIZE;
    m->sp -= m->link_register ? 0 : SIZE;
    retire(m, (struct pmusim_instruction){.next_pc = target,
                                          .flow = PMUSIM_FLOW_CALL,
                                          .events = EVENT(CALLS),
                                          .stores = !m->link_register,
                                          .store_size = SIZE});
    return return_pc;
}

void return_to(struct pmusim *m, uint64_t target)
{
    m->sp += m->link_register ? 0 : SIZE;
    retire(m, (struct pmusim_instruction){
                  .next_pc = target, .flow = PMUSIM_FLOW_RETURN, .events = EVENT(RETURNS)});
}

/* Traps. */

static struct context enter(struct pmusim *m, enum pmusim_trap_kind kind, uint32_t vector)
{
    struct context context = {m->pc, m->sp, m->level};
    bool asynchronous = kind == PMUSIM_TRAP_INTERRUPT;
    if (!m->link_register) {
        m->sp = (m->level == PMUSIM_USER ? KERNEL_STACK : m->sp) - TRAP_FRAME;
    }
    struct pmusim_trap trap = {
        .kind = kind,
        .vector = vector,
        .from_pmu = vector == PMU_VECTOR,
        .events = EVENT(CYCLES) | (asynchronous ? EVENT(INTERRUPTS) : EVENT(EXCEPTIONS)),
        .level = context.level,
        .pc = context.pc,
        .stack_pointer = context.sp,
        .handler_pc = HANDLER,
        .handler_stack_pointer = m->sp,
        .origin = m->origin,
    };
    count(m, trap.events);
    m->stats.pmu_interrupts += trap.from_pmu;
    m->pc = HANDLER;
    m->level = PMUSIM_KERNEL;
    m->interrupt_due = false;
    m->observer.trap(m->observer.context, &trap);
    return context;
}

struct context interrupt(struct pmusim *m, uint32_t vector)
{
    return enter(m, PMUSIM_TRAP_INTERRUPT, vector);
}

struct context fault(struct pmusim *m)
{
    return enter(m, PMUSIM_TRAP_FAULT, 13);
}

struct context system_call(struct pmusim *m)
{
    retire(m, (struct pmusim_instruction){.flow = PMUSIM_FLOW_TRAP});
    return enter(m, PMUSIM_TRAP_CALL, 0x80);
}

void resume(struct pmusim *m, struct context context)
{
    m->sp = context.sp;
    retire(m, (struct pmusim_instruction){.next_pc = context.pc, .flow = PMUSIM_FLOW_TRAP_RETURN});
    m->level = context.level;
}

void halt(struct pmusim *m)
{
    run(m, 1);
    m->observer.halt(m->observer.context);
}

/* The PMU. */

static void record_value(struct pmusim *m, enum pmusim_pmu_action action, uint32_t counter,
                         uint64_t value)
{
    m->stats.overflows += action == PMUSIM_PMU_OVERFLOW;
    m->observer.pmu(m->observer.context, &(struct pmusim_pmu_record){
                                             .action = action,
                                             .counter = counter,
                                             .value = value,
                                             .settings = &m->settings[counter],
                                         });
}

void record(struct pmusim *m, enum pmusim_pmu_action action, uint32_t counter)
{
    record_value(m, action, counter, 0);
}

void set_up(struct pmusim *m, uint32_t counter, struct pmusim_counter_settings settings)
{
    settings.width = settings.width != 0 ? settings.width : 40;
    settings.levels = settings.levels != 0 ? settings.levels : PMUSIM_ALL_LEVELS;
    m->settings[counter] = settings;
    record(m, PMUSIM_PMU_COUNTER_SET_UP, counter);
}

void write_counter(struct pmusim *m, uint32_t counter, int64_t value)
{
    uint64_t mask = (UINT64_C(1) << m->settings[counter].width) - 1;
    record_value(m, PMUSIM_PMU_COUNTER_WRITE, counter, (uint64_t)value & mask);
}

void read_counter(struct pmusim *m, uint32_t counter, uint64_t value)
{
    record_value(m, PMUSIM_PMU_COUNTER_READ, counter, value);
}

void overflow(struct pmusim *m, uint32_t counter)
{
    set_up(m, counter,
           (struct pmusim_counter_settings){.events = EVENT(INSTRUCTIONS), .interrupts = true});
    write_counter(m, counter, -1);
    run(m, 1);
    record(m, PMUSIM_PMU_OVERFLOW, counter);
}

/* Messages. */

void put_message(struct pmusim *m, uint64_t address, struct request request)
{
    const uint64_t head[] = {
        0, PMUSIM_KEY, ~address, request.type, request.expect, m->pointer_size};
    for (uint32_t i = 0; i < sizeof head / sizeof *head; i++) {
        put(m, address + 4 * i, head[i], 4);
    }
    uint64_t arguments = address + offsetof(struct pmusim_message, arguments);
    for (uint32_t i = 0; i < PMUSIM_MESSAGE_ARGUMENTS; i++) {
        put(m, arguments + 8 * i, request.arguments[i], 4);
        put(m, arguments + 8 * i + 4, request.arguments[i] >> 32, 4);
    }
}

void send_message(struct pmusim *m, struct request request)
{
    put_message(m, MESSAGE, request);
    store(m, MESSAGE, PMUSIM_BELL);
}

void put_array(struct pmusim *m, const uint64_t *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        put(m, ARRAY + i * m->pointer_size, words[i], m->pointer_size);
    }
}

/* Verdicts. */

const struct verify_results *results(const struct pmusim *m)
{
    return verifier_results(m->verifier);
}

void assert_passes(struct pmusim *m, enum verify_kind kind, struct verify_tally tally)
{
    if (!verifier_finish(m->verifier)) {
        verifier_print(m->verifier, stderr);
        fail();
    }
    assert_false(m->stop_requested);
    assert_int_equal(results(m)->tallies[kind].right, tally.right);
    assert_int_equal(results(m)->tallies[kind].wrong, tally.wrong);
    assert_int_equal(results(m)->tallies[kind].unchecked, tally.unchecked);
}

void assert_fails(struct pmusim *m, const char *what, uint64_t instruction, const char *expected,
                  const char *found)
{
    assert_false(verifier_finish(m->verifier));
    assert_true(m->stop_requested);
    const struct verify_finding *failure = &results(m)->failure;
    assert_string_equal(failure->what, what);
    assert_int_equal(failure->instruction, instruction);
    assert_string_equal(failure->expected, expected);
    assert_string_equal(failure->found, found);
}
