/* Acts on the guest's messages: refuses malformed ones, keeps marks, checks counts, and hands the
 * other claims to their modules. */
#include "tools/analysis/verify/backtraces.h"
#include "tools/analysis/verify/state.h"

#include <assert.h>
#include <inttypes.h>

#define SAME_BIT(guest, host) static_assert((guest) == 1 << (host), "guests depend on this bit")
SAME_BIT(PMUSIM_OF_INSTRUCTIONS, PMUSIM_INSTRUCTIONS);
SAME_BIT(PMUSIM_OF_CYCLES, PMUSIM_CYCLES);
SAME_BIT(PMUSIM_OF_BRANCHES, PMUSIM_BRANCHES);
SAME_BIT(PMUSIM_OF_TAKEN_BRANCHES, PMUSIM_TAKEN_BRANCHES);
SAME_BIT(PMUSIM_OF_CALLS, PMUSIM_CALLS);
SAME_BIT(PMUSIM_OF_RETURNS, PMUSIM_RETURNS);
SAME_BIT(PMUSIM_OF_LOADS, PMUSIM_LOADS);
SAME_BIT(PMUSIM_OF_STORES, PMUSIM_STORES);
SAME_BIT(PMUSIM_OF_EXCEPTIONS, PMUSIM_EXCEPTIONS);
SAME_BIT(PMUSIM_OF_INTERRUPTS, PMUSIM_INTERRUPTS);
SAME_BIT(PMUSIM_IN_USER, PMUSIM_USER);
SAME_BIT(PMUSIM_IN_KERNEL, PMUSIM_KERNEL);
SAME_BIT(PMUSIM_IN_SUPERVISOR, PMUSIM_SUPERVISOR);
SAME_BIT(PMUSIM_IN_EXCEPTION, PMUSIM_EXCEPTION_LEVEL);

enum { MAX_WORDS = 1 << 21 };

/* A message being acted on. */
struct claim {
    struct cpu_checks *cpu;
    struct findings *findings;
    const char *function; /* of pmusim-claims.h, that sent it */
    struct subject subject;
    uint32_t pointer_size;
    const uint64_t *arguments;
};

/* Misuse fails the run even if the claim is marked as wrong. Returns false. */
static bool refuse(const struct claim *claim, struct phrase expected, struct phrase found)
{
    findings_wrong(claim->findings,
                   (struct subject){.kind = claim->subject.kind, .at = claim->subject.at},
                   phrase("%s is misused", claim->function), expected, found);
    return false;
}

static bool is_below(const struct claim *claim, const char *noun, uint64_t value, uint64_t limit)
{
    return value < limit || refuse(claim, phrase("%s below %s", noun, phrase_number(limit).text),
                                   phrase_number(value));
}

static bool is_set_of(const struct claim *claim, const char *prefix, uint64_t set, uint32_t members)
{
    return (set != 0 && set >> members == 0) ||
           refuse(claim, phrase("one or more of the %s bits", prefix), phrase("0x%" PRIx64, set));
}

static bool is_set_mark(const struct claim *claim, uint64_t mark)
{
    return is_below(claim, "a mark", mark, PMUSIM_MARKS) &&
           (claim->cpu->marks[mark].set ||
            refuse(claim, phrase("a mark that has been set"), phrase("mark %" PRIu64, mark)));
}

static uint64_t get_code_address(const struct claim *claim, uint32_t argument)
{
    return pmusim_code_address(claim->findings->machine, claim->arguments[argument]);
}

static bool get_words(const struct claim *claim, uint64_t address, uint64_t count,
                      struct guest_words *words)
{
    *words = (struct guest_words){claim->findings->machine, address, claim->pointer_size,
                                  (uint32_t)count};
    return is_below(claim, "a number of addresses", count, MAX_WORDS) &&
           (guest_words_are_readable(words) ||
            refuse(claim, phrase("an array in mapped RAM"),
                   phrase("%" PRIu64 " addresses at 0x%" PRIx64, count, address)));
}

/* Marks and counts. */

static void set_mark(const struct cpu_checks *cpu, struct mark *mark)
{
    struct pmusim_stats stats;
    pmusim_cpu_stats(cpu->findings->machine, cpu->number, &stats);
    *mark = (struct mark){
        .set = true,
        .halted_cycles = stats.halted_cycles,
        .instruction = cpu->retired,
        .branches = cpu->branches.count,
        .totals = cpu->totals,
    };
    for (uint32_t i = 0; i < PMUSIM_MAX_COUNTERS; i++) {
        const struct reference_counter *counter = &cpu->counters.each[i];
        mark->counted[i] = counter->counted;
        mark->observability_changes[i] = counter->observability_changes;
        mark->unobservable_counters |= (uint32_t)counter_is_unobservable(counter) << i;
    }
}

