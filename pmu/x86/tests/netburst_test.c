/* NetBurst's counters and PEBS. Numbers are from Linux's p4.c, and not shared with the model. */
#include "pmu/core/tests/memory.h"

#include <string.h>

extern const struct pmu_model netburst_pmu;

enum { COUNTER = 0x300, CCCR = 0x360, PEBS_ENABLE = 0x3F1, MATRIX_VERT = 0x3F2, DS_AREA = 0x600 };
enum { BSU0 = 0x3A0, FSB0 = 0x3A2, CRU0 = 0x3B8, RAT0 = 0x3BC, TBPU0 = 0x3C2, CRU2 = 0x3CC };
enum { USR = 1 << 2, OS = 1 << 3, ENABLE = 1 << 12, COMPARE = 1 << 18, COMPLEMENT = 1 << 19 };
enum { PMI = 1 << 26, CASCADE = 1 << 30, AREA = MEMORY_BASE, BUFFER = MEMORY_BASE + MEMORY_PAGE };

#define OVF (UINT64_C(1) << 31)
#define WRAP (UINT64_C(1) << 40)
#define EVENT(select, mask) ((uint64_t)(select) << 25 | (uint64_t)(mask) << 9)
#define PICK(escr) ((uint64_t)(escr) << 13 | 3 << 16)
#define INSTRUCTIONS EVENT(0x02, 0x5)

static int setup(void **state)
{
    *state = memory_rig_create(&netburst_pmu);
    return 0;
}

static void retire(struct rig *rig, uint64_t count)
{
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_KERNEL, count);
}

static void linuxs_events_count_on_each_counter_wired_to_their_escrs(void **state)
{
    struct rig *rig = *state;
    static const struct {
        uint64_t escr, event, pick;
        uint32_t counters[2]; /* sets, for the first and the second ESCR */
        enum pmusim_event total;
    } cases[] = {
        {FSB0, EVENT(0x13, 0x1), 6, {0x3, 0xC}, PMUSIM_CYCLES},
        {BSU0, EVENT(0x0C, 0x700), 7, {0x3, 0xC}, PMUSIM_L2_LOAD_MISSES},
        {BSU0, EVENT(0x0C, 0x3F), 7, {0x3, 0xC}, PMUSIM_LOAD_MISSES},
        {TBPU0, EVENT(0x04, 0x1E), 2, {0x30, 0xC0}, PMUSIM_RETURNS},
        {CRU0, INSTRUCTIONS, 4, {0x13000, 0x2C000}, PMUSIM_INSTRUCTIONS},
        {CRU0, EVENT(0x03, 0x1), 4, {0x13000, 0x2C000}, PMUSIM_MISPREDICTS},
        {CRU2, EVENT(0x06, 0xF), 5, {0x13000, 0x2C000}, PMUSIM_BRANCHES},
        {CRU2, EVENT(0x06, 0xC), 5, {0x13000, 0x2C000}, PMUSIM_TAKEN_BRANCHES},
    };
    for (size_t i = 0; i < 2 * sizeof cases / sizeof cases[0]; i++) {
        uint64_t escr = cases[i / 2].escr + i % 2;
        rig->record_count = 0;
        rig_write(rig, escr, cases[i / 2].event | OS);
        for (uint32_t counter = 0; counter < 18; counter++) {
            rig_write(rig, CCCR + counter, PICK(cases[i / 2].pick) | ENABLE);
            rig_write(rig, COUNTER + counter, 0);
        }
        rig_count(rig, cases[i / 2].total, PMUSIM_KERNEL, 1);
        rig_count(rig, cases[i / 2].total, PMUSIM_USER, 10);
        for (uint32_t counter = 0; counter < 18; counter++) {
            assert_int_equal(rig_read(rig, COUNTER + counter),
                             cases[i / 2].counters[i % 2] >> counter & 1);
        }
        rig_write(rig, escr, 0);
    }
    assert_int_equal(rig->warning_count, 0);
}

