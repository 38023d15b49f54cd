#include "tools/trace/history.h"

#include "pmusim/debug.h"

#include <string.h>
#include <xxhash.h>

static struct trace_record stamped(const struct history *history, struct pmusim_origin origin,
                                   struct trace_record record)
{
    record.origin = origin;
    record.steps = pmusim_steps(history->machine);
    record.time = pmusim_time(history->machine);
    return record;
}

static void tell_from(struct history *history, struct pmusim_origin origin,
                      struct trace_record record)
{
    record = stamped(history, origin, record);
    history->take(history, &record);
}

static void tell(struct history *history, struct trace_record record)
{
    tell_from(history, pmusim_current_origin(history->machine), record);
}

#define RECORD(type, ...) ((struct trace_record){.kind = (type), .values = {__VA_ARGS__}})

static void tell_access(struct history *history, enum trace_kind kind, uint64_t pc,
                        const struct pmusim_pmu_record *event)
{
    struct trace_record record = RECORD(kind, pc, event->address, event->value);
    record.is_optional = kind == TRACE_CONTROLLER;
    record.data = event->name;
    record.size = event->name != NULL ? strlen(event->name) : 0;
    tell(history, record);
}

static void on_pmu(void *context, const struct pmusim_pmu_record *event)
{
    struct history *history = context;
    uint64_t pc = pmusim_last_pc(history->machine);
    switch (event->action) {
    case PMUSIM_PMU_REGISTER_READ:
        tell_access(history, TRACE_READ, pc, event);
        break;
    case PMUSIM_PMU_REGISTER_WRITE:
        tell_access(history, TRACE_WRITE, pc, event);
        break;
    case PMUSIM_PMU_CONTROLLER_WRITE:
        tell_access(history, TRACE_CONTROLLER, pc, event);
        break;
    case PMUSIM_PMU_COUNTER_READ:
        tell(history, RECORD(TRACE_COUNTER, pc, event->counter, event->value));
        break;
    case PMUSIM_PMU_OVERFLOW:
        tell(history, RECORD(TRACE_OVERFLOW, pc, event->counter));
        break;
    case PMUSIM_PMU_INTERRUPT_RAISED:
        tell(history, RECORD(TRACE_REQUEST, REQUEST_RAISED));
        break;
    case PMUSIM_PMU_INTERRUPT_MERGED:
        tell(history, RECORD(TRACE_REQUEST, REQUEST_MERGED));
        break;
    case PMUSIM_PMU_INTERRUPT_DROPPED:
        tell(history, RECORD(TRACE_REQUEST, REQUEST_DROPPED));
        break;
    default:
        break;
    }
}

static void on_trap(void *context, const struct pmusim_trap *trap)
{
    if (trap->from_pmu) {
        tell_from(context, trap->origin, RECORD(TRACE_INTERRUPT, trap->pc, trap->vector));
    }
}

static void on_output(void *context, uint8_t byte)
{
    tell(context, RECORD(TRACE_OUTPUT, byte));
}

static void on_input(void *context, bool idle, int32_t answer)
{
    (void)idle;
    struct history *history = context;
    uint64_t *refusals = refusals_at(&history->refusals, pmusim_time(history->machine));
    if (answer == PMUSIM_INPUT_NOT_YET) {
        *refusals += !idle; /* a wait that a signal cut short is simply taken up again */
    } else {
        tell(history, RECORD(TRACE_INPUT, answer >= 0 ? (uint64_t)answer : INPUT_ENDED, *refusals));
        *refusals = 0;
    }
}

static void on_exchange(void *context, const struct pmusim_exchange *exchange)
{
    struct trace_record record =
        RECORD(TRACE_EXCHANGE, exchange->request_size,
               XXH3_64bits(exchange->request, exchange->request_size), exchange->answer_size);
    record.data = exchange->answer;
    record.size = exchange->answer_size;
    tell(context, record);
}

bool history_attach(struct history *history, struct pmusim_error *error)
{
    const struct pmusim_observer observer = {
        .context = history,
        .trap = on_trap,
        .pmu = on_pmu,
        .output = on_output,
        .input = on_input,
        .exchange = on_exchange,
        .alarm = history->alarm,
    };
    return pmusim_observe(history->machine, &observer, error);
}