void claims_counter_read(struct cpu_checks *cpu, uint32_t counter)
{
    for (uint32_t i = 0; i < PMUSIM_MARKS; i++) {
        if ((cpu->marks[i].awaited_counters >> counter & 1) != 0) {
            set_mark(cpu, &cpu->marks[i]);
        }
    }
}

static void on_mark(const struct claim *claim)
{
    if (is_below(claim, "a mark", claim->arguments[0], PMUSIM_MARKS)) {
        set_mark(claim->cpu, &claim->cpu->marks[claim->arguments[0]]);
    }
}

static void on_mark_at_read(const struct claim *claim)
{
    uint64_t mark = claim->arguments[0];
    uint64_t counter = claim->arguments[1];
    if (is_below(claim, "a mark", mark, PMUSIM_MARKS) &&
        is_below(claim, "a counter", counter, PMUSIM_MAX_COUNTERS)) {
        claim->cpu->marks[mark] = (struct mark){.awaited_counters = UINT32_C(1) << counter};
    }
}

static bool get_marks(const struct claim *claim, const struct mark **from, const struct mark **to)
{
    if (!is_set_mark(claim, claim->arguments[0]) || !is_set_mark(claim, claim->arguments[1])) {
        return false;
    }
    *from = &claim->cpu->marks[claim->arguments[0]];
    *to = &claim->cpu->marks[claim->arguments[1]];
    return (*from)->instruction <= (*to)->instruction ||
           refuse(claim, phrase("the earlier mark first"), phrase("the later one"));
}

static void judge_count(const struct claim *claim, struct phrase noun, uint64_t truth)
{
    uint64_t count = claim->arguments[3];
    uint64_t slack = claim->arguments[4];
    if ((count > truth ? count - truth : truth - count) <= slack) {
        findings_right(claim->findings, claim->subject);
        return;
    }
    findings_wrong(claim->findings, claim->subject,
                   phrase("the count of %s from mark %" PRIu64 " to mark %" PRIu64 " is wrong",
                          noun.text, claim->arguments[0], claim->arguments[1]),
                   slack == 0 ? phrase_number(truth)
                              : phrase("%s, give or take %s", phrase_number(truth).text,
                                       phrase_number(slack).text),
                   phrase_number(count));
}

static void on_count(const struct claim *claim)
{
    const struct mark *from = NULL;
    const struct mark *to = NULL;
    uint32_t events = (uint32_t)claim->arguments[2];
    uint32_t levels = (uint32_t)(claim->arguments[2] >> 32);
    if (!get_marks(claim, &from, &to) ||
        !is_set_of(claim, "PMUSIM_OF_", events, PMUSIM_FIRST_ON_DEMAND_EVENT) ||
        !is_set_of(claim, "PMUSIM_IN_", levels, PMUSIM_LEVEL_COUNT)) {
        return;
    }
    uint64_t truth = 0;
    struct phrase names = {""};
    for (; events != 0; events &= events - 1) {
        enum pmusim_event event = (enum pmusim_event)__builtin_ctz(events);
        names = phrase("%s%s%s", names.text, names.text[0] != '\0' ? " + " : "",
                       pmusim_event_name(event));
        for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
            if ((levels & PMUSIM_LEVEL_BIT(level)) != 0) {
                truth += to->totals.count[event][level] - from->totals.count[event][level];
            }
        }
    }
    judge_count(claim, names, truth);
}

static void on_counter(const struct claim *claim)
{
    const struct mark *from = NULL;
    const struct mark *to = NULL;
    uint64_t counter = claim->arguments[2];
    if (!get_marks(claim, &from, &to) ||
        !is_below(claim, "a counter", counter, PMUSIM_MAX_COUNTERS)) {
        return;
    }
    if ((from->unobservable_counters >> counter & 1) != 0 ||
        from->observability_changes[counter] != to->observability_changes[counter]) {
        findings_unchecked(claim->findings, claim->subject.kind);
    } else {
        judge_count(claim, phrase("counter %" PRIu64, counter),
                    to->counted[counter] - from->counted[counter]);
    }
}

static void on_time(const struct claim *claim)
{
    const struct mark *from = NULL;
    const struct mark *to = NULL;
    if (!get_marks(claim, &from, &to)) {
        return;
    }
    uint64_t truth = to->halted_cycles - from->halted_cycles;
    for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
        truth += to->totals.count[PMUSIM_CYCLES][level] - from->totals.count[PMUSIM_CYCLES][level];
    }
    judge_count(claim, phrase("elapsed cycles"), truth);
}