static void a_write_takes_40_bits_and_a_fast_read_gives_32(void **state)
{
    struct rig *rig = *state;
    uint64_t value = 0;
    rig_write(rig, COUNTER + 17, 0xFF0123456789);
    assert_int_equal(rig_read(rig, COUNTER + 17), 0x0123456789);
    pmu_read(rig->pmu, PMUSIM_SPACE_COUNTER, 1U << 31 | 17, &value);
    assert_int_equal(value, 0x23456789);
    assert_int_equal(pmu_read(rig->pmu, PMUSIM_SPACE_COUNTER, 18, &value), PMUSIM_ACCESS_ABSENT);
}

static void the_flag_comes_with_the_overflow_and_the_interrupt_an_event_later(void **state)
{
    struct rig *rig = *state;
    const uint64_t cccr = PICK(4) | ENABLE | PMI;
    rig_write(rig, CRU0, INSTRUCTIONS | OS);
    rig_write(rig, COUNTER + 12, WRAP - 5);
    rig_write(rig, CCCR + 12, cccr);
    retire(rig, 5);
    assert_int_equal(rig_read(rig, CCCR + 12), cccr | OVF);
    assert_int_equal(rig->raises, 0);
    retire(rig, 1);
    assert_int_equal(rig->raises, 1);
    rig_write(rig, CCCR + 12, cccr);
    assert_int_equal(rig_read(rig, CCCR + 12), cccr);
    assert_int_equal(rig_records(rig, PMUSIM_PMU_FLAG_CLEARED), 1);
}

static void a_cascaded_counter_runs_while_its_starters_flag_is_set(void **state)
{
    struct rig *rig = *state;
    static const uint64_t pairs[][3] = {
        {12, 14, CASCADE}, {15, 13, CASCADE}, {14, 16, CASCADE}, {16, 12, 1 << 11}};
    rig_write(rig, CRU0, INSTRUCTIONS | OS);
    rig_write(rig, CRU0 + 1, INSTRUCTIONS | OS);
    for (size_t i = 0; i < sizeof pairs / sizeof pairs[0]; i++) {
        uint64_t first = pairs[i][0];
        uint64_t second = pairs[i][1];
        rig_write(rig, COUNTER + first, WRAP - 5);
        rig_write(rig, COUNTER + second, 0);
        rig_write(rig, CCCR + second, PICK(4) | pairs[i][2]);
        rig_write(rig, CCCR + first, PICK(4) | ENABLE);
        retire(rig, 5);
        retire(rig, 30);
        rig_write(rig, CCCR + first, 0);
        retire(rig, 400);
        assert_int_equal(rig_read(rig, COUNTER + second), 30);
        rig_write(rig, CCCR + second, 0);
    }
}

static void compare_counts_cycles_with_more_than_the_threshold(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, CRU0, INSTRUCTIONS | OS);
    rig_write(rig, CRU2, EVENT(0x0C, 0xFF) | OS);
    rig_write(rig, CCCR + 12, PICK(4) | ENABLE | COMPARE);
    rig_write(rig, CCCR + 13, PICK(4) | ENABLE | COMPARE | 1 << 20);
    rig_write(rig, CCCR + 16, PICK(5) | ENABLE | COMPARE | COMPLEMENT | 15 << 20);
    rig->totals.count[PMUSIM_CYCLES][PMUSIM_KERNEL] += 9;
    retire(rig, 7);
    assert_int_equal(rig_read(rig, COUNTER + 12), 7);
    assert_int_equal(rig_read(rig, COUNTER + 13), 0);
    assert_int_equal(rig_read(rig, COUNTER + 16), 9);
    assert_int_equal(rig->warning_count, 0);
}