/* Each hash is a chain, in which one link is the seed of the next. */
static uint64_t chain(uint64_t hash, uint64_t value)
{
    return XXH3_64bits_withSeed(&value, sizeof value, hash);
}

static uint64_t hash_registers(uint64_t hash, struct pmusim *machine, uint64_t count)
{
    struct pmusim_register found;
    for (size_t i = 0; i < count && pmusim_read_register(machine, i, &found); i++) {
        hash = XXH3_64bits_withSeed(found.value, found.size, hash);
    }
    return hash;
}

/* The format fixes what this covers, so that a new event or level changes no trace. */
static uint64_t hash_totals(const struct pmusim *machine)
{
    static const enum pmusim_event events[] = {
        PMUSIM_INSTRUCTIONS, PMUSIM_CYCLES,     PMUSIM_BRANCHES, PMUSIM_TAKEN_BRANCHES,
        PMUSIM_CALLS,        PMUSIM_RETURNS,    PMUSIM_LOADS,    PMUSIM_STORES,
        PMUSIM_EXCEPTIONS,   PMUSIM_INTERRUPTS,
    };
    struct pmusim_stats stats;
    pmusim_stats(machine, &stats);
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof events / sizeof events[0]; i++) {
        for (enum pmusim_level level = PMUSIM_USER; level <= PMUSIM_EXCEPTION_LEVEL; level++) {
            hash = chain(hash, stats.totals.count[events[i]][level]);
        }
    }
    return hash;
}

static uint64_t hash_pmu(uint64_t hash, struct pmusim *machine)
{
    struct pmusim_pmu_register found;
    for (size_t i = 0; pmusim_read_pmu_register(machine, i, &found); i++) {
        hash = chain(hash, found.value);
    }
    struct pmusim_counter counter;
    for (size_t i = 0; pmusim_read_counter(machine, i, &counter); i++) {
        hash = chain(hash, counter.value);
    }
    return hash;
}

struct memory_hash {
    uint64_t hash;
    uint64_t pages;
};

static bool hash_page(void *context, uint64_t address, const uint8_t *bytes)
{
    struct memory_hash *memory = context;
    memory->hash = chain(chain(memory->hash, address), XXH3_64bits(bytes, PMUSIM_PAGE_BYTES));
    memory->pages++;
    return true;
}

struct trace_record history_checkpoint(struct history *history, bool with_memory)
{
    struct pmusim *machine = history->machine;
    struct memory_hash memory = {0};
    if (with_memory) {
        pmusim_visit_pages(machine, hash_page, &memory);
        memory.hash |= 1; /* 0 stands for none */
        history->hashed_pages = memory.pages;
    }
    struct pmusim_origin origin = pmusim_current_origin(machine);
    uint64_t registers = 0;
    uint64_t pmu = 0;
    for (uint32_t cpu = 0; pmusim_select_cpu(machine, cpu); cpu++) {
        registers = hash_registers(registers, machine, history->register_count);
        pmu = hash_pmu(pmu, machine);
    }
    pmusim_select_cpu(machine, origin.cpu);
    return stamped(history, origin,
                   RECORD(TRACE_CHECKPOINT, pmusim_pc(machine), registers, hash_totals(machine),
                          pmu, memory.hash));
}

struct trace_record history_end(struct history *history, const struct pmusim_result *result)
{
    static const enum trace_ending endings[] = {
        [PMUSIM_STOP_GUEST] = ENDED_BY_GUEST,       [PMUSIM_STOP_LIMIT] = ENDED_BY_LIMIT,
        [PMUSIM_STOP_REQUESTED] = ENDED_BY_REQUEST, [PMUSIM_STOP_CRASH] = ENDED_BY_CRASH,
        [PMUSIM_STOP_DEADLOCK] = ENDED_BY_DEADLOCK, [PMUSIM_STOP_PROBE] = ENDED_BY_REQUEST,
    };
    struct trace_record record = history_checkpoint(history, true);
    record.kind = TRACE_END;
    record.values[END_REASON] = endings[result->stop];
    record.values[END_CODE] = result->exit_code;
    return record;
}
