/* Subevents from end to end, on every machine: the totals under both engines against the stream of
 * instructions, and counters whose event-table rows name subevents against the verifier. */
#include "pmu/core/event_table.h"
#include "sim/machine/machine.h"
#include "sim/tests/rig.h"
#include "tools/analysis/verify/verify.h"

#include <regex.h>
#include <string.h>

enum { SAMPLED_STEPS = 200000, MOST_ROWS = 512 };

_Static_assert(PMUSIM_INDIRECT_BRANCHES > 64, "this test is to show that 64 is no ceiling");

static void every_subevent_has_a_row_that_cores_can_count(void **state)
{
    (void)state;
    const pmusim_event_set barred =
        OF(CYCLES) | OF(MASKED_CYCLES) | OF(MASKED_PENDING_CYCLES) | OF(TAKEN_BRANCHES);
    for (enum pmusim_event event = PMUSIM_FIRST_SUBEVENT; event < PMUSIM_EVENT_END; event++) {
        const struct pmusim_subevent *row = pmusim_subevent(event);
        assert_non_null(pmusim_event_name(event));
        assert_in_range(row->parent, 0, PMUSIM_EVENT_COUNT - 1);
        assert_int_equal(PMUSIM_EVENT_BIT(row->parent) & barred, 0);
        assert_int_equal(row->value & ~row->mask, 0);
        pmusim_event_set parent = PMUSIM_EVENT_BIT(row->parent);
        assert_int_equal(row->mask == 0,
                         (parent & (PMUSIM_MODELLED_EVENTS | OF(LOADS) | OF(STORES))) != 0);
        assert_true(row->value != 0 || row->mask == 0 || (parent & PMUSIM_ON_DEMAND_EVENTS) != 0);
    }
    assert_null(pmusim_event_name(PMUSIM_EVENT_COUNT));
    assert_null(pmusim_event_name(PMUSIM_EVENT_END));
}

/* The totals. */

/* On the other machines, the stream already comes from Capstone and not from the decoder. */
static const struct {
    const char *machine;
    const char *conditional;
    const char *direct;
} syntaxes[] = {
    {"bf537", "^IF ", "(JUMP|JUMP\\.[SL]|CALL) [^(]"},
    {"ap7000", "^(br|ret|mov)(eq|ne|cc|hs|cs|lo|ge|lt|mi|pl|ls|gt|le|hi|vs|vc|qs) ",
     "^(br[a-z][a-z]|rjmp|rcall) "},
};

struct truth {
    struct pmusim *machine;
    bool has_syntax;
    regex_t conditional;
    regex_t direct;
    struct pmusim_totals totals;
};

static void check_against_text(struct truth *truth, const struct pmusim_instruction *branch)
{
    char text[160];
    assert_int_not_equal(pmusim_disassemble(truth->machine, branch->pc, text, sizeof text), 0);
    bool is_conditional = regexec(&truth->conditional, text, 0, NULL, 0) == 0;
    bool is_direct = regexec(&truth->direct, text, 0, NULL, 0) == 0;
    if (is_conditional != ((branch->attributes & PMUSIM_IS_CONDITIONAL) != 0) ||
        is_direct != ((branch->attributes & PMUSIM_IS_DIRECT) != 0)) {
        fail_msg("%s has the attributes %d", text, branch->attributes);
    }
}

static void add_instruction(void *context, const struct pmusim_instruction *instruction)
{
    struct truth *truth = context;
    uint64_t(*count)[PMUSIM_LEVEL_COUNT] = truth->totals.count;
    enum pmusim_level level = instruction->level;
    count[PMUSIM_LOAD_INSTRUCTIONS][level] += instruction->retired && instruction->loads != 0;
    count[PMUSIM_STORE_INSTRUCTIONS][level] += instruction->retired && instruction->stores != 0;
    if ((instruction->events & OF(BRANCHES)) == 0) {
        return;
    }
    bool is_direct = (instruction->attributes & PMUSIM_IS_DIRECT) != 0;
    bool is_indirect = (instruction->attributes & PMUSIM_IS_INDIRECT) != 0;
    bool is_call = (instruction->events & OF(CALLS)) != 0;
    count[PMUSIM_CONDITIONAL_BRANCHES][level] +=
        (instruction->attributes & PMUSIM_IS_CONDITIONAL) != 0;
    count[PMUSIM_ALL_DIRECT_BRANCHES][level] += is_direct;
    count[PMUSIM_INDIRECT_BRANCHES][level] += is_indirect;
    count[PMUSIM_INDIRECT_CALLS][level] += is_indirect && is_call;
    assert_in_range(is_direct + is_indirect, is_call, (instruction->events & OF(RETURNS)) == 0);
    if (truth->has_syntax) {
        check_against_text(truth, instruction);
    }
}

