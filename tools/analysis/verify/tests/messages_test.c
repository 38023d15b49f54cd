/* The channel from the guest, its misuse, and what is printed. */
#include "tools/analysis/verify/tests/stream.h"

#include <stdlib.h>

static const struct request wrong_sample = {PMUSIM_MESSAGE_SAMPLE, {0, 0x666}, PMUSIM_EXPECT_RIGHT};

static void every_byte_order_and_word_size_works(void **state)
{
    struct pmusim *m = *state;
    for (uint32_t way = 0; way < 4; way++) {
        reset(m);
        m->big_endian = way % 2 != 0;
        m->pointer_size = way < 2 ? 4 : 8;
        uint64_t function = way < 2 ? 0x81234560 : 0xffff800081234560;
        uint64_t to_main = call(m, function);
        interrupt(m, TIMER_VECTOR);
        put_array(m, WORDS(function, to_main));
        SEND(m, SAMPLE, RIGHT, 0, function);
        SEND(m, BACKTRACE, RIGHT, ARRAY, 2, 8);
        assert_passes(m, VERIFY_BACKTRACES, TALLY(.right = 1));
    }
}

static void a_finding_has_the_origin_of_the_code_that_it_is_about(void **state)
{
    struct pmusim *m = *state;
    m->origin = (struct pmusim_origin){2, 0x5000};
    interrupt(m, TIMER_VECTOR);
    m->origin.address_space = 0x6000;
    SEND(m, SAMPLE, RIGHT, 0, 0x666);
    const struct verify_finding *failure = &verifier_results(m->verifier)->failure;
    assert_int_equal(failure->kind, VERIFY_SAMPLES);
    assert_int_equal(failure->origin.cpu, 2);
    assert_int_equal(failure->origin.address_space, 0x5000);
}

static void a_spilled_or_copied_bell_is_no_message(void **state)
{
    struct pmusim *m = *state;
    interrupt(m, TIMER_VECTOR);
    store(m, MESSAGE, PMUSIM_BELL);

    put_message(m, MESSAGE, wrong_sample);
    store(m, MESSAGE + offsetof(struct pmusim_message, key), 0);
    store(m, MESSAGE, PMUSIM_BELL);

    put_message(m, MESSAGE + 4, wrong_sample);
    store(m, MESSAGE + 4, PMUSIM_BELL);

    put_message(m, MESSAGE, wrong_sample);
    for (uint32_t i = 0; i < sizeof(struct pmusim_message); i++) {
        m->ram[ARRAY + i] = m->ram[MESSAGE + i];
    }
    store(m, ARRAY, PMUSIM_BELL);
    assert_false(m->stop_requested);

    store(m, MESSAGE, PMUSIM_BELL);
    assert_true(m->stop_requested);
}

