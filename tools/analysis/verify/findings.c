#include "tools/analysis/verify/findings.h"

#include "common/number.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

static const struct {
    const char *one;
    const char *many;
} kind_names[VERIFY_KIND_COUNT] = {
    [VERIFY_COUNTER_READS] = {"counter read", "counter reads"},
    [VERIFY_OVERFLOWS] = {"overflow", "overflows"},
    [VERIFY_REQUESTS] = {"interrupt request", "interrupt requests"},
    [VERIFY_INTERRUPTS] = {"interrupt", "interrupts"},
    [VERIFY_CAPTURED_BRANCHES] = {"captured branch", "captured branches"},
    [VERIFY_CAPTURED_SAMPLES] = {"precise sample", "precise samples"},
    [VERIFY_TOTALS] = {"total", "totals"},
    [VERIFY_COUNTS] = {"count", "counts"},
    [VERIFY_SAMPLES] = {"sampled PC", "sampled PCs"},
    [VERIFY_SAMPLING] = {"sampling period", "sampling periods"},
    [VERIFY_BACKTRACES] = {"backtrace", "backtraces"},
    [VERIFY_ARCS] = {"call arc", "call arcs"},
    [VERIFY_BRANCH_RECORDS] = {"branch record", "branch records"},
};

struct phrase phrase(const char *format, ...)
{
    struct phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

struct phrase phrase_number(uint64_t number)
{
    return phrase("%s", grouped(number).text);
}

struct phrase phrase_address(const struct findings *findings, uint64_t address)
{
    struct phrase result;
    pmusim_describe_address(findings->machine, address, result.text, sizeof result.text);
    return result;
}

static struct verify_finding make_finding(const struct findings *findings, struct subject subject,
                                          const struct phrase *what, const struct phrase *expected,
                                          const struct phrase *found)
{
    struct verify_finding finding = {
        .kind = subject.kind,
        .instruction = subject.at.instruction,
        .pc = subject.at.pc,
        .origin = subject.at.origin,
    };
    pmusim_describe_address(findings->machine, finding.pc, finding.where, sizeof finding.where);
    if (findings->results.cpu_count > 1) {
        size_t length = strlen(finding.where);
        snprintf(finding.where + length, sizeof finding.where - length, " on CPU %" PRIu32,
                 finding.origin.cpu);
    }
    snprintf(finding.what, sizeof finding.what, "%.*s", (int)sizeof finding.what - 1, what->text);
    snprintf(finding.expected, sizeof finding.expected, "%s", expected->text);
    snprintf(finding.found, sizeof finding.found, "%s", found->text);
    return finding;
}

void findings_wrong(struct findings *findings, struct subject subject, struct phrase what,
                    struct phrase expected, struct phrase found)
{
    struct verify_results *results = &findings->results;
    if (results->failed) {
        return;
    }
    struct verify_finding finding = make_finding(findings, subject, &what, &expected, &found);
    if (subject.expect == PMUSIM_EXPECT_RIGHT) {
        results->failed = true;
        results->failure = finding;
        pmusim_request_stop(findings->machine);
        return;
    }
    results->tallies[subject.kind].wrong++;
    if (results->tolerated_count < VERIFY_KEPT_FINDINGS) {
        results->tolerated[results->tolerated_count++] = finding;
    }
    if (findings->options.tolerated != NULL) {
        findings->options.tolerated(findings->options.context, &finding);
    }
}

void findings_right(struct findings *findings, struct subject subject)
{
    if (subject.expect == PMUSIM_EXPECT_WRONG) {
        subject.expect = PMUSIM_EXPECT_RIGHT;
        findings_wrong(findings, subject,
                       phrase("the %s is right, but marked as wrong", kind_names[subject.kind].one),
                       phrase("a wrong claim"), phrase("a right one"));
    } else if (!findings->results.failed) {
        findings->results.tallies[subject.kind].right++;
    }
}

void findings_unchecked(struct findings *findings, enum verify_kind kind)
{
    findings->results.tallies[kind].unchecked++;
}

static void print_finding(const char *verdict, const struct verify_finding *finding, FILE *out)
{
    fprintf(out, "verify: %s: %s\n", verdict, finding->what);
    fprintf(out, "        at %s, instruction %s\n", finding->where,
            phrase_number(finding->instruction).text);
    fprintf(out, "        expected %s\n", finding->expected);
    fprintf(out, "        found    %s\n", finding->found);
}

static void print_tallies(const char *heading, const struct verify_results *results, uint32_t first,
                          uint32_t end, FILE *out)
{
    uint32_t printed = 0;
    fprintf(out, "        %s:", heading);
    for (uint32_t kind = first; kind < end; kind++) {
        const struct verify_tally *tally = &results->tallies[kind];
        uint64_t checked = tally->right + tally->wrong;
        bool is_optional = kind >= VERIFY_FIRST_CLAIM_KIND || kind == VERIFY_CAPTURED_BRANCHES ||
                           kind == VERIFY_CAPTURED_SAMPLES;
        if (checked + tally->unchecked == 0 && is_optional) {
            continue;
        }
        fprintf(out, "%s %s %s", printed++ != 0 ? "," : "",
                checked != 0 ? phrase_number(checked).text : "no",
                checked == 1 ? kind_names[kind].one : kind_names[kind].many);
        if (tally->wrong != 0) {
            fprintf(out, " (%s wrong)", phrase_number(tally->wrong).text);
        }
        if (tally->unchecked != 0) {
            fprintf(out, " (and %s unchecked)", phrase_number(tally->unchecked).text);
        }
    }
    fputs(printed != 0 ? "\n" : " nothing checked, since it made no claims\n", out);
}

void findings_print(const struct verify_results *results, FILE *out)
{
    if (results->failed) {
        print_finding("FAILED", &results->failure, out);
        return;
    }
    uint64_t wrong = 0;
    for (uint32_t kind = 0; kind < VERIFY_KIND_COUNT; kind++) {
        wrong += results->tallies[kind].wrong;
    }
    for (uint32_t i = 0; i < results->tolerated_count; i++) {
        print_finding("tolerated", &results->tolerated[i], out);
    }
    if (wrong > results->tolerated_count) {
        fprintf(out, "verify: tolerated %s more\n",
                phrase_number(wrong - results->tolerated_count).text);
    }
    fprintf(out, "verify: passed, over %s instruction%s\n",
            phrase_number(results->instructions).text, results->instructions == 1 ? "" : "s");
    print_tallies("the machine", results, 0, VERIFY_FIRST_CLAIM_KIND, out);
    print_tallies("the guest", results, VERIFY_FIRST_CLAIM_KIND, VERIFY_KIND_COUNT, out);
}
