/* Faults of a machine, each planted once by an observer between a real one and the verifier. */
#include "tools/analysis/verify/tests/session.h"

enum fault {
    NO_FAULT,
    READ_OFF_BY_ONE,
    WRONG_PRIVILEGE,
    LOAD_NOT_COUNTED,
    CALL_NOT_COUNTED,
    EARLY_OVERFLOW,
    LATE_OVERFLOW,
    MISSING_OVERFLOW,
    SECOND_OVERFLOW,
    MISSING_REQUEST,
    MERGED_WITH_NOTHING,
    LATE_INTERRUPT,
    SPURIOUS_INTERRUPT,
    WRONG_SAVED_PC,
    EDGE_IGNORED,
    WRONG_SAMPLED_INSTRUCTION,
    BRANCH_WRONGLY_FILTERED,
};

struct tamperer {
    enum fault fault;
    bool planted;
    uint64_t retired;
    uint64_t planted_after; /* instructions */
    struct pmusim_counter_settings settings[PMUSIM_MAX_COUNTERS];
    struct pmusim_observer verifier;
};

/* Whether to plant `fault` here. */
static bool plant(struct tamperer *tamperer, enum fault fault, bool possible)
{
    if (tamperer->fault != fault || tamperer->planted || !possible) {
        return false;
    }
    tamperer->planted = true;
    tamperer->planted_after = tamperer->retired;
    return true;
}

static bool counts(const struct pmusim_counter_settings *settings, enum pmusim_event event)
{
    return (settings->events & PMUSIM_EVENT_BIT(event)) != 0;
}

static void on_instruction(void *context, const struct pmusim_instruction *original)
{
    struct tamperer *tamperer = context;
    struct pmusim_instruction instruction = *original;
    bool user = instruction.level == PMUSIM_USER;
    bool counting_accesses = counts(&tamperer->settings[1], PMUSIM_LOADS);
    if (plant(tamperer, WRONG_PRIVILEGE, user && instruction.flow == PMUSIM_FLOW_CALL)) {
        instruction.level = PMUSIM_KERNEL;
    }
    if (plant(tamperer, LOAD_NOT_COUNTED, user && counting_accesses && instruction.loads != 0)) {
        instruction.loads++;
    }
    if (plant(tamperer, CALL_NOT_COUNTED, instruction.flow == PMUSIM_FLOW_NONE)) {
        instruction.events |= PMUSIM_EVENT_BIT(PMUSIM_CALLS);
    }
    tamperer->retired += instruction.retired;
    tamperer->verifier.instruction(tamperer->verifier.context, &instruction);
}

static void on_trap(void *context, const struct pmusim_trap *original)
{
    struct tamperer *tamperer = context;
    struct pmusim_trap trap = *original;
    if (plant(tamperer, LATE_INTERRUPT, trap.from_pmu)) {
        on_instruction(tamperer, &(struct pmusim_instruction){
                                     .pc = trap.pc, .next_pc = trap.pc, .retired = true});
    }
    if (plant(tamperer, SPURIOUS_INTERRUPT, trap.kind == PMUSIM_TRAP_INTERRUPT && !trap.from_pmu)) {
        trap.from_pmu = true;
    }
    if (plant(tamperer, WRONG_SAVED_PC, trap.from_pmu)) {
        trap.pc--;
    }
    tamperer->verifier.trap(tamperer->verifier.context, &trap);
}

static void on_pmu(void *context, const struct pmusim_pmu_record *original)
{
    struct tamperer *tamperer = context;
    struct pmusim_pmu_record record = *original;
    bool arming = record.action == PMUSIM_PMU_COUNTER_WRITE && record.value != 0;
    bool overflow = record.action == PMUSIM_PMU_OVERFLOW;
    bool raised = record.action == PMUSIM_PMU_INTERRUPT_RAISED;
    if (record.action == PMUSIM_PMU_COUNTER_SET_UP) {
        struct pmusim_counter_settings *settings = &tamperer->settings[record.counter];
        *settings = *record.settings;
        settings->edge |= plant(tamperer, EDGE_IGNORED, counts(settings, PMUSIM_INSTRUCTIONS));
        record.settings = settings;
    }
    struct pmusim_capture capture;
    if (plant(tamperer, WRONG_SAMPLED_INSTRUCTION, record.action == PMUSIM_PMU_SAMPLE_CAPTURED)) {
        capture = *record.capture;
        capture.from++;
        capture.from_address = 0;
        record.capture = &capture;
    }
    if (plant(tamperer, BRANCH_WRONGLY_FILTERED,
              record.action == PMUSIM_PMU_RECORDER_SET_UP && record.capture->levels != 0 &&
                  record.capture->skipped_kinds != 0)) {
        capture = *record.capture;
        capture.skipped_kinds = 0;
        record.capture = &capture;
    }
    record.value += plant(tamperer, READ_OFF_BY_ONE, record.action == PMUSIM_PMU_COUNTER_READ);
    record.value -= plant(tamperer, EARLY_OVERFLOW, arming);
    record.value += plant(tamperer, LATE_OVERFLOW, arming);
    if (plant(tamperer, MISSING_OVERFLOW, overflow)) {
        return;
    }
    if (plant(tamperer, MISSING_REQUEST, raised)) {
        return;
    }
    if (plant(tamperer, SECOND_OVERFLOW, overflow)) {
        tamperer->verifier.pmu(tamperer->verifier.context, &record);
    }
    if (plant(tamperer, MERGED_WITH_NOTHING, raised)) {
        record.action = PMUSIM_PMU_INTERRUPT_MERGED;
    }
    tamperer->verifier.pmu(tamperer->verifier.context, &record);
}

