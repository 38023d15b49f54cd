#include "tools/analysis/verify/requests.h"

#include <inttypes.h>

void requests_init(struct requests *requests, struct findings *findings, bool fresh)
{
    *requests = (struct requests){
        .findings = findings,
        .untimed = fresh || findings->options.skid_max == 0 ? 0 : 1,
        .may_be_waiting = !fresh,
    };
}

void requests_add(struct requests *requests, struct request request)
{
    if (requests->count == REQUESTS_MAX_IN_FLIGHT) {
        requests->surplus++;
        requests->last_surplus = request;
    } else {
        requests->in_flight[(requests->first + requests->count++) % REQUESTS_MAX_IN_FLIGHT] =
            request;
    }
}

void requests_poll(struct requests *requests)
{
    if (requests->waiting == 0) {
        requests->due = DUE_UNKNOWN;
    } else {
        requests->due = pmusim_interrupt_due(requests->findings->machine) ? DUE_YES : DUE_NO;
    }
}

static struct phrase phrase_skid(const struct verify_options *options)
{
    if (options->skid_min == options->skid_max) {
        return phrase("a skid of %s", phrase_number(options->skid_min).text);
    }
    return phrase("a skid of %s to %s", phrase_number(options->skid_min).text,
                  phrase_number(options->skid_max).text);
}

static struct phrase phrase_requester(const struct request *request)
{
    return (int32_t)request->counter == REQUESTS_NO_COUNTER
               ? phrase("the PMU")
               : phrase("counter %" PRIu32, request->counter);
}

/* Every request has the same range of skids, so if any order of arrival fits, oldest first does. */
static int32_t check_timing(struct requests *requests, uint64_t retired, struct subject subject)
{
    struct findings *findings = requests->findings;
    const struct request *oldest = &requests->in_flight[requests->first];
    uint64_t skid = retired - oldest->retired;
    if (requests->count != 0 && (skid >= findings->options.skid_min || requests->halted)) {
        requests->first = (requests->first + 1) % REQUESTS_MAX_IN_FLIGHT;
        requests->count--;
        findings_right(findings, subject);
        return (int32_t)oldest->counter;
    }
    if (requests->untimed != 0) {
        requests->untimed--;
        findings_unchecked(findings, subject.kind);
    } else if (requests->count != 0) {
        findings_wrong(findings, subject,
                       phrase("%s requested its interrupt early", phrase_requester(oldest).text),
                       phrase_skid(&findings->options),
                       phrase("a skid of %s", phrase_number(skid).text));
    } else {
        findings_wrong(findings, subject, phrase("an interrupt was requested without an overflow"),
                       phrase("no request"), phrase("a request"));
    }
    return REQUESTS_NO_COUNTER;
}

int32_t requests_check_arrival(struct requests *requests, enum pmusim_pmu_action action,
                               uint64_t retired, struct moment at)
{
    struct subject subject = {.kind = VERIFY_REQUESTS, .at = at};
    if (action == PMUSIM_PMU_INTERRUPT_MERGED && requests->surplus != 0) {
        requests->surplus--;
        findings_right(requests->findings, subject);
        return (int32_t)requests->last_surplus.counter;
    }
    if (action == PMUSIM_PMU_INTERRUPT_MERGED && requests->waiting == 0 &&
        !requests->may_be_waiting) {
        findings_wrong(requests->findings, subject,
                       phrase("an interrupt request was merged, though none was waiting"),
                       phrase("a request that is raised or dropped"), phrase("a merged one"));
    }
    int32_t counter = check_timing(requests, retired, subject);
    if (action == PMUSIM_PMU_INTERRUPT_RAISED) {
        requests->waiting++;
        requests_poll(requests);
    }
    return counter;
}

bool requests_withdraw(struct requests *requests, uint32_t *counter)
{
    requests->waiting = 0;
    requests->due = DUE_UNKNOWN;
    if (requests->count == 0) {
        return false;
    }
    *counter =
        requests->in_flight[(requests->first + --requests->count) % REQUESTS_MAX_IN_FLIGHT].counter;
    return true;
}

static void fail_overdue(struct requests *requests, const struct request *request,
                         struct phrase expected)
{
    findings_wrong(
        requests->findings, (struct subject){.kind = VERIFY_REQUESTS, .at = request->at},
        phrase("the interrupt request of %s is missing or late", phrase_requester(request).text),
        expected, phrase("no request by then"));
}

static void check_arrivals(struct requests *requests, uint64_t retired)
{
    const struct verify_options *options = &requests->findings->options;
    const struct request *oldest = &requests->in_flight[requests->first];
    if (requests->surplus != 0) {
        fail_overdue(requests, &requests->last_surplus,
                     phrase("a merge at once, with %d in flight", REQUESTS_MAX_IN_FLIGHT));
    } else if (requests->count != 0 && requests->halted) {
        fail_overdue(requests, oldest, phrase("a request when the core halted"));
    } else if (requests->count != 0 && retired - oldest->retired >= options->skid_max) {
        fail_overdue(requests, oldest, phrase("a request after %s", phrase_skid(options).text));
    }
    requests->halted = false;
}

void requests_check_boundary(struct requests *requests, struct moment next)
{
    check_arrivals(requests, next.instruction - 1);
    if (requests->due == DUE_YES) {
        findings_wrong(requests->findings, (struct subject){.kind = VERIFY_INTERRUPTS, .at = next},
                       phrase("a PMU interrupt is missing or late"),
                       phrase("an interrupt before this instruction"), phrase("none"));
    }
}

static void check_delivery(struct requests *requests, struct moment next)
{
    struct findings *findings = requests->findings;
    struct subject subject = {.kind = VERIFY_INTERRUPTS, .at = next};
    if (requests->waiting == 0 && requests->may_be_waiting) {
        findings_unchecked(findings, subject.kind);
    } else if (requests->waiting == 0) {
        findings_wrong(findings, subject, phrase("a PMU interrupt was taken without a request"),
                       phrase("no interrupt"), phrase("one before this instruction"));
    } else if (requests->due == DUE_NO) {
        findings_wrong(findings, subject, phrase("a PMU interrupt was taken while it was masked"),
                       phrase("no interrupt"), phrase("one before this instruction"));
    } else {
        requests->waiting -= !requests->is_level;
        findings_right(findings, subject);
    }
    requests->may_be_waiting = false;
}

void requests_check_trap(struct requests *requests, const struct pmusim_trap *trap,
                         struct moment next)
{
    if (trap->kind == PMUSIM_TRAP_INTERRUPT && requests->halted) {
        check_arrivals(requests, next.instruction - 1);
    }
    if (trap->from_pmu) {
        check_delivery(requests, next);
    }
    requests->due = DUE_UNKNOWN;
}