static void replay_event_counts_what_the_pebs_registers_tag(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, PEBS_ENABLE, 1 << 24 | 4);
    rig_write(rig, MATRIX_VERT, 2);
    rig_write(rig, CRU2, EVENT(0x09, 0x1) | OS);
    rig_write(rig, CCCR + 12, PICK(5) | ENABLE);
    rig_count(rig, PMUSIM_DTLB_LOAD_MISSES, PMUSIM_KERNEL, 1);
    rig_count(rig, PMUSIM_DTLB_STORE_MISSES, PMUSIM_KERNEL, 20);
    assert_int_equal(rig_read(rig, COUNTER + 12), 20);
}

static void pebs_writes_40_bytes_for_counter_16(void **state)
{
    struct rig *rig = *state;
    memory_describe(AREA + 16, 4, BUFFER, BUFFER + 400, BUFFER + 40);
    memory_put(AREA + 32, 8, WRAP - 99);
    rig_write(rig, DS_AREA, AREA);
    rig_write(rig, PEBS_ENABLE, 1 << 25);
    rig_write(rig, RAT0, EVENT(0x02, 0x2) | OS);
    rig_write(rig, CRU2, EVENT(0x08, 0x1) | OS);
    rig_write(rig, COUNTER + 16, WRAP - 3);
    rig_write(rig, CCCR + 16, PICK(5) | ENABLE);
    rig_count(rig, PMUSIM_STORES, PMUSIM_KERNEL, 50);
    rig_count(rig, PMUSIM_LOADS, PMUSIM_KERNEL, 3);
    assert_int_equal(rig->raises, 0);
    rig_count(rig, PMUSIM_LOADS, PMUSIM_KERNEL, 1);
    assert_int_equal(rig->raises, 1);
    assert_int_equal(memory_get(AREA + 20, 4), BUFFER + 40);
    assert_int_equal(memory_get(BUFFER + 4, 4), MEMORY_PC);
    assert_int_equal(memory_get(BUFFER + 36, 8), MEMORY_REGISTERS + 4); /* ESP, then nothing */
    assert_int_equal(rig_read(rig, COUNTER + 16), WRAP - 99);
}

static void an_escr_that_the_counter_does_not_see_is_explained(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, CRU0, INSTRUCTIONS | USR);
    rig_write(rig, CCCR + 14, PICK(4) | ENABLE);
    assert_non_null(strstr(rig_last(rig, PMUSIM_PMU_COUNTER_SET_UP)->remedy, "wired"));
}

static void whatever_does_not_work_as_on_the_chip_warns(void **state)
{
    struct rig *rig = *state;
    static const struct {
        uint64_t event, cccr;
        const char *words;
    } cases[] = {
        {EVENT(0x01, 0x1), PICK(4), "uops_retired"},
        {EVENT(0x3F, 0x1), PICK(4), "does not exist"},
        {EVENT(0x02, 0x4), PICK(4), "with this mask"},
        {INSTRUCTIONS, PICK(4) | 1 << 25, "FORCE_OVF"},
        {INSTRUCTIONS, 4 << 13, "17:16"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        rig_write(rig, CRU0, cases[i].event | OS);
        rig_write(rig, CCCR + 12, cases[i].cccr | ENABLE);
        assert_int_equal(rig->warning_count, i + 1);
        assert_non_null(strstr(rig->warnings[i], cases[i].words));
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, setup, rig_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(linuxs_events_count_on_each_counter_wired_to_their_escrs),
        TEST(a_write_takes_40_bits_and_a_fast_read_gives_32),
        TEST(the_flag_comes_with_the_overflow_and_the_interrupt_an_event_later),
        TEST(a_cascaded_counter_runs_while_its_starters_flag_is_set),
        TEST(compare_counts_cycles_with_more_than_the_threshold),
        TEST(replay_event_counts_what_the_pebs_registers_tag),
        TEST(pebs_writes_40_bytes_for_counter_16),
        TEST(an_escr_that_the_counter_does_not_see_is_explained),
        TEST(whatever_does_not_work_as_on_the_chip_warns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