static void add_sequence(void *context, const struct pmusim_sequence *sequence)
{
    for (size_t i = 0; i < sequence->count; i++) {
        add_instruction(context, &sequence->instructions[i]);
    }
    add_instruction(context, sequence->last);
}

static struct pmusim_stats run_to_end(struct pmusim *machine, uint64_t limit)
{
    assert_in_range(pmusim_run(machine, limit).stop, PMUSIM_STOP_GUEST, PMUSIM_STOP_LIMIT);
    struct pmusim_stats stats;
    pmusim_stats(machine, &stats);
    return stats;
}

static struct pmusim_totals observe(const struct pmusim_options *options, enum pmusim_engine engine)
{
    struct truth truth = {.machine = create(options, engine)};
    for (size_t i = 0; i < PMU_LENGTH(syntaxes); i++) {
        if (strcmp(syntaxes[i].machine, options->machine) == 0) {
            truth.has_syntax = true;
            assert_int_equal(regcomp(&truth.conditional, syntaxes[i].conditional, REG_EXTENDED), 0);
            assert_int_equal(regcomp(&truth.direct, syntaxes[i].direct, REG_EXTENDED), 0);
        }
    }
    const struct pmusim_observer observer = {
        .context = &truth, .instruction = add_instruction, .sequence = add_sequence};
    struct pmusim_error error;
    assert_true(pmusim_observe(truth.machine, &observer, &error));
    run_to_end(truth.machine, SAMPLED_STEPS);
    pmusim_destroy(truth.machine);
    if (truth.has_syntax) {
        regfree(&truth.conditional);
        regfree(&truth.direct);
    }
    return truth.totals;
}

static void check_totals_of(const struct pmusim_options *options, enum pmusim_engine engine,
                            const struct pmusim_subevents *wanted,
                            const struct pmusim_totals *truth)
{
    struct pmusim *machine = create(options, engine);
    pmusim_count_subevents(machine, wanted);
    const struct pmusim_stats stats = run_to_end(machine, SAMPLED_STEPS);
    PMUSIM_FOR_SUBEVENTS (event, wanted) {
        for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
            assert_int_equal(stats.totals.count[event][level], truth->count[event][level]);
        }
    }
    pmusim_destroy(machine);
}

/* Each is also counted alone, since that leaves the most instructions in whole blocks. */
static void check_totals(const struct pmusim_options *options)
{
    const struct pmusim_totals truth = observe(options, PMUSIM_ENGINE_STEP);
    const struct pmusim_totals from_blocks = observe(options, PMUSIM_ENGINE_FAST);
    assert_memory_equal(&truth, &from_blocks, sizeof truth);

    struct pmusim_subevents all = {{0}};
    for (enum pmusim_event event = PMUSIM_CONDITIONAL_BRANCHES; event <= PMUSIM_STORE_INSTRUCTIONS;
         event++) {
        struct pmusim_subevents one = {{0}};
        pmusim_subevents_add(&one, event);
        pmusim_subevents_add(&all, event);
        assert_int_not_equal(pmusim_event_total(&truth, event, PMUSIM_ALL_LEVELS), 0);
        check_totals_of(options, PMUSIM_ENGINE_FAST, &one, &truth);
    }
    check_totals_of(options, PMUSIM_ENGINE_FAST, &all, &truth);
    check_totals_of(options, PMUSIM_ENGINE_STEP, &all, &truth);
}

static void both_engines_count_the_branches_that_observers_see(void **state)
{
    (void)state;
    on_every_machine("semantics/*/counts", check_totals);
}

