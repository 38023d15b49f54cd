/* The core without a toolchain. The programs are encoded by hand. */
#include "cpu/interpreter/tests/rig.h"
#include "cpu/isa/blackfin/blackfin.h"

#include <string.h>

#define HLT 0xf8c4
#define PROGRAM(...) (const uint16_t[]){__VA_ARGS__, HLT}, sizeof((uint16_t[]){__VA_ARGS__, HLT})

enum { MANY = 100000, R1 = BLACKFIN_R0 + 1, R2 = BLACKFIN_R0 + 2 };

static bool steps;
static struct rig *rig;

static void load(const uint16_t *program, size_t size)
{
    rig = rig_open(blackfin_create, steps, RIG_ENTRY);
    memcpy(rig->ram + RIG_ENTRY, program, size);
}

static void run(const uint16_t *program, size_t size)
{
    load(program, size);
    rig_run(rig, MANY);
    assert_true(rig->has_exited);
}

static int close_rig(void **state)
{
    (void)state;
    rig_close(rig);
    return 0;
}

static void a_counted_loop_has_a_branch_in_each_turn(void **state)
{
    (void)state;
    run(PROGRAM(0x6050,   /* R0 = 10 */
                0x67f8,   /* R0 += -1 */
                0x0c00,   /* CC = R0 == 0 */
                0x17fe)); /* IF !CC JUMP -4 (bp) */
    assert_int_equal(rig_total(rig, PMUSIM_INSTRUCTIONS), 1 + 3 * 10 + 1);
    assert_int_equal(rig_total(rig, PMUSIM_BRANCHES), 10);
    assert_int_equal(rig_total(rig, PMUSIM_TAKEN_BRANCHES), 9);
}

#define HARDWARE_LOOP                                                                       \
    0x6838 /* P0 = 7 */, 0xe0a2, 0x0003 /* LSETUP (4, 6) LC0 = P0 */, 0x6408 /* R0 += 1 */, \
        0x6411 /* R1 += 2 */

static void a_hardware_loop_has_no_branch(void **state)
{
    (void)state;
    run(PROGRAM(HARDWARE_LOOP));
    assert_int_equal(rig_register(rig, R1), 14);
    assert_int_equal(rig_total(rig, PMUSIM_INSTRUCTIONS), 2 + 2 * 7 + 1);
    assert_int_equal(rig_total(rig, PMUSIM_BRANCHES), 0);
}

static void a_limit_stops_inside_a_hardware_loop(void **state)
{
    (void)state;
    load(PROGRAM(HARDWARE_LOOP));
    rig_run(rig, 2 + 2 * 3 + 1);
    assert_int_equal(rig_register(rig, BLACKFIN_R0), 4);
    assert_int_equal(rig_register(rig, R1), 6);
    assert_int_equal(rig_register(rig, BLACKFIN_LC0), 4);
}

static void a_bundle_is_one_instruction_and_reads_before_it_writes(void **state)
{
    (void)state;
    run(PROGRAM(0x6018,           /* R0 = 3 */
                0xe148, 0x0000,   /* P0.H = 0 */
                0xe108, 0x2000,   /* P0.L = 0x2000 */
                0xcc04, 0x0000,   /* R0 = R0 + R0 (NS) || */
                0x9300, 0x0000)); /* [P0] = R0 || NOP */
    assert_int_equal(rig_register(rig, BLACKFIN_R0), 6);
    assert_int_equal(rig->ram[0x2000], 3);
    assert_int_equal(rig_total(rig, PMUSIM_INSTRUCTIONS), 5);
    assert_int_equal(rig_total(rig, PMUSIM_STORES), 1);
}

static void a_multiple_push_counts_each_register(void **state)
{
    (void)state;
    run(PROGRAM(0x05e3,   /* [--SP] = (R7:4, P5:3) */
                0x05a3)); /* (R7:4, P5:3) = [SP++] */
    assert_int_equal(rig_total(rig, PMUSIM_STORES), 7);
    assert_int_equal(rig_total(rig, PMUSIM_LOADS), 7);
}

static void a_fractional_product_of_two_minus_ones_saturates(void **state)
{
    (void)state;
    run(PROGRAM(0xe100, 0x8000,   /* R0.L = 0x8000 */
                0xc208, 0x2080)); /* R2 = R0.L * R0.L */
    assert_int_equal(rig_register(rig, R2), 0x7fffffff);
}

static void code_may_rewrite_the_next_instruction(void **state)
{
    (void)state;
    run(PROGRAM(0xe108, RIG_ENTRY + 10, /* P0.L = the last instruction */
                0xe100, 0x6029,         /* R0.L = that of R1 = 5 */
                0x9700,                 /* W[P0] = R0 */
                0x6009));               /* R1 = 1 */
    assert_int_equal(rig_register(rig, R1), 5);
}

static void instructions_read_as_the_assembler_writes_them(void **state)
{
    (void)state;
    char text[100];
    load(PROGRAM(0x9700, 0xe148, 0x1234));
    assert_int_equal(rig->core->ops->disassemble(rig->core, RIG_ENTRY, text, sizeof text), 2);
    assert_string_equal(text, "W[P0] = R0;");
    assert_int_equal(rig->core->ops->disassemble(rig->core, RIG_ENTRY + 2, text, sizeof text), 4);
    assert_string_equal(text, "P0.H = 0x1234;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_counted_loop_has_a_branch_in_each_turn, close_rig),
        cmocka_unit_test_teardown(a_hardware_loop_has_no_branch, close_rig),
        cmocka_unit_test_teardown(a_limit_stops_inside_a_hardware_loop, close_rig),
        cmocka_unit_test_teardown(a_bundle_is_one_instruction_and_reads_before_it_writes,
                                  close_rig),
        cmocka_unit_test_teardown(a_multiple_push_counts_each_register, close_rig),
        cmocka_unit_test_teardown(a_fractional_product_of_two_minus_ones_saturates, close_rig),
        cmocka_unit_test_teardown(code_may_rewrite_the_next_instruction, close_rig),
        cmocka_unit_test_teardown(instructions_read_as_the_assembler_writes_them, close_rig),
    };
    int failures = cmocka_run_group_tests_name("fast", tests, NULL, NULL);
    steps = true;
    return failures + cmocka_run_group_tests_name("step", tests, NULL, NULL);
}
