/* Every expected value follows from the geometry and the rules in docs/reference/timing.md. */
#include "cpu/timing/timing.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { LINE = 64, PAGE = 4096, L1_BYTES = 8192, L1_WAYS = 4, L2_BYTES = 65536 };

static const struct timing_config plain = {
    .fetch_bytes = 16,
    .instruction_cache = {.bytes = 4096, .ways = 2, .line_bytes = LINE},
    .data_cache = {.bytes = L1_BYTES, .ways = L1_WAYS, .line_bytes = LINE},
    .second_level = {.bytes = L2_BYTES, .ways = 8, .line_bytes = LINE},
    .instruction_tlb = {.entries = 8, .ways = 8},
    .data_tlb = {.entries = 16, .ways = 4},
    .predictor = {.entries = 64, .history_bits = 4, .return_entries = 8, .counts_hits = true},
    .cycles = {.second_level = 10, .memory = 100, .tlb_miss = 7, .mispredict = 15},
};

struct rig {
    struct timing timing;
    struct counting counting;
    struct pmusim_totals totals;
};

static int set_up(void **state)
{
    *state = calloc(1, sizeof(struct rig));
    return *state == NULL;
}

static int tear_down(void **state)
{
    timing_close(&((struct rig *)*state)->timing);
    free(*state);
    return 0;
}

static struct rig *open_rig(void **state, const struct timing_config *config, bool detailed)
{
    struct rig *rig = *state;
    assert_true(timing_open(&rig->timing, config, detailed));
    timing_want(&rig->timing, PMUSIM_MODELLED_EVENTS, 0);
    rig->counting.totals = &rig->totals;
    rig->counting.cycle_events = PMUSIM_EVENT_BIT(PMUSIM_CYCLES);
    return rig;
}

/* How many there have been since the last call. */
static uint64_t take(struct rig *rig, enum pmusim_event event)
{
    timing_commit(&rig->timing, &rig->counting, PMUSIM_USER);
    uint64_t count = rig->totals.count[event][PMUSIM_USER];
    rig->totals.count[event][PMUSIM_USER] = 0;
    return count;
}

static void walk(struct rig *rig, uint32_t count, uint32_t stride, uint32_t attributes)
{
    for (uint32_t i = 0; i < count; i++) {
        timing_access(&rig->timing, i * stride, 4, attributes);
    }
}

static void a_cold_walk_misses_once_for_each_line(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    walk(rig, 1024, 8, 0);
    assert_int_equal(take(rig, PMUSIM_LOAD_MISSES), 128);
    assert_int_equal(take(rig, PMUSIM_L2_LOAD_MISSES), 128);
    assert_int_equal(take(rig, PMUSIM_DTLB_LOAD_MISSES), 2);
    assert_int_equal(take(rig, PMUSIM_LOAD_STALLS), 128 * 110 + 2 * 7);
    assert_int_equal(take(rig, PMUSIM_CYCLES), 0);
    walk(rig, 1024, 8, 0);
    assert_int_equal(take(rig, PMUSIM_LOAD_MISSES), 0);
}

static void one_line_too_many_in_a_set_always_misses(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    for (int i = 0; i < 10; i++) {
        walk(rig, L1_WAYS, L1_BYTES / L1_WAYS, 0);
    }
    assert_int_equal(take(rig, PMUSIM_LOAD_MISSES), L1_WAYS);
    for (int i = 0; i < 10; i++) {
        walk(rig, L1_WAYS + 1, L1_BYTES / L1_WAYS, 0);
    }
    assert_int_equal(take(rig, PMUSIM_LOAD_MISSES), 1 + 9 * (L1_WAYS + 1));
    assert_int_equal(take(rig, PMUSIM_L2_LOAD_MISSES), L1_WAYS + 1);
}

static void an_access_across_two_lines_looks_up_both(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    timing_access(&rig->timing, LINE - 2, 4, 0);
    assert_int_equal(take(rig, PMUSIM_LOAD_MISSES), 2);
}

static void only_dirty_lines_are_written_back(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    walk(rig, 2 * L1_BYTES / LINE, LINE, 0);
    assert_int_equal(take(rig, PMUSIM_WRITEBACKS), 0);
    assert_int_equal(take(rig, PMUSIM_BANK_A_EVICTIONS), L1_BYTES / LINE);
    walk(rig, 2 * L1_BYTES / LINE, LINE, TIMING_STORE | TIMING_WRITE_THROUGH);
    assert_int_equal(take(rig, PMUSIM_WRITEBACKS), 0);
    walk(rig, 2 * L1_BYTES / LINE, LINE, TIMING_STORE);
    assert_int_equal(take(rig, PMUSIM_WRITEBACKS), L1_BYTES / LINE);
    assert_int_equal(take(rig, PMUSIM_STORE_MISSES), 4 * L1_BYTES / LINE);
}

