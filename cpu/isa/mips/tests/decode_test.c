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

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_instruction_counts_as_capstone_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
