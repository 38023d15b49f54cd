#include "cpu/isa/avr32/encoding/isa.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define ADDRESS 0x10000002U

/* A number, or a distance from ".". */
static bool evaluate(void *context, const char *text, size_t length, int64_t *value,
                     struct pmusim_error *error)
{
    (void)context;
    bool is_relative = *text == '.';
    char *end;
    *value = strtoll(text + is_relative, &end, 0) + (is_relative ? ADDRESS : 0);
    return end == text + length || pmusim_fail(error, "%.*s is not defined", (int)length, text);
}

static const struct avr32_place place = {.address = ADDRESS, .evaluate = evaluate};

static uint32_t assemble_at(const struct avr32_place *where, const char *text)
{
    struct avr32_code code;
    struct pmusim_error error;
    if (!avr32_assemble(text, where, &code, &error)) {
        fail_msg("%s", error.message);
    }
    assert_int_equal(code.size, avr32_size(code.word));
    return code.word;
}

static void every_vector_assembles_to_its_bytes_and_disassembles_back(void **state)
{
    (void)state;
    FILE *file = fopen(VECTORS, "r");
    assert_non_null(file);
    bool seen[AVR32_FORM_COUNT] = {false};
    size_t count = 0;
    for (char line[256]; fgets(line, sizeof line, file) != NULL;) {
        if (line[0] == '#') {
            continue;
        }
        char *bytes = line + strcspn(line, "\t");
        *bytes++ = '\0';
        uint32_t word = (uint32_t)strtoul(bytes, NULL, 16)
                        << (strcspn(bytes, "\r\n") == 4 ? 16 : 0);
        char text[AVR32_TEXT_SIZE];
        avr32_disassemble(word, NULL, text);
        assert_string_equal(text, line);
        if (assemble_at(&place, line) != word) {
            fail_msg("%s gives %08x, not %08x", line, assemble_at(&place, line), word);
        }

        struct avr32_instruction instruction;
        assert_true(avr32_decode(word, &instruction));
        seen[instruction.form - avr32_forms] = true;
        count++;
    }
    assert_int_equal(fclose(file), 0);
    assert_int_equal(count, 1893);
    assert_null(memchr(seen, false, sizeof seen));
}

static void other_spellings_mean_the_same(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"cp r1, 5", "cp.w r1, 5"},
        {"ret r12", "retal r12"},
        {"retne -1", "retne lr"},
        {"ret 0", "retal sp"},
        {"brhs .+8", "brcc .+8"},
        {"bral .+8", "rjmp .+8"},
        {"rjmp .+4000", "bral .+4000"},
        {"\tMOV  R13 ,r14 ", "mov sp, lr"},
        {"mov r0, 0xffffffff", "mov r0, -1"},
        {"add r0, r1, r2", "add r0, r1, r2 << 0"},
        {"ld.w r0, r1[r2]", "ld.w r0, r1[r2 << 0]"},
        {"pushm r7, lr", "stm --sp, r7,lr"},
        {"popm r7, pc", "ldm sp++, r7,pc"},
        {"popm r7, pc, r12 = 1", "ldm sp++, r7,pc, r12=1"},
        {"lddpc r1, .+10", "lddpc r1, pc[12]"},
        {"lddpc r1, .-6", "ld.w r1, pc[-6]"},
        {"mcall .-6", "mcall pc[-4]"},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        assert_int_equal(assemble_at(&place, pairs[i][0]), assemble_at(&place, pairs[i][1]));
    }
}

static void the_short_subtraction_from_sp_counts_words(void **state)
{
    (void)state;
    assert_int_equal(assemble_at(&place, "sub sp, 4"), 0x201d0000);
    assert_int_equal(assemble_at(&place, "sub sp, 3"), 0xe02d0003);
}

static void a_long_form_is_given_on_request_if_there_is_one(void **state)
{
    (void)state;
    struct avr32_place grown = place;
    grown.least_size = 4;
    assert_int_equal(assemble_at(&grown, "breq .+8"), 0xe0800004);
    assert_int_equal(assemble_at(&grown, "nop"), 0xd7030000);
}

static void a_refusal_names_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"movx r0, 1", "`movx` is not an AVR32 instruction"},
        {"neg r0, r1", "`neg` has no form with the operands `r0, r1`"},
        {"pushm r3-r0", "`pushm` has no form with the operands `r3-r0`"},
        {"mov r0, nowhere", "nowhere is not defined"},
        {"mov r0, 0x100000", "an operand of `mov r0, 0x100000` is out of range or not aligned"},
        {"mov r0, 0x100000000",
         "an operand of `mov r0, 0x100000000` is out of range or not aligned"},
        {"divu r1, r2, r3", "an operand of `divu r1, r2, r3` is out of range or not aligned"},
        {"rjmp .+3", "an operand of `rjmp .+3` is out of range or not aligned"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct avr32_code code;
        struct pmusim_error error;
        assert_false(avr32_assemble(cases[i][0], &place, &code, &error));
        assert_string_equal(error.message, cases[i][1]);
        assert_int_equal(code.is_out_of_range, strstr(cases[i][1], "range") != NULL);
    }
}

static void a_target_is_shown_as_an_address(void **state)
{
    (void)state;
    char text[AVR32_TEXT_SIZE];
    avr32_disassemble(0xc8070000, &place.address, text);
    assert_string_equal(text, "brpl 0xfffff02");
    avr32_disassemble(0xe000ffff, NULL, text);
    assert_string_equal(text, "illegal");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_vector_assembles_to_its_bytes_and_disassembles_back),
        cmocka_unit_test(other_spellings_mean_the_same),
        cmocka_unit_test(the_short_subtraction_from_sp_counts_words),
        cmocka_unit_test(a_long_form_is_given_on_request_if_there_is_one),
        cmocka_unit_test(a_refusal_names_its_cause),
        cmocka_unit_test(a_target_is_shown_as_an_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
