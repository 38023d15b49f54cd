/* Files that load. */
#include "loader/tests/rig.h"

#include <string.h>

static void every_class_and_byte_order_loads(void **state)
{
    struct rig *rig = *state;
    for (uint32_t form = 0; form < 4; form++) {
        struct recipe recipe = {
            .is_64_bit = form & 1,
            .is_big_endian = form & 2,
            .machine = EM_MIPS,
            .entry = 0x123402,
            .segments = {SEGMENT(0x123400, "code")},
        };
        write_elf(GUEST, &recipe);
        memset(rig->memory + 0x123400, 0, 4);
        assert_true(rig_load(rig, GUEST));
        assert_memory_equal(rig->memory + 0x1233ff, "\0code\0", 6);
        assert_int_equal(rig->entry, 0x123402);

        struct image_target target = image_target(rig->image);
        assert_int_equal(target.elf_machine, EM_MIPS);
        assert_string_equal(target.architecture, "MIPS");
        assert_int_equal(target.is_64_bit, recipe.is_64_bit);
        assert_int_equal(target.is_big_endian, recipe.is_big_endian);
    }
}

static void an_unknown_architecture_is_named_by_number(void **state)
{
    struct rig *rig = *state;
    write_elf(GUEST, &(struct recipe){.machine = 4321, .segments = {SEGMENT(0, "code")}});
    assert_true(rig_open(rig, GUEST));
    assert_string_equal(image_target(rig->image).architecture, "ELF machine 4321");
}

static void a_path_may_hold_spaces(void **state)
{
    struct rig *rig = *state;
    write_elf("my first guest", &(struct recipe){.segments = {SEGMENT(0, "code")}});
    assert_true(rig_load(rig, "my first guest"));
    assert_string_equal(image_path(rig->image), "my first guest");
}

static void the_entry_is_a_run_address_or_else_a_load_address(void **state)
{
    struct rig *rig = *state;
    struct recipe recipe = {.segments = {{PT_LOAD, 0x100000, 0xc0100000, "code", 4, 4}}};
    const uint64_t entries[] = {0xc0100003, 0x100003};
    for (size_t i = 0; i < 2; i++) {
        recipe.entry = entries[i];
        write_elf(GUEST, &recipe);
        assert_true(rig_load(rig, GUEST));
        assert_int_equal(rig->entry, 0x100003);
        assert_memory_equal(rig->memory + 0x100000, "code", 4);
    }
}

static void a_run_address_wins_over_another_segments_load_address(void **state)
{
    struct rig *rig = *state;
    write_elf(GUEST, &(struct recipe){.entry = 0x2001,
                                      .segments = {{PT_LOAD, 0x2000, 0x8000, "data", 4, 4},
                                                   {PT_LOAD, 0x5000, 0x2000, "code", 4, 4}}});
    assert_true(rig_load(rig, GUEST));
    assert_int_equal(rig->entry, 0x5001);
}

static void segments_may_share_a_page_in_any_order(void **state)
{
    struct rig *rig = *state;
    write_elf(GUEST, &(struct recipe){.entry = 0x1000,
                                      .segments = {SEGMENT(0x1004, "data"),
                                                   SEGMENT(0x1000, "code"),
                                                   {PT_LOAD, 0x1008, 0x1008, "x", 1, 0x100}}});
    assert_true(rig_load(rig, GUEST));
    assert_memory_equal(rig->memory + 0x1000, "codedatax\0", 10);
}

static void a_zero_filled_tail_does_not_wipe_the_next_segment(void **state)
{
    struct rig *rig = *state;
    write_elf(GUEST, &(struct recipe){.entry = 0x1004,
                                      .segments = {SEGMENT(0x1004, "code"),
                                                   {PT_LOAD, 0x1000, 0x9000, "data", 4, 0x100}}});
    assert_true(rig_load(rig, GUEST));
    assert_memory_equal(rig->memory + 0x1000, "datacode", 8);
}

static void only_loadable_segments_with_a_size_need_ram(void **state)
{
    struct rig *rig = *state;
    write_elf(GUEST, &(struct recipe){.segments = {{PT_GNU_STACK, 0x70000000, 0, NULL, 0, 0x1000},
                                                   {PT_LOAD, 0x80000000, 0, NULL, 0, 0},
                                                   SEGMENT(0, "code")}});
    assert_true(rig_load(rig, GUEST));
}

static void a_segment_may_end_at_the_last_byte_of_any_bank(void **state)
{
    struct rig *rig = *state;
    write_elf(GUEST, &(struct recipe){
                         .entry = 0xfffffffc,
                         .segments = {SEGMENT(0xfffffc, "main"), SEGMENT(0xfffffffc, "high")}});
    assert_true(rig_load(rig, GUEST));
    assert_memory_equal(rig->memory + 0xfffffc, "main", 4);
    assert_memory_equal(rig->ram.banks[1].bytes + 0xffc, "high", 4);
}

static void a_position_independent_guest_loads_where_it_was_linked(void **state)
{
    struct rig *rig = *state;
    const Elf32_Dyn dynamic[] = {{DT_FLAGS_1, {DF_1_PIE}}, {DT_NULL, {0}}, {DT_NEEDED, {0}}};
    write_elf(GUEST,
              &(struct recipe){.type = ET_DYN,
                               .segments = {SEGMENT(0, "code"),
                                            {PT_DYNAMIC, 0, 0, dynamic, sizeof dynamic, 0}}});
    assert_true(rig_load(rig, GUEST));
    assert_memory_equal(rig->memory, "code", 4);
}

static void a_build_id_does_not_make_a_host_program(void **state)
{
    const uint32_t note[] = {4, 4, NT_GNU_BUILD_ID, 0x554e47 /* "GNU" */, 0x12345678};
    write_elf(GUEST, &(struct recipe){
                         .segments = {SEGMENT(0, "code"), {PT_NOTE, 0, 0, note, sizeof note, 0}}});
    assert_true(rig_load(*state, GUEST));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(every_class_and_byte_order_loads),
        RIG_TEST(an_unknown_architecture_is_named_by_number),
        RIG_TEST(a_path_may_hold_spaces),
        RIG_TEST(the_entry_is_a_run_address_or_else_a_load_address),
        RIG_TEST(a_run_address_wins_over_another_segments_load_address),
        RIG_TEST(segments_may_share_a_page_in_any_order),
        RIG_TEST(a_zero_filled_tail_does_not_wipe_the_next_segment),
        RIG_TEST(only_loadable_segments_with_a_size_need_ram),
        RIG_TEST(a_segment_may_end_at_the_last_byte_of_any_bank),
        RIG_TEST(a_position_independent_guest_loads_where_it_was_linked),
        RIG_TEST(a_build_id_does_not_make_a_host_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