static void on_halt(void *context)
{
    struct tamperer *tamperer = context;
    tamperer->verifier.halt(tamperer->verifier.context);
}

enum { SKID = 2 };

static struct tamperer tamper(struct session *session, enum fault fault)
{
    struct tamperer tamperer = {.fault = fault, .verifier = verifier_observer(session->verifier)};
    session_run(session, &(struct pmusim_observer){.context = &tamperer,
                                                   .instruction = on_instruction,
                                                   .trap = on_trap,
                                                   .pmu = on_pmu,
                                                   .halt = on_halt});
    return tamperer;
}

static struct tamperer run_tampered(struct session *session, enum fault fault, uint32_t real_skid)
{
    session_open(
        session,
        (struct pmusim_options){.guest = "profiled", .skid_min = real_skid, .skid_max = real_skid},
        (struct verify_options){.skid_min = SKID, .skid_max = SKID});
    return tamper(session, fault);
}

static void the_stream_passes_untouched(void **state)
{
    (void)state;
    struct session session;
    run_tampered(&session, NO_FAULT, SKID);
    session_assert_passed(&session);
    session_close(&session);
}

static void each_fault_in_the_machine_is_caught(void **state)
{
    (void)state;
    enum { LATER = 1 << 30 };
    static const struct {
        enum fault fault;
        enum verify_kind kind;
        const char *words;
        int32_t named; /* which instruction, from the last one before the fault */
    } faults[] = {
        {READ_OFF_BY_ONE, VERIFY_COUNTER_READS, "wrong value", 1},
        {WRONG_PRIVILEGE, VERIFY_OVERFLOWS, "too early", LATER},
        {LOAD_NOT_COUNTED, VERIFY_OVERFLOWS, "missing or late", LATER},
        {CALL_NOT_COUNTED, VERIFY_TOTALS, "calls at kernel level", LATER},
        {EARLY_OVERFLOW, VERIFY_OVERFLOWS, "too early", LATER},
        {LATE_OVERFLOW, VERIFY_OVERFLOWS, "missing or late", LATER},
        {MISSING_OVERFLOW, VERIFY_OVERFLOWS, "missing or late", 0},
        {SECOND_OVERFLOW, VERIFY_OVERFLOWS, "too early", 0},
        {MISSING_REQUEST, VERIFY_INTERRUPTS, "without a request", 1},
        {MERGED_WITH_NOTHING, VERIFY_REQUESTS, "none was waiting", 0},
        {LATE_INTERRUPT, VERIFY_INTERRUPTS, "missing or late", 1},
        {SPURIOUS_INTERRUPT, VERIFY_INTERRUPTS, "without a request", 1},
        {WRONG_SAVED_PC, VERIFY_INTERRUPTS, "wrong PC", 1},
        {EDGE_IGNORED, VERIFY_OVERFLOWS, "too early", LATER},
    };
    for (size_t i = 0; i < LENGTH(faults); i++) {
        struct session session;
        struct tamperer tamperer = run_tampered(&session, faults[i].fault, SKID);
        assert_true(tamperer.planted);
        session_assert_failed(&session, faults[i].kind, faults[i].words);
        int64_t named = (int64_t)(session.results->failure.instruction - tamperer.planted_after);
        if (faults[i].named == LATER) {
            assert_true(named > 0);
        } else {
            assert_int_equal(named, faults[i].named);
        }
        session_close(&session);
    }
}

static void a_skid_that_is_off_by_one_is_caught(void **state)
{
    (void)state;
    struct session session;
    run_tampered(&session, NO_FAULT, SKID - 1);
    session_assert_failed(&session, VERIFY_REQUESTS, "early");
    session_close(&session);

    run_tampered(&session, NO_FAULT, SKID + 1);
    session_assert_failed(&session, VERIFY_REQUESTS, "missing or late");
    session_close(&session);
}

static void a_wrong_record_of_ice_lake_is_caught(void **state)
{
    (void)state;
    const struct pmusim_options options = {.guest = "../../semantics/x86/x86_64/icelake",
                                           .machine = "icelake"};
    struct session session;
    session_open(&session, options, (struct verify_options){0});
    tamper(&session, WRONG_SAMPLED_INSTRUCTION);
    session_assert_failed(&session, VERIFY_CAPTURED_SAMPLES, "names the wrong instruction");
    session_close(&session);

    session_open(&session, options, (struct verify_options){0});
    tamper(&session, BRANCH_WRONGLY_FILTERED);
    session_assert_failed(&session, VERIFY_CAPTURED_BRANCHES, "is missing");
    session_close(&session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stream_passes_untouched),
        cmocka_unit_test(each_fault_in_the_machine_is_caught),
        cmocka_unit_test(a_skid_that_is_off_by_one_is_caught),
        cmocka_unit_test(a_wrong_record_of_ice_lake_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
