/* The decoders against the reporter, which goes by Capstone, on random instructions. */
#include "cpu/isa/arm/cpu.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { TRIES = 300000 };

/* Each nibble is often all zeros or all ones, since many instructions need that. */
static uint32_t random_word(uint16_t *seed)
{
    uint32_t word = (uint32_t)jrand48(seed);
    uint32_t choices = (uint32_t)nrand48(seed) >> 8;
    for (uint32_t nibble = 0; nibble < 5; nibble++, choices /= 4) {
        uint32_t mask = 0xfU << 4 * nibble;
        word = choices % 4 == 0 ? word & ~mask : choices % 4 == 1 ? word | mask : word;
    }
    return word;
}

static bool begins(const char *name, const char *prefixes)
{
    for (; *prefixes != '\0'; prefixes += 3) {
        if (strncmp(name, prefixes, prefixes[2] == ' ' ? 2 : 3) == 0) {
            return true;
        }
    }
    return false;
}

/* The architecture leaves most writes to the PC unpredictable. The reporter knows the others. */
static bool is_unpredictable(const cs_insn *theirs, const struct classification *classification,
                             bool is_thumb)
{
    bool names_pc = strstr(theirs->op_str, "pc") != NULL;
    bool is_wide_arithmetic =
        is_thumb && theirs->size == 4 && !begins(theirs->mnemonic, "ld poptb ");
    return names_pc && (classification->flow == PMUSIM_FLOW_NONE ||
                        strncmp(theirs->mnemonic, "movw", strlen("movw")) == 0 ||
                        (is_wide_arithmetic && theirs->id != ARM_INS_SUB) ||
                        (is_wide_arithmetic && strncmp(theirs->op_str, "pc, lr, #", 9) != 0) ||
                        (is_wide_arithmetic && theirs->bytes[0] != 0xde));
}

/* Capstone 5 reads some unpredictable encodings as instructions of ARMv8-M. */
static bool is_of_armv8_m(const char *name)
{
    return strncmp(name, "tt", strlen("tt")) == 0 || strstr(name, "xns") != NULL;
}

static bool agrees(const cs_insn *theirs, struct instruction ours, bool is_thumb)
{
    struct classification classification = arm_classify_decoded(theirs);
    if (ours.operation == ARM_UNDEFINED || is_unpredictable(theirs, &classification, is_thumb) ||
        is_of_armv8_m(theirs->mnemonic) ||
        begins(theirs->mnemonic, "ldcstcmcrmrc") != (ours.operation == ARM_CP15)) {
        return true;
    }
    bool loads = begins(theirs->mnemonic, "ld poptb vldvpofldrfeswp");
    bool stores = begins(theirs->mnemonic, "st pusvstvpufstsrsswp");
    uint32_t condition =
        ours.condition >> 4 == CONDITION_NONE ? CONDITION_ALWAYS : ours.condition >> 4U;
    if ((ours.events | EVENT(INSTRUCTIONS) | EVENT(CYCLES)) == classification.events &&
        ours.attributes == classification.attributes && ours.loads == loads &&
        ours.stores == stores &&
        (condition == classification.condition || classification.conditional ||
         (ours.events | ours.loads | ours.stores) == 0)) {
        return true;
    }
    print_error("%02x %02x %02x %02x (%s %s): events %" PRIx64
                ", %u loads and %u stores; by Capstone, events %" PRIx64 "\n",
                theirs->bytes[0], theirs->bytes[1], theirs->bytes[2], theirs->bytes[3],
                theirs->mnemonic, theirs->op_str, ours.events, ours.loads, ours.stores,
                classification.events);
    return false;
}

static void compare(cs_mode mode, uint32_t count, uint32_t (*word_for)(uint32_t, uint16_t *))
{
    struct capstone capstone = {.arch = CS_ARCH_ARM, .mode = mode};
    uint16_t seed[3] = {9, 0, 0};
    uint32_t compared = 0;
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < count && wrong < 20; i++) {
        uint32_t word = word_for(i, seed);
        bool is_thumb = mode == CS_MODE_THUMB;
        uint32_t in_memory = is_thumb && word >> 16 != 0 ? word >> 16 | word << 16 : word;
        const cs_insn *theirs =
            capstone_read(&capstone, (const uint8_t *)&in_memory, sizeof word, 0);
        if (theirs != NULL) {
            compared++;
            wrong += !agrees(theirs, arm_decode(is_thumb ? thumb_equivalent(word) : word, false),
                             is_thumb);
        }
    }
    capstone_close(&capstone);
    assert_int_equal(wrong, 0);
    assert_true(compared > count / 3);
}

static uint32_t any_word(uint32_t index, uint16_t *seed)
{
    (void)index;
    return random_word(seed);
}

/* Every narrow instruction, and then random wide ones. */
static uint32_t thumb_word(uint32_t index, uint16_t *seed)
{
    uint32_t word = random_word(seed) | 0xe0000000;
    return index < 0xe800 ? index : thumb_is_wide(word >> 16) ? word : word | 1U << 27;
}

static void arm_instructions_count_as_capstone_says(void **state)
{
    (void)state;
    compare(CS_MODE_ARM, TRIES, any_word);
}

static void thumb_instructions_count_as_capstone_says(void **state)
{
    (void)state;
    compare(CS_MODE_THUMB, TRIES, thumb_word);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arm_instructions_count_as_capstone_says),
        cmocka_unit_test(thumb_instructions_count_as_capstone_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