/* Samples and backtraces. */

/* Turns the guest's number for a source, which is the first argument, into that of sampling.h. */
static bool get_source(const struct claim *claim, uint32_t *source)
{
    uint64_t number = claim->arguments[0];
    *source = number == PMUSIM_TIMER_SOURCE
                  ? SAMPLING_TIMER
                  : (uint32_t)number - (number > PMUSIM_TIMER_SOURCE ? 1 : 0);
    return is_below(claim, "a source", number, SAMPLING_SOURCES);
}

static void on_sampling_begin(const struct claim *claim)
{
    uint32_t source = 0;
    if (get_source(claim, &source)) {
        sampling_begin(&claim->cpu->sampling, source, (uint32_t)claim->arguments[1],
                       claim->subject);
    }
}

static void on_sampling_end(const struct claim *claim)
{
    uint32_t source = 0;
    if (get_source(claim, &source)) {
        sampling_end(&claim->cpu->sampling, source, claim->subject.at);
    }
}

/* The frame of the handler that makes the claim, or NULL once the claim has been dealt with. */
static struct shadow_frame *get_handler(const struct claim *claim)
{
    const struct shadow_stack *stack = claim->cpu->stack;
    struct shadow_frame *handler = shadow_stack_interruption(stack);
    if (handler == NULL) {
        refuse(claim, phrase("a claim from inside a handler"), phrase("one from outside any"));
    }
    return handler;
}

static void on_sample(const struct claim *claim)
{
    uint32_t source = 0;
    uint64_t pc = get_code_address(claim, 1);
    struct shadow_frame *handler = get_handler(claim);
    if (handler == NULL || !get_source(claim, &source)) {
        return;
    }
    struct subject subject = claim->subject;
    subject.at = interrupted_moment(handler);
    if (pc == handler->return_pc) {
        findings_right(claim->findings, subject);
    } else {
        findings_wrong(claim->findings, subject, phrase("a sample has the wrong PC"),
                       phrase_address(claim->findings, handler->return_pc),
                       phrase_address(claim->findings, pc));
    }
    sampling_take(&claim->cpu->sampling, source, handler);
}

static void on_thread_sample(const struct claim *claim)
{
    uint64_t pc = get_code_address(claim, 1);
    if (!is_below(claim, "a thread", claim->arguments[0], PMUSIM_MAX_THREADS)) {
        return;
    }
    const struct idle_thread *thread = &claim->cpu->threads[claim->arguments[0]];
    if (claim->arguments[0] == claim->cpu->thread) {
        refuse(claim, phrase("another thread"), phrase("the one that makes the claim"));
    } else if (!thread->has_run) {
        findings_unchecked(claim->findings, VERIFY_SAMPLES);
    } else if (pc == thread->next_pc) {
        findings_right(claim->findings, claim->subject);
    } else {
        findings_wrong(
            claim->findings, claim->subject, phrase("a thread's sample has the wrong PC"),
            phrase_address(claim->findings, thread->next_pc), phrase_address(claim->findings, pc));
    }
}

static void check_backtrace(const struct claim *claim, const struct shadow_frame *handler)
{
    struct subject subject = claim->subject;
    if (handler != NULL) {
        subject.at = interrupted_moment(handler);
    }
    struct backtrace backtrace = {.full = claim->arguments[1] >= claim->arguments[2]};
    if (get_words(claim, claim->arguments[0], claim->arguments[1], &backtrace.frames)) {
        backtrace_check(claim->findings, subject, &backtrace, claim->cpu->stack, handler);
    }
}

static void on_backtrace(const struct claim *claim)
{
    const struct shadow_frame *handler = get_handler(claim);
    if (handler != NULL) {
        check_backtrace(claim, handler);
    }
}

static void on_callers(const struct claim *claim)
{
    check_backtrace(claim, NULL);
}

/* Call arcs and branch records. */

static bool arcs_have_begun(const struct claim *claim)
{
    return claim->cpu->arcs->begun ||
           refuse(claim, phrase("pmusim_arcs_begin first"), phrase("no call of it"));
}

static void on_arcs_begin(const struct claim *claim)
{
    arcs_begin(claim->cpu->arcs, get_code_address(claim, 0));
}

static void on_arcs_end(const struct claim *claim)
{
    claim->cpu->arcs->counting = false;
}

static void on_arc(const struct claim *claim)
{
    if (arcs_have_begun(claim)) {
        arcs_check(claim->cpu->arcs, claim->findings, claim->subject,
                   (struct arc){get_code_address(claim, 0), get_code_address(claim, 1),
                                claim->arguments[2], true});
    }
}