static void a_store_that_does_not_allocate_misses_again(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    walk(rig, 3, 0, TIMING_STORE | TIMING_NO_ALLOCATE);
    assert_int_equal(take(rig, PMUSIM_STORE_MISSES), 3);
    assert_int_equal(take(rig, PMUSIM_BANK_A_FILLS), 0);
}

static void uncached_memory_stalls_and_local_memory_does_not(void **state)
{
    struct rig *rig = open_rig(state, &plain, true);
    walk(rig, 3, 0, TIMING_UNCACHED | TIMING_UNMAPPED);
    walk(rig, 3, 0, TIMING_LOCAL | TIMING_UNMAPPED);
    assert_int_equal(take(rig, PMUSIM_LOAD_MISSES), 0);
    assert_int_equal(take(rig, PMUSIM_CYCLES), 300);
}

static void the_prefetcher_leaves_two_misses_in_each_page(void **state)
{
    struct timing_config config = plain;
    config.prefetch_streams = 4;
    struct rig *rig = open_rig(state, &config, false);
    walk(rig, 8 * PAGE / LINE, LINE, 0);
    assert_int_equal(take(rig, PMUSIM_L2_LOAD_MISSES), 8 * 2);
    assert_int_equal(take(rig, PMUSIM_L2_PREFETCHES), 8 * (PAGE / LINE - 2));

    timing_empty_caches(&rig->timing, TIMING_ALL_CACHES);
    for (uint32_t address = PAGE; address != 0; address -= LINE) {
        timing_access(&rig->timing, address - LINE, 4, 0);
    }
    assert_int_equal(take(rig, PMUSIM_L2_LOAD_MISSES), 2);

    timing_empty_caches(&rig->timing, TIMING_ALL_CACHES);
    walk(rig, 100, 2 * LINE, 0);
    assert_int_equal(take(rig, PMUSIM_L2_LOAD_MISSES), 100);
}

static void split_set_bits_and_banks_choose_the_set(void **state)
{
    struct timing_config config = plain;
    config.data_cache = (struct cache_config){16384, 2, 32, 0x37e0, true};
    struct rig *rig = open_rig(state, &config, false);
    const uint32_t same_set[] = {0x0000, 0x0800, 0x4000};
    for (int i = 0; i < 30; i++) {
        timing_access(&rig->timing, same_set[i % 3], 4, 0);
        timing_access(&rig->timing, 0x1000 * (uint32_t)(i % 4), 4, TIMING_BANK_B);
    }
    assert_int_equal(take(rig, PMUSIM_BANK_A_FILLS), 30);
    assert_int_equal(take(rig, PMUSIM_BANK_B_FILLS), 4);
    assert_int_equal(take(rig, PMUSIM_BANK_B_EVICTIONS), 0);
}

static void a_dropped_line_misses_again(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    walk(rig, 2, LINE, TIMING_STORE);
    timing_drop_line(&rig->timing, TIMING_ALL_CACHES, LINE + 5);
    walk(rig, 2, LINE, 0);
    assert_int_equal(take(rig, PMUSIM_WRITEBACKS), 1);
    assert_int_equal(take(rig, PMUSIM_L2_WRITEBACKS), 1);
    assert_int_equal(take(rig, PMUSIM_L2_LOAD_MISSES), 1);
}

static void straight_code_is_fetched_group_by_group(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    for (uint32_t address = 0; address < 3 * 1024; address += 3) {
        timing_fetch(&rig->timing, address, 3, 0);
    }
    assert_int_equal(take(rig, PMUSIM_FETCHES), 3 * 1024 / 16);
    assert_int_equal(take(rig, PMUSIM_FETCH_MISSES), 3 * 1024 / LINE);
    assert_int_equal(take(rig, PMUSIM_ITLB_MISSES), 1);
    timing_empty_tlbs(&rig->timing);
    timing_fetch(&rig->timing, 3 * 1024 - 3, 3, 0);
    assert_int_equal(take(rig, PMUSIM_ITLB_MISSES), 1);
}

