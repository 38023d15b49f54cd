/* Breakpoints and watchpoints, against what an observer of every instruction sees. */
#include "sim/tests/rig.h"

enum { ROUNDS = 10, FOLLOWED_STEPS = 40000, BREAKPOINT_SPACING = 1009 };

struct path {
    uint64_t steps;
    uint64_t pcs[FOLLOWED_STEPS + 1]; /* after so many steps */
};

static void follow_instruction(void *context, const struct pmusim_instruction *instruction)
{
    struct path *path = context;
    path->steps += instruction->retired;
    path->pcs[path->steps] = instruction->next_pc;
}

static void follow_trap(void *context, const struct pmusim_trap *trap)
{
    struct path *path = context;
    path->pcs[++path->steps] = trap->handler_pc;
}

static bool has_breakpoint(const struct pmusim_probes *probes, uint64_t pc)
{
    bool is_found = false;
    for (size_t i = 0; i < probes->breakpoint_count; i++) {
        is_found |= probes->breakpoints[i] == pc;
    }
    return is_found;
}

static void assert_ends_like(struct pmusim *machine, struct pmusim *plain)
{
    struct pmusim_error error;
    assert_true(pmusim_set_probes(machine, &(struct pmusim_probes){0}, &error));
    assert_int_equal(pmusim_run(machine, PMUSIM_NO_LIMIT).stop, PMUSIM_STOP_GUEST);
    assert_int_equal(pmusim_run(plain, PMUSIM_NO_LIMIT).stop, PMUSIM_STOP_GUEST);
    assert_same_state(machine, plain);
    pmusim_destroy(machine);
}

static void check_breakpoints(const struct pmusim_options *options)
{
    struct path *path = test_calloc(1, sizeof *path);
    struct pmusim *plain = create(options, PMUSIM_ENGINE_STEP);
    struct pmusim_error error;
    const struct pmusim_observer follower = {path, follow_instruction, follow_trap, .pmu = NULL};
    assert_true(pmusim_observe(plain, &follower, &error));
    pmusim_run(plain, FOLLOWED_STEPS);
    struct pmusim_probes probes = {.breakpoints = {address_of(plain, "on_overflow")}};
    for (probes.breakpoint_count = 1; probes.breakpoint_count < 8; probes.breakpoint_count++) {
        probes.breakpoints[probes.breakpoint_count] =
            path->pcs[probes.breakpoint_count * probes.breakpoint_count * BREAKPOINT_SPACING / 2];
    }
    pmusim_destroy(plain);
    plain = create(options, PMUSIM_ENGINE_FAST);

    for (enum pmusim_engine engine = 0; engine <= PMUSIM_ENGINE_STEP; engine++) {
        struct pmusim *machine = create(options, engine);
        pmusim_run(machine, 100); /* so that some code has been translated without them */
        assert_true(pmusim_set_probes(machine, &probes, &error));
        for (uint64_t step = 101; step <= FOLLOWED_STEPS; step++) {
            if (has_breakpoint(&probes, path->pcs[step])) {
                assert_int_equal(pmusim_run(machine, PMUSIM_NO_LIMIT).stop, PMUSIM_STOP_PROBE);
                assert_int_equal(pmusim_steps(machine), step);
            }
        }
        assert_ends_like(machine, plain);
    }
    pmusim_destroy(plain);
    test_free(path);
}

static uint32_t read_word(struct pmusim *machine, uint64_t address)
{
    uint32_t word = 0;
    assert_true(pmusim_read_virtual(machine, address, &word, sizeof word));
    return pmusim_is_big_endian(machine) ? __builtin_bswap32(word) : word;
}

static void check_watchpoints(const struct pmusim_options *options)
{
    struct pmusim *plain = create(options, PMUSIM_ENGINE_FAST);
    uint64_t address = address_of(plain, "last_round");
    const struct pmusim_probes start = {1, {address_of(plain, "main")}, .watchpoint_count = 0};
    const struct pmusim_probes probes = {
        .watchpoint_count = 2,
        .watchpoints = {{address + 3, 1, .on_store = true}, {address, 4, .on_load = true}},
    };
    struct pmusim *machine = create(options, PMUSIM_ENGINE_FAST);
    struct pmusim_error error;
    assert_true(pmusim_set_probes(machine, &start, &error));
    pmusim_run(machine, PMUSIM_NO_LIMIT);
    assert_true(pmusim_set_probes(machine, &probes, &error));

    for (uint32_t round = 1; round <= ROUNDS; round++) {
        assert_int_equal(pmusim_run(machine, PMUSIM_NO_LIMIT).stop, PMUSIM_STOP_PROBE);
        assert_true(pmusim_touched_watchpoint(machine)->on_store);
        assert_int_equal(read_word(machine, address), round);
        pmusim_run(plain, pmusim_steps(machine) - 1);
        assert_int_equal(read_word(plain, address), round - 1);
    }
    assert_int_equal(pmusim_run(machine, PMUSIM_NO_LIMIT).stop, PMUSIM_STOP_PROBE);
    assert_true(pmusim_touched_watchpoint(machine)->on_load);
    assert_ends_like(machine, plain);
    pmusim_destroy(plain);
}

struct hooked {
    struct pmusim *machine;
    uint64_t address;
    uint64_t calls;
    uint64_t executions;
};

static void count_call(void *context)
{
    struct hooked *hooked = context;
    assert_int_equal(pmusim_pc(hooked->machine), hooked->address);
    hooked->calls++;
}

static void count_execution(void *context, const struct pmusim_instruction *instruction)
{
    struct hooked *hooked = context;
    hooked->executions += instruction->pc == hooked->address;
}

/* The address is where the first of the PMU's interrupts is taken. */
static void note_interrupt(void *context, const struct pmusim_trap *trap)
{
    struct hooked *hooked = context;
    hooked->address = hooked->address == 0 && trap->from_pmu ? trap->pc : hooked->address;
}

static void check_hooks(const struct pmusim_options *options)
{
    struct pmusim_error error;
    struct hooked hooked = {.machine = create(options, PMUSIM_ENGINE_FAST)};
    struct pmusim *scout = create(options, PMUSIM_ENGINE_FAST);
    struct pmusim *plain = create(options, PMUSIM_ENGINE_STEP);
    assert_true(
        pmusim_observe(scout, &(struct pmusim_observer){&hooked, .trap = note_interrupt}, &error));
    pmusim_run(scout, PMUSIM_NO_LIMIT);
    pmusim_destroy(scout);
    assert_true(pmusim_observe(
        plain, &(struct pmusim_observer){&hooked, .instruction = count_execution}, &error));
    assert_true(pmusim_hook(hooked.machine, hooked.address, count_call, &hooked, &error));
    assert_ends_like(hooked.machine, plain);
    assert_int_not_equal(hooked.calls, 0);
    assert_int_equal(hooked.calls, hooked.executions);
    pmusim_destroy(plain);
}

static void a_hook_is_called_once_for_each_execution(void **state)
{
    (void)state;
    on_every_machine("replay/*/rounds", check_hooks);
}

static void every_arrival_at_a_breakpoint_stops_and_changes_no_count(void **state)
{
    (void)state;
    on_every_machine("replay/*/rounds", check_breakpoints);
}

static void a_watchpoint_stops_right_after_its_kind_of_access(void **state)
{
    (void)state;
    on_every_machine("replay/*/rounds", check_watchpoints);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_arrival_at_a_breakpoint_stops_and_changes_no_count),
        cmocka_unit_test(a_hook_is_called_once_for_each_execution),
        cmocka_unit_test(a_watchpoint_stops_right_after_its_kind_of_access),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