static void misuse_fails_even_if_marked_as_wrong(void **state)
{
    struct pmusim *m = *state;
    static const struct {
        enum pmusim_message_type type;
        uint64_t arguments[PMUSIM_MESSAGE_ARGUMENTS];
        const char *what, *expected, *found;
    } cases[] = {
        {PMUSIM_MESSAGE_MARK, {16}, "pmusim_mark is misused", "a mark below 16", "16"},
        {PMUSIM_MESSAGE_MARK_AT_READ,
         {0, 32},
         "pmusim_mark_at_read is misused",
         "a counter below 32",
         "32"},
        {PMUSIM_MESSAGE_COUNT,
         {0, 2},
         "pmusim_claim_count is misused",
         "a mark that has been set",
         "mark 2"},
        {PMUSIM_MESSAGE_COUNT,
         {1, 0},
         "pmusim_claim_count is misused",
         "the earlier mark first",
         "the later one"},
        {PMUSIM_MESSAGE_COUNT,
         {0, 1, 0x400},
         "pmusim_claim_count is misused",
         "one or more of the PMUSIM_OF_ bits",
         "0x400"},
        {PMUSIM_MESSAGE_COUNT,
         {0, 1, 1},
         "pmusim_claim_count is misused",
         "one or more of the PMUSIM_IN_ bits",
         "0x0"},
        {PMUSIM_MESSAGE_SAMPLING_END,
         {33},
         "pmusim_sampling_end is misused",
         "a source below 33",
         "33"},
        {PMUSIM_MESSAGE_SAMPLE,
         {0},
         "pmusim_claim_sample is misused",
         "a claim from inside a handler",
         "one from outside any"},
        {PMUSIM_MESSAGE_CALLERS,
         {0xffc, 2},
         "pmusim_claim_callers is misused",
         "an array in mapped RAM",
         "2 addresses at 0xffc"},
        {PMUSIM_MESSAGE_CALLERS,
         {0, UINT32_MAX},
         "pmusim_claim_callers is misused",
         "a number of addresses below 2,097,152",
         "4,294,967,295"},
        {PMUSIM_MESSAGE_ARC,
         {0},
         "pmusim_claim_arc is misused",
         "pmusim_arcs_begin first",
         "no call of it"},
        {0,
         {0},
         "pmusim_send is misused",
         "a message of this version's pmusim-claims.h",
         "one of type 0"},
        {99,
         {0},
         "pmusim_send is misused",
         "a message of this version's pmusim-claims.h",
         "one of type 99"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        reset(m);
        SEND(m, MARK, RIGHT, 0);
        SEND(m, MARK, RIGHT, 1);
        const uint64_t *arguments = cases[i].arguments;
        send_message(m, (struct request){cases[i].type,
                                         {arguments[0], arguments[1], arguments[2]},
                                         PMUSIM_EXPECT_WRONG});
        assert_fails(m, cases[i].what, 3, cases[i].expected, cases[i].found);
    }
}

static void assert_prints(struct pmusim *m, const char *expected)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    verifier_finish(m->verifier);
    verifier_print(m->verifier, out);
    assert_int_equal(fclose(out), 0);
    assert_string_equal(text, expected);
    free(text);
}

static void a_pass_says_when_it_checked_nothing(void **state)
{
    struct pmusim *m = *state;
    run(m, 1234);
    assert_prints(m, "verify: passed, over 1,234 instructions\n"
                     "        the machine: no counter reads, no overflows, no interrupt requests, "
                     "no interrupts, 4 totals\n"
                     "        the guest: nothing checked, since it made no claims\n");
}

static void a_pass_tells_wrong_and_unchecked_from_right(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(MASKED_CYCLES)));
    read_counter(m, 0, 0);
    interrupt(m, TIMER_VECTOR);
    SEND(m, SAMPLE, EITHER, 0, ENTRY);
    SEND(m, SAMPLE, EITHER, 0, 0x666);
    assert_prints(m, "verify: tolerated: a sample has the wrong PC\n"
                     "        at 0x1000, instruction 1\n"
                     "        expected 0x1000\n"
                     "        found    0x666\n"
                     "verify: passed, over 2 instructions\n"
                     "        the machine: no counter reads (and 1 unchecked), no overflows, "
                     "no interrupt requests, no interrupts, 6 totals\n"
                     "        the guest: 2 sampled PCs (1 wrong)\n");
}

static void a_failure_names_the_first_wrong_thing_alone(void **state)
{
    struct pmusim *m = *state;
    run(m, 2000);
    interrupt(m, TIMER_VECTOR);
    send_message(m, wrong_sample);
    record(m, PMUSIM_PMU_INTERRUPT_RAISED, 0);
    assert_prints(m, "verify: FAILED: a sample has the wrong PC\n"
                     "        at 0x2f40, instruction 2,001\n"
                     "        expected 0x2f40\n"
                     "        found    0x666\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STREAM_TEST(every_byte_order_and_word_size_works),
        STREAM_TEST(a_finding_has_the_origin_of_the_code_that_it_is_about),
        STREAM_TEST(a_spilled_or_copied_bell_is_no_message),
        STREAM_TEST(misuse_fails_even_if_marked_as_wrong),
        STREAM_TEST(a_pass_says_when_it_checked_nothing),
        STREAM_TEST(a_pass_tells_wrong_and_unchecked_from_right),
        STREAM_TEST(a_failure_names_the_first_wrong_thing_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