static void an_abandoned_instruction_leaves_no_trace(void **state)
{
    struct rig *rig = open_rig(state, &plain, true);
    timing_queue(&rig->timing, 0, 4, 0);
    timing_abandon(&rig->timing);
    timing_queue(&rig->timing, PAGE - 4, 4, 0);
    timing_queue(&rig->timing, PAGE, 4, 0);
    timing_apply_queue(&rig->timing);
    assert_int_equal(take(rig, PMUSIM_LOAD_MISSES), 2);
    assert_int_equal(take(rig, PMUSIM_DTLB_LOAD_MISSES), 2);
}

static void run_loops(struct rig *rig, int loops, int turns)
{
    for (int i = 0; i < loops * turns; i++) {
        timing_branch(&rig->timing, BRANCH_CONDITIONAL | BRANCH_HINTED_TAKEN, 0x100, 0x102,
                      i % turns != turns - 1, 0x80);
    }
}

static void a_loop_within_the_history_is_learnt(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    run_loops(rig, 100, 5);
    assert_int_equal(take(rig, PMUSIM_MISPREDICTS), 1);
    assert_int_equal(take(rig, PMUSIM_TARGET_BUFFER_HITS), 499);
}

static void a_longer_loop_mispredicts_each_exit(void **state)
{
    struct rig *rig = open_rig(state, &plain, true);
    run_loops(rig, 100, 50);
    assert_int_equal(take(rig, PMUSIM_MISPREDICTS), 100);
    assert_int_equal(take(rig, PMUSIM_TAKEN_MISPREDICTS), 0);
    assert_int_equal(take(rig, PMUSIM_CYCLES), 1500);
}

static void without_a_table_the_hint_decides(void **state)
{
    struct timing_config config = plain;
    config.predictor = (struct predictor_config){0};
    config.cycles.taken_branch = 4;
    struct rig *rig = open_rig(state, &config, true);
    run_loops(rig, 100, 3);
    assert_int_equal(take(rig, PMUSIM_MISPREDICTS), 100);
    assert_int_equal(take(rig, PMUSIM_CYCLES), 100 * 15 + 200 * 4);
}

static void an_indirect_branch_is_expected_to_repeat_itself(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    for (uint64_t i = 0; i < 100; i++) {
        timing_branch(&rig->timing, BRANCH_INDIRECT, 0x100, 0x102, true, i / 10);
    }
    assert_int_equal(take(rig, PMUSIM_TAKEN_MISPREDICTS), 10);
}

static void returns_deeper_than_the_ring_mispredict(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    for (uint64_t depth = 0; depth < 11; depth++) {
        timing_branch(&rig->timing, BRANCH_CALL, depth * 8, depth * 8 + 5, true, 0);
    }
    for (uint64_t depth = 11; depth-- != 0;) {
        timing_branch(&rig->timing, BRANCH_RETURN | BRANCH_INDIRECT, 0x200, 0, true, depth * 8 + 5);
    }
    assert_int_equal(take(rig, PMUSIM_RETURN_MISPREDICTS), 3);
    assert_int_equal(take(rig, PMUSIM_MISPREDICTS), 3);
}

static void a_restored_state_is_as_warm_as_it_was(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    void *saved = malloc(rig->timing.state_size);
    walk(rig, 10, LINE, 0);
    timing_save(&rig->timing, saved);
    walk(rig, 20, LINE, 0);
    timing_restore(&rig->timing, saved);
    free(saved);
    walk(rig, 20, LINE, 0);
    assert_int_equal(take(rig, PMUSIM_LOAD_MISSES), 30);
}

#define HIGH (UINT64_C(1) << 32)

static void addresses_that_differ_only_in_high_bits_are_different_lines(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    const uint64_t addresses[] = {PAGE, PAGE + HIGH, PAGE + (UINT64_C(1) << 63)};
    for (size_t i = 0; i < 6; i++) {
        timing_queue(&rig->timing, addresses[i % 3], 4, 0);
    }
    timing_apply_queue(&rig->timing);
    assert_int_equal(take(rig, PMUSIM_LOAD_MISSES), 3);
    assert_int_equal(take(rig, PMUSIM_L2_LOAD_MISSES), 3);
    assert_int_equal(take(rig, PMUSIM_DTLB_LOAD_MISSES), 3);

    timing_fetch(&rig->timing, PAGE, 4, 0);
    timing_fetch(&rig->timing, PAGE + HIGH, 4, 0);
    assert_int_equal(take(rig, PMUSIM_FETCH_MISSES), 2);
    assert_int_equal(take(rig, PMUSIM_ITLB_MISSES), 2);

    timing_drop_line(&rig->timing, TIMING_DATA_CACHE, PAGE + HIGH);
    timing_access(&rig->timing, PAGE, 4, 0);
    assert_int_equal(take(rig, PMUSIM_LOAD_MISSES), 0);
    timing_access(&rig->timing, PAGE + HIGH, 4, 0);
    assert_int_equal(take(rig, PMUSIM_LOAD_MISSES), 1);
}

