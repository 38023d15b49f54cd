/* The files `totalcall` and `totalweight`. */
#include "kernel/heap.h"
#include "kernel/symbols.h"
#include "profilers/avm/reports.h"

struct row {
    const struct trace_record *first;
    const struct symbol *symbol; /* or NULL, for one address outside any function */
    uint32_t count;
    bool has_several_tasks;
    struct row *next;
};

static uint32_t length_of(const struct row *row)
{
    return row->symbol != NULL ? row->symbol->size : RECORDER_PAGE_BYTES;
}

static bool outranks(const struct row *row, const struct row *other, bool is_weighted)
{
    return is_weighted
               ? (uint64_t)row->count * length_of(other) > (uint64_t)other->count * length_of(row)
               : row->count > other->count;
}

static bool add_sample(struct row **link, const struct trace_record *record)
{
    const struct symbol *symbol = symbol_at(record->addr);
    while (*link != NULL && ((*link)->symbol != symbol ||
                             (symbol == NULL && (*link)->first->addr != record->addr))) {
        link = &(*link)->next;
    }
    if (*link == NULL) {
        *link = heap_allocate(sizeof **link);
        if (*link == NULL) {
            return false;
        }
        **link = (struct row){.first = record, .symbol = symbol};
    }
    (*link)->count++;
    (*link)->has_several_tasks |= (*link)->first->id != record->id;
    return true;
}

static struct row *take_highest(struct row **rows, bool is_weighted)
{
    struct row **highest = rows;
    for (struct row **link = rows; *link != NULL; link = &(*link)->next) {
        highest = outranks(*link, *highest, is_weighted) ? link : highest;
    }
    struct row *row = *highest;
    *highest = row->next;
    return row;
}

void report_totalcall(record_source *records, bool is_weighted, struct writer *out)
{
    struct row *rows = NULL;
    uint32_t samples = 0;
    for (uint32_t i = 0; records(i) != NULL; i++) {
        if (records(i)->type != TRACE_CODE && records(i)->type != TRACE_BACKTRACE) {
            continue;
        }
        if (!add_sample(&rows, records(i))) {
            writer_printf(out, "there is no memory for the samples from record %u on\n", i);
            break;
        }
        samples++;
    }
    writer_printf(out, "%-31s %-10s %-15s %8s %7s %7s\n", "symbol", "address", "task", "percent",
                  "count", "length");
    while (rows != NULL) {
        struct row *row = take_highest(&rows, is_weighted);
        char task[TASK_LABEL_BYTES] = "(several)";
        if (!row->has_several_tasks) {
            report_task_label(row->first, task);
        }
        writer_printf(out, "%-31s 0x%08x %-15s ", row->symbol != NULL ? row->symbol->name : "?",
                      row->symbol != NULL ? row->symbol->address : row->first->addr, task);
        report_percent(out, row->count, samples);
        writer_printf(out, " %7u %7u\n", row->count, length_of(row));
        heap_free(row);
    }
}
