/* The decoder against the reporter, which goes by Capstone, on random instructions. */
#include "cpu/isa/aarch64/cpu.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { TRIES = 400000 };

/* Of a later version of the architecture, or of SVE. Unicorn refuses them. */
static bool is_later(uint32_t word, const cs_insn *theirs)
{
    bool is_ordered_tagged_or_copies = (word & 0x3b000000) == 0x19000000;
    return bits(word, 28, 25) < 4 || is_ordered_tagged_or_copies ||
           strstr(theirs->mnemonic, "ldra") != NULL || strstr(theirs->mnemonic, "64b") != NULL ||
           strcmp(theirs->mnemonic, "stgp") == 0;
}

static bool agrees(const cs_insn *theirs, struct instruction ours)
{
    const char *name = theirs->mnemonic;
    struct classification classification = aarch64_classify_decoded(theirs);
    bool is_atomic = (ours.traits & TRAIT_MODIFIES) != 0;
    bool swaps = strncmp(name, "cas", 3) == 0 || strncmp(name, "swp", 3) == 0;
    bool loads = swaps || strncmp(name, "ld", 2) == 0;
    bool stores = swaps || strncmp(name, "st", 2) == 0;
    return (ours.events | EVENT(INSTRUCTIONS) | EVENT(CYCLES)) == classification.events &&
           ours.attributes == classification.attributes &&
           (is_atomic ? loads || stores : ours.loads == loads && ours.stores == stores);
}

static void instructions_count_as_capstone_says(void **state)
{
    (void)state;
    struct capstone capstone = {.arch = CS_ARCH_ARM64, .mode = CS_MODE_ARM};
    uint16_t seed[3] = {64, 0, 0};
    uint32_t compared = 0;
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < TRIES && wrong < 20; i++) {
        uint32_t word = (uint32_t)jrand48(seed);
        word |= i % 4 == 0 ? 0x001f0000 : 0; /* as many instructions need */
        word &= i % 8 == 0 ? ~0xfc1fU : UINT32_MAX;
        const cs_insn *theirs = capstone_read(&capstone, (const uint8_t *)&word, sizeof word, 0);
        struct instruction ours = aarch64_decode(word, AARCH64_MODE_PRIVILEGED, true);
        if (theirs == NULL || ours.operation == A64_UNDEFINED || is_later(word, theirs)) {
            continue;
        }
        compared++;
        if (!agrees(theirs, ours)) {
            print_error("%08x (%s %s)\n", word, theirs->mnemonic, theirs->op_str);
            wrong++;
        }
    }
    capstone_close(&capstone);
    assert_int_equal(wrong, 0);
    assert_true(compared > TRIES / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(instructions_count_as_capstone_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
