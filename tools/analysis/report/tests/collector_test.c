/* What a profile holds that none of its formats shows. */
#include "pmusim/follower.h"
#include "tools/analysis/report/collector.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static struct pmusim *create(enum pmusim_engine engine)
{
    struct pmusim_error error;
    struct pmusim *machine = pmusim_create(
        &(struct pmusim_options){.guest = GUEST, .append = "scale=0.001", .engine = engine},
        &error);
    assert_non_null(machine);
    return machine;
}

static uint64_t instructions_at(const struct pmusim *machine, pmusim_level_set levels)
{
    struct pmusim_stats stats;
    pmusim_stats(machine, &stats);
    return pmusim_total(&stats.totals, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS), levels);
}

static void leaves_add_up_to_each_privilege_level(void **state)
{
    (void)state;
    for (enum pmusim_engine engine = PMUSIM_ENGINE_FAST; engine <= PMUSIM_ENGINE_STEP; engine++) {
        struct pmusim_error error;
        struct pmusim *machine = create(engine);
        struct collector *collector =
            collector_attach(machine, &(struct collector_options){0}, &error);
        assert_int_equal(pmusim_run(machine, PMUSIM_NO_LIMIT).stop, PMUSIM_STOP_GUEST);
        const struct profile *profile = collector_finish(collector);
        uint64_t sums[PMUSIM_LEVEL_COUNT] = {0};
        for (size_t i = 0; i < profile->leaf_count; i++) {
            sums[profile->leaves[i]->level] += profile->leaves[i]->self[PMUSIM_INSTRUCTIONS];
        }
        assert_true(sums[PMUSIM_USER] != 0 && sums[PMUSIM_USER] != profile->root->total[0]);
        for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
            assert_int_equal(sums[level], instructions_at(machine, PMUSIM_LEVEL_BIT(level)));
        }
        collector_destroy(collector);
        pmusim_destroy(machine);
    }
}

/* The simplest follower, which has no tallies. */
struct counter {
    struct pmusim_follower follower;
    uint64_t stepped;
    uint64_t calls;
    size_t block_count;
    struct {
        struct pmusim_stretch shared;
        uint32_t length;
    } blocks[4096];
};

static struct pmusim_stretch *make(struct pmusim_follower *follower,
                                   const struct pmusim_stretch_shape *shape)
{
    struct counter *counter = (struct counter *)follower;
    assert_in_range(counter->block_count, 0, 4095);
    counter->blocks[counter->block_count].length = shape->count;
    return &counter->blocks[counter->block_count++].shared;
}

static void enter(struct pmusim_follower *follower, struct pmusim_stretch *stretch)
{
    stretch->path = follower->path;
}

static void count(struct pmusim_follower *follower, uint64_t pc, enum pmusim_level level,
                  pmusim_event_set events, const uint64_t *counts)
{
    (void)pc, (void)level;
    if (events & PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS)) {
        ((struct counter *)follower)->stepped += counts[PMUSIM_INSTRUCTIONS];
    }
}

static void transfer(struct pmusim_follower *follower, const struct pmusim_transfer *taken)
{
    assert_int_not_equal(taken->flow, PMUSIM_FLOW_NONE);
    ((struct counter *)follower)->calls += taken->flow == PMUSIM_FLOW_CALL;
}

static void a_follower_without_tallies_learns_of_every_instruction(void **state)
{
    (void)state;
    static struct counter counter;
    counter.follower = (struct pmusim_follower){
        .path = &counter, .make = make, .enter = enter, .count = count, .transfer = transfer};
    struct pmusim *machine = create(PMUSIM_ENGINE_FAST);
    pmusim_follow(machine, &counter.follower);
    assert_int_equal(pmusim_run(machine, PMUSIM_NO_LIMIT).stop, PMUSIM_STOP_GUEST);
    uint64_t in_blocks = 0;
    for (size_t i = 0; i < counter.block_count; i++) {
        in_blocks += counter.blocks[i].shared.runs * counter.blocks[i].length;
    }
    assert_true(in_blocks != 0 && counter.calls != 0);
    assert_int_equal(in_blocks + counter.stepped, instructions_at(machine, PMUSIM_ALL_LEVELS));
    pmusim_destroy(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaves_add_up_to_each_privilege_level),
        cmocka_unit_test(a_follower_without_tallies_learns_of_every_instruction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