static void a_high_line_is_written_back_to_its_own_address(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    timing_access(&rig->timing, HIGH, 4, TIMING_STORE);
    timing_drop_line(&rig->timing, TIMING_DATA_CACHE | TIMING_SECOND_LEVEL, HIGH);
    assert_int_equal(take(rig, PMUSIM_L2_WRITEBACKS), 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

/* No model has a subevent of its own, so this borrows the number of another. */
static void a_noted_subevent_is_counted_once(void **state)
{
    struct rig *rig = open_rig(state, &plain, false);
    const enum pmusim_event last = PMUSIM_EVENT_END - 1;
    timing_note(&rig->timing, PMUSIM_LOAD_MISSES, 5);
    timing_note(&rig->timing, last, 1);
    timing_note(&rig->timing, last, 2);
    timing_commit(&rig->timing, &rig->counting, PMUSIM_USER);
    timing_note(&rig->timing, PMUSIM_LOAD_MISSES, 1);
    timing_note(&rig->timing, last, 1);
    timing_commit(&rig->timing, &rig->counting, PMUSIM_KERNEL);
    assert_int_equal(rig->totals.count[last][PMUSIM_USER], 3);
    assert_int_equal(rig->totals.count[last][PMUSIM_KERNEL], 1);
}

static void a_third_level_and_a_second_tlb_serve_the_second_pass(void **state)
{
    struct timing_config config = plain;
    config.third_level =
        (struct cache_config){.bytes = 4 * L2_BYTES, .ways = 8, .line_bytes = LINE};
    config.second_level_tlb = (struct tlb_config){.entries = 64, .ways = 4};
    config.cycles.third_level = 30;
    config.cycles.walk = 20;
    struct rig *rig = open_rig(state, &config, false);
    enum { LINES = 2 * L2_BYTES / LINE, PAGES = 2 * L2_BYTES / PAGE };
    walk(rig, LINES, LINE, 0);
    assert_int_equal(take(rig, PMUSIM_LOAD_STALLS), LINES * 140 + PAGES * 27);
    walk(rig, LINES, LINE, 0);
    assert_int_equal(take(rig, PMUSIM_LOAD_STALLS), LINES * 40 + PAGES * 7);
    assert_int_equal(take(rig, PMUSIM_L2_LOAD_MISSES), 2 * LINES);
    assert_int_equal(take(rig, PMUSIM_L3_LOAD_MISSES), LINES);
    assert_int_equal(take(rig, PMUSIM_DTLB_LOAD_MISSES), 2 * PAGES);
    assert_int_equal(take(rig, PMUSIM_LOAD_WALKS), PAGES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_cold_walk_misses_once_for_each_line),
        TEST(one_line_too_many_in_a_set_always_misses),
        TEST(an_access_across_two_lines_looks_up_both),
        TEST(only_dirty_lines_are_written_back),
        TEST(a_store_that_does_not_allocate_misses_again),
        TEST(uncached_memory_stalls_and_local_memory_does_not),
        TEST(the_prefetcher_leaves_two_misses_in_each_page),
        TEST(split_set_bits_and_banks_choose_the_set),
        TEST(a_third_level_and_a_second_tlb_serve_the_second_pass),
        TEST(a_dropped_line_misses_again),
        TEST(straight_code_is_fetched_group_by_group),
        TEST(an_abandoned_instruction_leaves_no_trace),
        TEST(a_loop_within_the_history_is_learnt),
        TEST(a_longer_loop_mispredicts_each_exit),
        TEST(without_a_table_the_hint_decides),
        TEST(an_indirect_branch_is_expected_to_repeat_itself),
        TEST(returns_deeper_than_the_ring_mispredict),
        TEST(addresses_that_differ_only_in_high_bits_are_different_lines),
        TEST(a_high_line_is_written_back_to_its_own_address),
        TEST(a_noted_subevent_is_counted_once),
        TEST(a_restored_state_is_as_warm_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
