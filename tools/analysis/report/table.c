/* The top functions, for a terminal. */
#include "common/number.h"
#include "tools/analysis/report/writers.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 20 };

#define LEAST_SHOWN_SHARE 0.001

static void write_functions(const struct profile *profile, FILE *out)
{
    uint64_t whole = profile->root->total[0];
    int width = (int)strlen(grouped(whole).text);
    width = width > (int)strlen(profile->columns[0]) ? width : (int)strlen(profile->columns[0]);
    fprintf(out, "%*s     self    total  function\n", width, profile->columns[0]);
    uint64_t rest = whole;
    size_t row = 0;
    for (; row < MOST_ROWS && rest != 0; row++) {
        const struct function *function = profile->functions[row];
        fprintf(out, "%*s  %6.2f%%  %6.2f%%  %s\n", width, grouped(function->self[0]).text,
                100 * share_of(function->self[0], whole), 100 * share_of(function->total[0], whole),
                function->name);
        rest -= function->self[0];
    }
    if (rest != 0) {
        fprintf(out, "%*s  %6.2f%%           all others\n", width, grouped(rest).text,
                100 * share_of(rest, whole));
    }
    fprintf(out, "%*s                    in all\n", width, grouped(whole).text);
}

static double weight_of(const struct profile *profile, uint32_t index,
                        const struct function *function)
{
    const struct sampling *sampling = &profile->samplings[index];
    return fmax(share_of(function->samples[index], sampling->samples),
                share_of(function->truth[index], sampling->truth));
}

/* The heaviest function after `previous`, which may be NULL. */
static const struct function *next_heaviest(const struct profile *profile, uint32_t index,
                                            const struct function *previous)
{
    const struct function *best = NULL;
    double bound = previous != NULL ? weight_of(profile, index, previous) : 2;
    for (size_t i = 0; i < profile->function_count; i++) {
        double weight = weight_of(profile, index, profile->functions[i]);
        bool is_after =
            weight < bound || (previous != NULL && weight == bound && i > previous->index);
        if (is_after && weight >= LEAST_SHOWN_SHARE &&
            (best == NULL || weight > weight_of(profile, index, best))) {
            best = profile->functions[i];
        }
    }
    return best;
}

static void write_sampling(const struct profile *profile, uint32_t index, FILE *out)
{
    const struct sampling *sampling = &profile->samplings[index];
    fprintf(out, "\nThe guest sampled %s: %s sample%s, %s lost.\n\n", sampling->name,
            grouped(sampling->samples).text, sampling->samples == 1 ? "" : "s",
            grouped(sampling->lost).text);
    fputs(" sampled     true    error  function\n", out);
    const struct function *function = NULL;
    for (size_t row = 0;
         row < MOST_ROWS && (function = next_heaviest(profile, index, function)) != NULL; row++) {
        fprintf(out, " %6.2f%%  %6.2f%%  %+7.2f  %s\n",
                100 * share_of(function->samples[index], sampling->samples),
                100 * share_of(function->truth[index], sampling->truth),
                100 * sampling_error_of(profile, index, function), function->name);
    }
    fprintf(out, "\nOverall error: %.2f%%. The profiler's handler took %.2f%% of the %s.\n",
            100 * sampling_error(profile, index),
            100 * share_of(profile->handler_count, profile->root->total[0]), profile->columns[0]);
}

void write_table(const struct profile *profile, FILE *out)
{
    write_functions(profile, out);
    for (uint32_t i = 0; i < profile->sampling_count; i++) {
        if (sampling_has_begun(&profile->samplings[i])) {
            write_sampling(profile, i, out);
        }
    }
}
