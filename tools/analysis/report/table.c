/* The top functions and threads, for a terminal. */
#include "common/number.h"
#include "tools/analysis/report/writers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 20, MOST_THREADS = 10 };

#define LEAST_SHOWN_SHARE 0.001

static void write_name(const struct profile *profile, const struct function *function, FILE *out)
{
    bool has_object = profile->object_count > 1 && function->object != NULL &&
                      strstr(function->name, "+0x") == NULL;
    fprintf(out, "%s%s%s\n", function->name, has_object ? " in " : "",
            has_object ? function->object->name : "");
}

static int count_width(const struct profile *profile)
{
    size_t width = strlen(grouped(profile->root->total[0]).text);
    return (int)(width > strlen(profile->columns[0]) ? width : strlen(profile->columns[0]));
}

static void write_rest(const struct profile *profile, uint64_t rest, FILE *out)
{
    if (rest != 0) {
        fprintf(out, "%*s  %6.2f%%           all others\n", count_width(profile),
                grouped(rest).text, 100 * share_of(rest, profile->root->total[0]));
    }
}

static void write_functions(const struct profile *profile, FILE *out)
{
    uint64_t whole = profile->root->total[0];
    int width = count_width(profile);
    fprintf(out, "%*s     self    total  function\n", width, profile->columns[0]);
    uint64_t rest = whole;
    for (size_t row = 0; row < MOST_ROWS && rest != 0; row++) {
        const struct function *function = profile->functions[row];
        fprintf(out, "%*s  %6.2f%%  %6.2f%%  ", width, grouped(function->self[0]).text,
                100 * share_of(function->self[0], whole),
                100 * share_of(function->total[0], whole));
        write_name(profile, function, out);
        rest -= function->self[0];
    }
    write_rest(profile, rest, out);
    fprintf(out, "%*s                    in all\n", width, grouped(whole).text);
}

/* On whichever CPUs. */
struct thread_row {
    const struct context *context;
    uint64_t count;
    uint64_t kernel_count;
};

static int compare_threads(const void *left, const void *right)
{
    const struct thread_row *a = left;
    const struct thread_row *b = right;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : (int)(a->context->index - b->context->index);
}

static struct thread_row *add_up_threads(const struct profile *profile)
{
    struct thread_row *rows = must(calloc(profile->context_count, sizeof *rows));
    struct map firsts = {0};
    for (size_t i = 0; i < profile->context_count; i++) {
        rows[i].context = profile->contexts[i];
    }
    for (size_t i = 0; i < profile->leaf_count; i++) {
        const struct leaf *leaf = profile->leaves[i];
        const struct context *context = leaf->context;
        void **place = must(map_place(&firsts, context->tid, (uintptr_t)context->process));
        struct thread_row *row = *place = *place != NULL ? *place : &rows[context->index];
        row->count += leaf->self[0];
        row->kernel_count += leaf->level != PMUSIM_USER ? leaf->self[0] : 0;
    }
    map_free(&firsts);
    qsort(rows, profile->context_count, sizeof *rows, compare_threads);
    return rows;
}

static void write_threads(const struct profile *profile, FILE *out)
{
    struct thread_row *rows = add_up_threads(profile);
    uint64_t rest = profile->root->total[0];
    fprintf(out, "\n%*s    share   kernel  process and thread\n", count_width(profile),
            profile->columns[0]);
    for (const struct thread_row *row = rows; row < rows + MOST_THREADS && rest != 0; row++) {
        const struct context *context = row->context;
        fprintf(out, "%*s  %6.2f%%  %6.2f%%  %s %" PRIu32, count_width(profile),
                grouped(row->count).text, 100 * share_of(row->count, profile->root->total[0]),
                100 * share_of(row->kernel_count, row->count), context->process, context->pid);
        if (context->tid != context->pid || context->thread != context->process) {
            fprintf(out, ", %s %" PRIu32, context->thread, context->tid);
        }
        fputc('\n', out);
        rest -= row->count;
    }
    write_rest(profile, rest, out);
    free(rows);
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
        fprintf(out, " %6.2f%%  %6.2f%%  %+7.2f  ",
                100 * share_of(function->samples[index], sampling->samples),
                100 * share_of(function->truth[index], sampling->truth),
                100 * sampling_error_of(profile, index, function));
        write_name(profile, function, out);
    }
    fprintf(out, "\nOverall error: %.2f%%. The profiler's handler took %.2f%% of the %s.\n",
            100 * sampling_error(profile, index),
            100 * share_of(profile->handler_count, profile->root->total[0]), profile->columns[0]);
}

void write_table(const struct profile *profile, FILE *out)
{
    write_functions(profile, out);
    if (profile->context_count != 0 && profile->contexts[0]->process != NULL) {
        write_threads(profile, out);
    }
    for (uint32_t i = 0; i < profile->sampling_count; i++) {
        if (sampling_has_begun(&profile->samplings[i])) {
            write_sampling(profile, i, out);
        }
    }
}
