#include "tools/analysis/verify/sampling.h"

#include <inttypes.h>

/* A handler's note has this bit, above those of the sources, once it has sampled for the timer. */
static const uint64_t timer_sampled = UINT64_C(1) << SAMPLING_SOURCES;

static uint64_t source_bit(uint32_t source)
{
    return UINT64_C(1) << source;
}

static bool is_active(const struct sampling *sampling, uint32_t source)
{
    return (sampling->active & source_bit(source)) != 0;
}

static struct phrase phrase_source(uint32_t source)
{
    return source == SAMPLING_TIMER ? phrase("the timer") : phrase("counter %" PRIu32, source);
}

static void report(struct sampling *sampling, uint32_t source, struct moment at, const char *what,
                   const char *expected, const char *found)
{
    if (!is_active(sampling, source)) {
        return;
    }
    sampling->sources[source].faults++;
    findings_wrong(sampling->findings,
                   (struct subject){VERIFY_SAMPLING, at, sampling->sources[source].expect},
                   phrase("a sample of %s %s", phrase_source(source).text, what),
                   phrase("%s", expected), phrase("%s", found));
}

/* Removes from `unsampled` the overflows whose skid is over, and returns their number. */
static uint64_t take_arrived(struct sample_source *source)
{
    uint64_t arrived =
        source->unsampled > source->in_flight ? source->unsampled - source->in_flight : 0;
    source->unsampled -= arrived;
    return arrived;
}

static void report_unserved(struct sampling *sampling, uint32_t counter, uint64_t overflows)
{
    for (uint64_t i = 0; i < overflows; i++) {
        report(sampling, counter, sampling->sources[counter].first_unsampled, "was lost",
               "a sample for this overflow", "no interrupt of its own, and no sample");
    }
}

void sampling_end(struct sampling *sampling, uint32_t source, struct moment at)
{
    struct sample_source *state = &sampling->sources[source];
    if (state->has_no_request) {
        report_unserved(sampling, source, take_arrived(state));
    }
    if (is_active(sampling, source) && state->expect == PMUSIM_EXPECT_WRONG && state->faults == 0) {
        findings_wrong(
            sampling->findings, (struct subject){.kind = VERIFY_SAMPLING, .at = at},
            phrase("sampling by %s is right, but marked as wrong", phrase_source(source).text),
            phrase("a lost or duplicate sample"), phrase("none"));
    }
    sampling->active &= ~source_bit(source);
}

void sampling_begin(struct sampling *sampling, uint32_t source, uint32_t vector,
                    struct subject subject)
{
    sampling_end(sampling, source, subject.at);
    sampling->active |= source_bit(source);
    sampling->sources[source].expect = subject.expect;
    sampling->sources[source].faults = 0;
    if (source == SAMPLING_TIMER) {
        sampling->timer_vector = vector;
    }
}

void sampling_overflow(struct sampling *sampling, uint32_t counter, struct moment at)
{
    struct sample_source *source = &sampling->sources[counter];
    if (source->unsampled++ == 0) {
        source->first_unsampled = at;
    }
    source->in_flight++;
    sampling->overflowed |= source_bit(counter);
}

void sampling_request_arrived(struct sampling *sampling, uint32_t counter, bool dropped)
{
    struct sample_source *source = &sampling->sources[counter];
    source->in_flight -= source->in_flight != 0;
    source->has_no_request = dropped;
}

void sampling_flag_cleared(struct sampling *sampling, uint32_t counter)
{
    sampling->sources[counter].has_no_request = true;
}

static bool has_timer_vector(const struct sampling *sampling, const struct shadow_frame *handler)
{
    return handler->kind == SHADOW_INTERRUPT && (sampling->timer_vector == PMUSIM_ANY_VECTOR ||
                                                 sampling->timer_vector == handler->vector);
}

void sampling_enter_handler(struct sampling *sampling, struct shadow_frame *handler)
{
    if (!handler->from_pmu) {
        if (has_timer_vector(sampling, handler)) {
            handler->note = sampling->active & source_bit(SAMPLING_TIMER);
        }
        return;
    }
    for (uint64_t rest = sampling->overflowed; rest != 0; rest &= rest - 1) {
        uint32_t counter = (uint32_t)__builtin_ctzll(rest);
        uint64_t arrived = take_arrived(&sampling->sources[counter]);
        if (arrived != 0) {
            handler->note |= source_bit(counter);
            report_unserved(sampling, counter, arrived - 1);
        }
    }
}

void sampling_leave_handler(void *sampling, const struct shadow_frame *handler)
{
    for (uint64_t expected = handler->note & ~timer_sampled; expected != 0;
         expected &= expected - 1) {
        report(sampling, (uint32_t)__builtin_ctzll(expected), interrupted_moment(handler),
               "was lost", "a sample from the handler of this interrupt", "none when it returned");
    }
}

/* Matches a sample with the overflow or tick that calls for it. Returns false if there is none. */
static bool match_sample(struct sampling *sampling, uint32_t source, struct shadow_frame *handler)
{
    bool expected = (handler->note & source_bit(source)) != 0;
    handler->note &= ~source_bit(source);

    if (source == SAMPLING_TIMER) {
        /* Where the timer shares the PMU's vector, one interrupt may stand for both. */
        bool shared = handler->from_pmu && has_timer_vector(sampling, handler) &&
                      (handler->note & timer_sampled) == 0;
        handler->note |= timer_sampled;
        return expected || shared;
    }
    /* A handler may find an overflow whose own interrupt has not come yet. */
    if (!expected && sampling->sources[source].unsampled != 0) {
        sampling->sources[source].unsampled--;
        return true;
    }
    return expected;
}

void sampling_take(struct sampling *sampling, uint32_t source, struct shadow_frame *handler)
{
    struct moment at = interrupted_moment(handler);
    if (!match_sample(sampling, source, handler)) {
        report(sampling, source, at, "is a duplicate", "one sample for each overflow or tick",
               "one more, in the handler of this interrupt");
    } else if (is_active(sampling, source)) {
        findings_right(sampling->findings, (struct subject){.kind = VERIFY_SAMPLING, .at = at});
    }
}
