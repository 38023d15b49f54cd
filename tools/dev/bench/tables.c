/* The results, as Markdown. */
#include "tools/dev/bench/bench.h"

#include <math.h>

struct view {
    const struct plan *plan;
    bool by_cpu_time;
    FILE *out;
};

/* The subject's figures over some pairings. */
struct figures {
    bool is_complete;
    double time;   /* geometric mean of the ratios to the baseline */
    double memory; /* likewise */
    double peak_mb;
    double product_mb;
};

static double seconds_of(const struct view *view, const struct series *series)
{
    return view->by_cpu_time ? series->cost.cpu_seconds : series->cost.seconds;
}

static struct figures figures_of(const struct view *view, const struct pairing *pairings,
                                 size_t count)
{
    struct figures figures = {.is_complete = true, .time = 1, .memory = 1};
    double share = 1 / (double)count;
    for (size_t i = 0; i < count; i++) {
        const struct series *subject = &view->plan->series[pairings[i].subject];
        const struct series *baseline = &view->plan->series[pairings[i].baseline];
        if (subject->has_failed || baseline->has_failed) {
            return (struct figures){0};
        }
        figures.time *= pow(seconds_of(view, subject) / seconds_of(view, baseline), share);
        if (pairings[i].bench_case->per_instruction) {
            figures.time *= pow(baseline->cost.instructions / subject->cost.instructions, share);
        }
        figures.memory *= pow(subject->cost.peak_mb / baseline->cost.peak_mb, share);
        figures.peak_mb = fmax(figures.peak_mb, subject->cost.peak_mb);
        figures.product_mb = fmax(figures.product_mb, subject->cost.product_mb);
    }
    return figures;
}

static void print_ratios(FILE *out, const struct target *target, const struct figures *figures)
{
    if (target->speed != 0) {
        fprintf(out, " %.2f× speed |", 1 / figures->time);
    } else {
        fprintf(out, " %.2f× time |", figures->time);
    }
    fprintf(out, " %.2f× |", figures->memory);
}

static void print_target(FILE *out, const struct target *target, const struct figures *figures)
{
    const struct {
        double bound;
        bool is_met;
        const char *relation, *unit;
    } parts[] = {
        {target->speed, 1 / figures->time >= target->speed, "≥", "× speed"},
        {target->time, figures->time <= target->time, "≤", "× time"},
        {target->memory, figures->memory <= target->memory, "≤", "× memory"},
        {target->peak_mb, figures->peak_mb <= target->peak_mb, "≤", " MB"},
        {target->product_mb, figures->product_mb <= target->product_mb, "≤", " MB written"},
    };
    const char *separator = "";
    for (size_t i = 0; i < sizeof parts / sizeof parts[0]; i++) {
        if (parts[i].bound != 0) {
            fprintf(out, "%s %s %g%s: %s", separator, parts[i].relation, parts[i].bound,
                    parts[i].unit, parts[i].is_met ? "met" : "**missed**");
            separator = ";";
        }
    }
    fputs(" |\n", out);
}

static void print_case(const struct view *view, const struct pairing *pairings, size_t count)
{
    const struct bench_case *bench_case = pairings->bench_case;
    struct figures figures = figures_of(view, pairings, count);
    fprintf(view->out, "| `%s` | %s |", bench_case->name, bench_case->description);
    if (figures.is_complete) {
        print_ratios(view->out, &bench_case->target, &figures);
        print_target(view->out, &bench_case->target, &figures);
    } else {
        fputs(" **failed** | | |\n", view->out);
    }
}

static void print_cost(const struct view *view, const struct series *series)
{
    if (series->has_failed) {
        fputs(" **failed** |", view->out);
        return;
    }
    fprintf(view->out, " %.3f s, %.0f MB", seconds_of(view, series), series->cost.peak_mb);
    if (series->command->product != NULL) {
        fprintf(view->out, ", wrote %.3f MB", series->cost.product_mb);
    }
    fputs(" |", view->out);
}

static void print_pairing(const struct view *view, const struct pairing *pairing)
{
    fprintf(view->out, "| `%s` | %s |", pairing->bench_case->name, pairing->workload);
    print_cost(view, &view->plan->series[pairing->subject]);
    print_cost(view, &view->plan->series[pairing->baseline]);
    struct figures figures = figures_of(view, pairing, 1);
    if (figures.is_complete) {
        print_ratios(view->out, &pairing->bench_case->target, &figures);
    } else {
        fputs(" | |", view->out);
    }
    fputc('\n', view->out);
}

void print_tables(const struct plan *plan, bool by_cpu_time, FILE *out)
{
    const struct view view = {plan, by_cpu_time, out};
    const struct pairing *pairings = plan->pairings;

    fputs("| Case | Compares | Result | Memory | Target |\n|---|---|--:|--:|---|\n", out);
    for (size_t first = 0, end = 1; end <= plan->pairing_count; end++) {
        if (end == plan->pairing_count || pairings[end].bench_case != pairings[first].bench_case) {
            print_case(&view, &pairings[first], end - first);
            first = end;
        }
    }

    fputs("\n| Case | Workload | Subject | Baseline | Result | Memory |\n"
          "|---|---|--:|--:|--:|--:|\n",
          out);
    for (size_t i = 0; i < plan->pairing_count; i++) {
        print_pairing(&view, &pairings[i]);
    }
}