/* Counters. */

static const struct pmu_event substitutes[] = {
    {0, "CONDITIONAL", EXACT_WITH(0, PMUSIM_CONDITIONAL_BRANCHES), ANY, ""},
    {0, "INDIRECT", EXACT_WITH(0, PMUSIM_INDIRECT_BRANCHES), ANY, ""},
    {0, "SUM", EXACT_WITH(OF(RETURNS), PMUSIM_ALL_DIRECT_BRANCHES, PMUSIM_INDIRECT_CALLS), ANY, ""},
    {0, "LOADING", EXACT_WITH(0, PMUSIM_LOAD_INSTRUCTIONS), ANY, ""},
    {0, "DIFFERENCE", EXACT_WITH(OF(INSTRUCTIONS), PMU_MINUS, PMUSIM_CONDITIONAL_BRANCHES), ANY,
     ""},
};

/* The machine's own chip, except that each of its exact events counts what `substitute` does. */
struct changed_chip {
    struct pmu_model model;
    struct pmu_event rows[MOST_ROWS];
};

static struct pmusim *create_changed(const struct pmusim_options *options,
                                     enum pmusim_engine engine, const struct pmu_event *substitute,
                                     struct changed_chip *chip)
{
    struct pmusim *machine = create(options, engine);
    chip->model = *machine->type->pmu;
    chip->model.parent = NULL;
    chip->model.events = chip->rows;
    chip->model.event_count = 0;
    for (const struct pmu_event *row;
         (row = pmu_event_at(machine->type->pmu, chip->model.event_count)) != NULL;) {
        assert_true(chip->model.event_count < MOST_ROWS);
        struct pmu_event *copy = &chip->rows[chip->model.event_count++];
        *copy = *row;
        if (row->fidelity == PMUSIM_EXACT) {
            copy->events = substitute->events;
            copy->subevents = substitute->subevents;
        }
    }
    struct cpu *cpu = &machine->cpus[0];
    pmu_destroy(cpu->pmu);
    cpu->pmu = pmu_create(&chip->model, &cpu->pmu_host);
    assert_non_null(cpu->pmu);
    return machine;
}

static struct pmusim_stats run_verified(struct pmusim *machine)
{
    struct pmusim_error error;
    struct verifier *verifier = verifier_attach(machine, &(struct verify_options){0}, &error);
    pmusim_run(machine, SAMPLED_STEPS);
    if (!verifier_finish(verifier)) {
        verifier_print(verifier, stderr);
        fail();
    }
    struct pmusim_stats stats;
    pmusim_stats(machine, &stats);
    assert_int_equal(verifier_results(verifier)->tallies[VERIFY_OVERFLOWS].right, stats.overflows);
    verifier_destroy(verifier);
    return stats;
}

static void check_counters(const struct pmusim_options *options)
{
    for (size_t i = 0; i < PMU_LENGTH(substitutes); i++) {
        struct changed_chip chips[2];
        struct pmusim *stepped =
            create_changed(options, PMUSIM_ENGINE_STEP, &substitutes[i], &chips[0]);
        struct pmusim *fast =
            create_changed(options, PMUSIM_ENGINE_FAST, &substitutes[i], &chips[1]);
        const struct pmusim_stats expected = run_verified(stepped);
        const struct pmusim_stats found = run_to_end(fast, SAMPLED_STEPS);
        assert_int_not_equal(expected.overflows, 0);
        assert_int_equal(found.overflows, expected.overflows);
        assert_memory_equal(&found.totals, &expected.totals, sizeof found.totals);
        assert_int_equal(pmusim_pc(fast), pmusim_pc(stepped));
        pmusim_destroy(stepped);
        pmusim_destroy(fast);
    }
}

static void a_counter_of_subevents_overflows_on_the_exact_instruction(void **state)
{
    (void)state;
    on_every_machine("semantics/*/overflow", check_counters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_subevent_has_a_row_that_cores_can_count),
        cmocka_unit_test(both_engines_count_the_branches_that_observers_see),
        cmocka_unit_test(a_counter_of_subevents_overflows_on_the_exact_instruction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
