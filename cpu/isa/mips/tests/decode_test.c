/* The decoder against the reporter, which goes by Capstone, on random instructions. */
#include "cpu/isa/mips/cpu.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { TRIES = 400000 };

/* Each field is often 0, since many instructions need that. */
static uint32_t random_word(uint16_t *seed)
{
    uint32_t word = (uint32_t)jrand48(seed);
    uint32_t zeros = (uint32_t)nrand48(seed) >> 8;
    for (uint32_t field = 0; field < 4; field++) {
        word &= bit(zeros, field) ? ~(0x1fU << (6 + 5 * field)) : UINT32_MAX;
    }
    return word;
}

/* Those of coprocessors 2 and 3 and of other extensions, which raise an exception and so never
 * count. */
static bool is_absent(const cs_insn *theirs)
{
    const char *name = theirs->mnemonic;
    return strstr(name, "c2") != NULL || strstr(name, "c3") != NULL || strcmp(name, "jalx") == 0 ||
           strstr(theirs->op_str, "$w") != NULL;
}

static void every_instruction_counts_as_capstone_says(void **state)
{
    (void)state;
    struct capstone capstone = {.arch = CS_ARCH_MIPS, .mode = CS_MODE_MIPS32};
    uint16_t seed[3] = {3, 4, 0};
    uint32_t compared = 0;
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < TRIES && wrong < 20; i++) {
        uint32_t word = random_word(seed);
        const cs_insn *theirs = capstone_read(&capstone, (const uint8_t *)&word, sizeof word, 0);
        if (theirs == NULL || is_absent(theirs)) {
            continue;
        }
        struct classification classification = mips_classify_decoded(theirs);
        struct instruction ours = mips_decode(word);
        compared++;
        if ((ours.events | EVENT(INSTRUCTIONS) | EVENT(CYCLES)) != classification.events ||
            ours.attributes != classification.attributes ||
            ((ours.traits & TRAIT_CONDITIONAL) != 0 && classification.condition == 0)) {
            print_error("%08" PRIx32 " (%s %s): events %" PRIx64 ", and by Capstone %" PRIx64 "\n",
                        word, theirs->mnemonic, theirs->op_str, ours.events, classification.events);
            wrong++;
        }
    }
    capstone_close(&capstone);
    assert_int_equal(wrong, 0);
    assert_true(compared > TRIES / 2);
}

static void a_result_for_register_0_is_a_no_operation(void **state)
{
    (void)state;
    assert_true(mips_decode(0x01090021).events & EVENT(NO_OPERATIONS));  /* addu $0, $8, $9 */
    assert_false(mips_decode(0x01091021).events & EVENT(NO_OPERATIONS)); /* addu $2, $8, $9 */
    assert_false(mips_decode(0x01090018).events & EVENT(NO_OPERATIONS)); /* mult $8, $9 */
}

static void a_load_is_no_operation_of_the_fpu(void **state)
{
    (void)state;
    assert_false(mips_decode(0xc4800000).events & EVENT(FLOAT_OPERATIONS)); /* lwc1 */
    assert_true(mips_decode(0x46000000).events & EVENT(FLOAT_OPERATIONS));  /* add.s */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_counts_as_capstone_says),
        cmocka_unit_test(a_result_for_register_0_is_a_no_operation),
        cmocka_unit_test(a_load_is_no_operation_of_the_fpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
