/* How MIPS and ARM guests are loaded, and what they are told. */
#include "loader/tests/rig.h"
#include "sim/machines/machines.h"

#include <string.h>

extern const struct platform malta_platform;
extern const struct platform vexpress_platform;

static bool boot(struct rig *rig, boot_function *function, const struct recipe *recipe,
                 const char *append, struct core_start *start)
{
    write_elf(GUEST, recipe);
    assert_true(rig_open(rig, "./" GUEST));
    *start = (struct core_start){0};
    return function(rig->image, &(struct pmusim_options){.append = append}, NULL, &rig->ram, start,
                    &rig->error);
}

static struct recipe mips_at(uint32_t address, bool is_big_endian)
{
    return (struct recipe){.machine = EM_MIPS,
                           .is_big_endian = is_big_endian,
                           .entry = address,
                           .segments = {SEGMENT(address, "code")}};
}

static const char *string_at(const struct rig *rig, uint64_t pointer, bool is_big_endian)
{
    uint32_t address = 0;
    memcpy(&address, rig->memory + (pointer - 0x80000000), sizeof address);
    address = is_big_endian ? __builtin_bswap32(address) : address;
    return (const char *)rig->memory + (address - 0x80000000);
}

static void malta_passes_argv_and_the_environment_in_either_byte_order(void **state)
{
    struct rig *rig = *state;
    for (int big = 0; big < 2; big++) {
        struct recipe recipe = mips_at(big ? 0x80100000 : 0xA0200000, big);
        struct core_start start;
        assert_true(boot(rig, malta_platform.boot, &recipe, "a=1 b", &start));
        assert_int_equal(start.entry, recipe.entry);
        assert_memory_equal(rig->memory + (big ? 0x100000 : 0x200000), "code", 4);
        assert_int_equal(start.arguments[0], 2);
        assert_string_equal(string_at(rig, start.arguments[1], big), GUEST);
        assert_string_equal(string_at(rig, start.arguments[1] + 4, big), "a=1 b");
        assert_string_equal(string_at(rig, start.arguments[2], big), "memsize");
        assert_string_equal(string_at(rig, start.arguments[2] + 4, big), "16777216");
        assert_int_equal(start.arguments[3], 16 << 20);
        assert_int_equal(start.stack_pointer, 0x80001FC0);
    }
}

static void a_mips_guest_that_runs_elsewhere_starts_where_it_is_loaded(void **state)
{
    struct recipe recipe = mips_at(0xC0000000, true);
    recipe.segments[0].load_address = 0x100000;
    struct core_start start;
    assert_true(boot(*state, malta_platform.boot, &recipe, NULL, &start));
    assert_int_equal(start.entry, 0x80100000);
}

static void a_mips_guest_that_lies_over_the_arguments_gets_none(void **state)
{
    struct rig *rig = *state;
    struct recipe recipe = mips_at(0x80001FFE, true);
    struct core_start start;
    assert_true(boot(rig, malta_platform.boot, &recipe, NULL, &start));
    assert_memory_equal(rig->memory + 0x1FFE, "code", 4);
    assert_int_equal(start.arguments[0], 0);
    assert_false(boot(rig, malta_platform.boot, &recipe, "a", &start));
    assert_error(rig, "./" GUEST, "link it higher");
}

static void vexpress_keeps_the_thumb_bit_and_the_command_line(void **state)
{
    struct recipe recipe = {
        .machine = EM_ARM, .entry = 0x8001, .segments = {SEGMENT(0x8000, "code")}};
    struct core_start start;
    assert_true(boot(*state, vexpress_platform.boot, &recipe, "a=1 b", &start));
    assert_int_equal(start.entry, 0x8001);
    assert_string_equal(start.command_line, GUEST " a=1 b");
}

static void what_a_board_cannot_take_is_refused_by_name(void **state)
{
    struct rig *rig = *state;
    char line[5000] = "";
    memset(line, 'x', sizeof line - 1);
    struct core_start start;
    struct recipe recipe = mips_at(0x100000, false);
    assert_false(boot(rig, malta_platform.boot, &recipe, line, &start));
    assert_error(rig, "./" GUEST, "too long");
    assert_false(boot(rig, vexpress_platform.boot, &recipe, line, &start));
    assert_error(rig, "./" GUEST, "too long");
    recipe.is_64_bit = recipe.is_big_endian = true;
    assert_false(boot(rig, malta_platform.boot, &recipe, NULL, &start));
    assert_error(rig, "./" GUEST, "64-bit");
    assert_false(boot(rig, vexpress_platform.boot, &recipe, NULL, &start));
    assert_error(rig, "./" GUEST, "big-endian");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(malta_passes_argv_and_the_environment_in_either_byte_order),
        RIG_TEST(a_mips_guest_that_runs_elsewhere_starts_where_it_is_loaded),
        RIG_TEST(a_mips_guest_that_lies_over_the_arguments_gets_none),
        RIG_TEST(vexpress_keeps_the_thumb_bit_and_the_command_line),
        RIG_TEST(what_a_board_cannot_take_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