static void on_no_more_arcs(const struct claim *claim)
{
    if (arcs_have_begun(claim)) {
        arcs_check_all_claimed(claim->cpu->arcs, claim->findings, claim->subject);
    }
}

static void on_branches(const struct claim *claim)
{
    const struct cpu_checks *cpu = claim->cpu;
    uint64_t mark = claim->arguments[0];
    uint64_t levels = claim->arguments[1];
    struct guest_words records;
    if (is_set_mark(claim, mark) && is_set_of(claim, "PMUSIM_IN_", levels, PMUSIM_LEVEL_COUNT) &&
        get_words(claim, claim->arguments[2], 2 * claim->arguments[3], &records) &&
        records.count != 0) {
        branches_check(&cpu->branches, claim->findings, claim->subject, cpu->marks[mark].branches,
                       (pmusim_level_set)levels, &records);
    }
}

static const struct {
    const char *function;
    enum verify_kind kind;
    void (*act)(const struct claim *claim);
} message_types[] = {
    [PMUSIM_MESSAGE_MARK] = {"pmusim_mark", VERIFY_COUNTS, on_mark},
    [PMUSIM_MESSAGE_MARK_AT_READ] = {"pmusim_mark_at_read", VERIFY_COUNTS, on_mark_at_read},
    [PMUSIM_MESSAGE_COUNT] = {"pmusim_claim_count", VERIFY_COUNTS, on_count},
    [PMUSIM_MESSAGE_COUNTER] = {"pmusim_claim_counter", VERIFY_COUNTS, on_counter},
    [PMUSIM_MESSAGE_SAMPLING_BEGIN] = {"pmusim_counter_sampling_begin", VERIFY_SAMPLING,
                                       on_sampling_begin},
    [PMUSIM_MESSAGE_SAMPLING_END] = {"pmusim_sampling_end", VERIFY_SAMPLING, on_sampling_end},
    [PMUSIM_MESSAGE_SAMPLE] = {"pmusim_claim_sample", VERIFY_SAMPLES, on_sample},
    [PMUSIM_MESSAGE_BACKTRACE] = {"pmusim_claim_backtrace", VERIFY_BACKTRACES, on_backtrace},
    [PMUSIM_MESSAGE_CALLERS] = {"pmusim_claim_callers", VERIFY_BACKTRACES, on_callers},
    [PMUSIM_MESSAGE_ARCS_BEGIN] = {"pmusim_arcs_begin", VERIFY_ARCS, on_arcs_begin},
    [PMUSIM_MESSAGE_ARCS_END] = {"pmusim_arcs_end", VERIFY_ARCS, on_arcs_end},
    [PMUSIM_MESSAGE_ARC] = {"pmusim_claim_arc", VERIFY_ARCS, on_arc},
    [PMUSIM_MESSAGE_NO_MORE_ARCS] = {"pmusim_claim_no_more_arcs", VERIFY_ARCS, on_no_more_arcs},
    [PMUSIM_MESSAGE_BRANCHES] = {"pmusim_claim_branches", VERIFY_BRANCH_RECORDS, on_branches},
    [PMUSIM_MESSAGE_TIME] = {"pmusim_claim_time", VERIFY_COUNTS, on_time},
    [PMUSIM_MESSAGE_THREAD_SAMPLE] = {"pmusim_claim_thread_sample", VERIFY_SAMPLES,
                                      on_thread_sample},
};

void claims_receive(struct cpu_checks *cpu, uint64_t address)
{
    struct message message;
    if (!message_read(cpu->findings->machine, address, &message)) {
        return;
    }
    struct claim claim = {
        .cpu = cpu,
        .findings = cpu->findings,
        .function = "pmusim_send",
        .subject = {.kind = VERIFY_COUNTS, .at = cpu->last},
        .pointer_size = message.pointer_size,
        .arguments = message.arguments,
    };
    if (message.type >= sizeof message_types / sizeof *message_types ||
        message_types[message.type].act == NULL) {
        refuse(&claim, phrase("a message of this version's pmusim-claims.h"),
               phrase("one of type %" PRIu32, message.type));
        return;
    }
    claim.function = message_types[message.type].function;
    claim.subject.kind = message_types[message.type].kind;
    claim.subject.expect = (enum pmusim_expect)message.expect;
    if (is_below(&claim, "an expectation", message.expect, PMUSIM_EXPECT_EITHER + 1) &&
        is_below(&claim, "a pointer size", message.pointer_size, sizeof(uint64_t) + 1)) {
        message_types[message.type].act(&claim);
    }
}
