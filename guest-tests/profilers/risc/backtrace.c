#include "profilers/risc/walk.h"

enum { MAX_STEPS = 1000, MAX_OPEN_WAYS = 12, MAX_FORKS = 64 };

void walk_store(struct walk *walk, enum tracked which, uintptr_t address)
{
    for (uint32_t i = MAX_STORED - 1; i > 0; i--) {
        walk->stored[i] = walk->stored[i - 1];
    }
    walk->stored[0].address = address;
    walk->stored[0].value = walk->values[which];
}

uintptr_t walk_load(const struct walk *walk, uintptr_t address,
                    const struct backtrace_bounds *bounds)
{
    for (uint32_t i = 0; i < MAX_STORED; i++) {
        if (walk->stored[i].address == address) {
            return walk->stored[i].value;
        }
    }
    bool is_on_stack = address >= bounds->data_start && address < bounds->stack_end &&
                       address % sizeof address == 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): registers hold addresses */
    return is_on_stack ? *(const uintptr_t *)address : UNKNOWN;
}

/* Notes a fork or a jump back, and returns false if it has been met before. */
static bool is_new(uintptr_t *forks, uint32_t *count, uintptr_t pc)
{
    for (uint32_t i = 0; i < *count; i++) {
        if (forks[i] == pc) {
            return false;
        }
    }
    if (*count == MAX_FORKS) {
        return false;
    }
    forks[(*count)++] = pc;
    return true;
}

static bool find_return(struct walk *walk, const struct backtrace_bounds *bounds)
{
    struct walk ways[MAX_OPEN_WAYS + 1];
    uintptr_t forks[MAX_FORKS];
    uint32_t fork_count = 0;
    uint32_t open = 1;
    ways[0] = *walk;
    for (uint32_t steps = 0; open != 0 && steps < MAX_STEPS; steps++) {
        struct walk *way = &ways[open - 1];
        uintptr_t pc = way->pc;
        enum step step = walk_is_code(pc, bounds) ? walk_step(way, way + 1, bounds) : STEP_LOST;
        if (step == STEP_RETURNS && walk_is_code(way->pc, bounds) && way->sp >= walk->sp) {
            *walk = *way;
            return true;
        }
        bool jumps = step == STEP_FORKS || (step == STEP_ON && way->pc <= pc);
        if (step >= STEP_RETURNS ||
            (jumps && !is_new(forks, &fork_count, pc + (step == STEP_ON)))) {
            open--;
        } else if (step == STEP_FORKS && open < MAX_OPEN_WAYS) {
            open++;
        }
    }
    return false;
}

uint32_t backtrace(const struct trap *trap, const struct backtrace_bounds *bounds,
                   uintptr_t *frames, uint32_t capacity)
{
    struct walk walk = walk_begin(trap);
    uint32_t depth = 0;
    while (depth < capacity) {
        frames[depth++] = walk.pc;
        if (depth == capacity || !(find_return(&walk, bounds) || walk_guess(&walk, bounds))) {
            break;
        }
        walk.values[LINK] = UNKNOWN;
    }
    return depth;
}
