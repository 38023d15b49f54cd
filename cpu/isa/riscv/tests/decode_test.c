/* The decoder against the reporter, which goes by Capstone: on every compressed instruction, and on
 * every row of the table with random operands. */
#include "cpu/isa/riscv/cpu.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { TRIES_FOR_A_ROW = 300 };

struct comparison {
    bool is_64_bit;
    struct capstone capstone;
    uint32_t wrong;
};

static void compare(struct comparison *comparison, uint32_t word)
{
    const uint8_t *bytes = (const uint8_t *)&word;
    const struct riscv_instruction decoded = riscv_decode(bytes, comparison->is_64_bit);
    const struct instruction ours = riscv_summarize(
        &decoded, HART_HAS_FLOAT | (comparison->is_64_bit ? HART_64_BIT : 0), PRIVILEGE_MACHINE);
    const struct classification theirs = riscv_classify_bytes(&comparison->capstone, bytes);
    if (ours.operation != RISCV_ILLEGAL &&
        ((ours.events | EVENT(INSTRUCTIONS) | EVENT(CYCLES)) != theirs.events ||
         ours.attributes != theirs.attributes || ours.size != theirs.size ||
         ((ours.traits & TRAIT_AMBIGUOUS) != 0) != theirs.targets_next) &&
        comparison->wrong++ < 20) {
        print_error("%08" PRIx32 " (%s): events %" PRIx64 ", and by Capstone %" PRIx64 "\n", word,
                    decoded.encoding->name, ours.events, theirs.events);
    }
}

/* The register fields are often x0, ra or t0, which are the special ones. */
static uint32_t random_operands(uint16_t *seed)
{
    static const uint32_t masks[] = {0x1f, 0x1f, 0x1e, 0x1a};
    uint32_t word = (uint32_t)jrand48(seed);
    uint32_t choices = (uint32_t)nrand48(seed) >> 8;
    word &= bit(choices, 8) ? ~(masks[bits(choices, 1, 0)] << 7) : UINT32_MAX;
    word &= bit(choices, 9) ? ~(masks[bits(choices, 3, 2)] << 15) : UINT32_MAX;
    return word & (bit(choices, 10) ? 0xfffff : UINT32_MAX);
}

static void compare_all(bool is_64_bit)
{
    struct comparison comparison = {
        is_64_bit,
        {CS_ARCH_RISCV, (is_64_bit ? CS_MODE_RISCV64 : CS_MODE_RISCV32) | CS_MODE_RISCVC, 0, NULL},
        0};
    uint16_t seed[3] = {3, 4, 0};
    for (uint32_t half = 0; half <= UINT16_MAX; half++) {
        compare(&comparison, half);
    }
    for (size_t i = 0; i < riscv_encoding_count * TRIES_FOR_A_ROW; i++) {
        const struct riscv_encoding *row = &riscv_encodings[i / TRIES_FOR_A_ROW];
        compare(&comparison, row->match | (random_operands(seed) & ~riscv_fixed_bits(row)));
    }
    capstone_close(&comparison.capstone);
    assert_int_equal(comparison.wrong, 0);
}

static void every_instruction_counts_as_capstone_says(void **state)
{
    (void)state;
    compare_all(true);
    compare_all(false);
}

/* The search depends on the table's order. */
static void every_row_is_found(void **state)
{
    (void)state;
    for (size_t i = 0; i < riscv_encoding_count; i++) {
        const struct riscv_encoding *row = &riscv_encodings[i];
        assert_ptr_equal(riscv_decode((const uint8_t *)&row->match, riscv_has(row, true)).encoding,
                         row);
    }
}

static void reserved_encodings_are_illegal(void **state)
{
    (void)state;
    static const struct {
        uint32_t word;
        bool is_64_bit;
    } cases[] = {
        {0x0000, true},      /* all zeros */
        {0x8000, true},      /* quadrant 0 has no such function */
        {0x6101, true},      /* c.addi16sp of 0 */
        {0x2001, true},      /* c.addiw to x0 */
        {0x4002, true},      /* c.lwsp to x0 */
        {0x8002, true},      /* c.jr through x0 */
        {0x9c41, true},      /* a word operation past c.addw */
        {0x1082, false},     /* c.slli by 32 */
        {0x2000, false},     /* c.fld, without D */
        {0x0200101b, true},  /* slliw by 32 */
        {0x00005053, true},  /* fadd.s with rounding mode 5 */
        {0x1010202f, true},  /* lr.w with a second source */
        {0x00003003, false}, /* ld */
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        assert_int_equal(
            riscv_decode((const uint8_t *)&cases[i].word, cases[i].is_64_bit).encoding->operation,
            RISCV_ILLEGAL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_counts_as_capstone_says),
        cmocka_unit_test(every_row_is_found),
        cmocka_unit_test(reserved_encodings_are_illegal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
