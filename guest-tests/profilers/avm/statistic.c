/* The file `statistic`. */
#include "kernel/heap.h"
#include "kernel/kernel.h"
#include "kernel/port.h"
#include "kernel/symbols.h"
#include "profilers/avm/reports.h"
#include "profilers/avm/sampler.h"

enum { MAX_ROWS = 1024 };

enum key { BY_ADDRESS, BY_NUMBER, BY_TASK };

/* Code and Schedule have no ends: each lasts until the next. */
static const struct category {
    const char *name;
    enum trace_type beginning;
    enum key key;
    bool is_latency;
} categories[] = {
    {"Code", TRACE_CODE, BY_TASK, false},
    {"Hw-Irqs", TRACE_HARD_IRQ_BEGIN, BY_NUMBER, false},
    {"Sw-Irqs", TRACE_SOFT_IRQ_BEGIN, BY_ADDRESS, false},
    {"Timers", TRACE_TIMER_BEGIN, BY_ADDRESS, false},
    {"Tasklets", TRACE_TASKLET_BEGIN, BY_ADDRESS, false},
    {"HiTasklets", TRACE_HIGH_TASKLET_BEGIN, BY_ADDRESS, false},
    {"Workitems", TRACE_WORK_BEGIN, BY_ADDRESS, false},
    {"func", TRACE_FUNCTION_BEGIN, BY_ADDRESS, false},
    {"Tasklet latency", TRACE_TASKLET_TRIGGER_BEGIN, BY_ADDRESS, true},
    {"Trigger latency", TRACE_USER_TRIGGER_BEGIN, BY_ADDRESS, true},
    {"Exception", TRACE_EXCEPTION_BEGIN, BY_ADDRESS, false},
    {"Schedule", TRACE_SCHEDULE, BY_ADDRESS, false},
    {"IrqDisable", TRACE_IRQS_OFF_BEGIN, BY_ADDRESS, false},
};

/* Times are in clocks. */
struct row {
    const struct trace_record *first;
    bool is_open;
    uint32_t starts;
    uint32_t calls; /* that ended */
    uint64_t first_start, latest_start, excluded_at_start;
    uint64_t total, longest;
    uint64_t longest_gap, shortest_gap;
};

/* One category's pass over one CPU's records. */
struct tally {
    uint32_t cpu;
    const struct category *category;
    struct row *rows;
    uint32_t row_count;
    bool is_full;
    uint64_t now;
    uint64_t excluded; /* time so far that this category is not charged for */
    uint64_t idle;
};

static uint32_t key_of(const struct tally *tally, const struct trace_record *record)
{
    return tally->category->key == BY_ADDRESS ? record->addr : record->id;
}

static struct row *find_row(struct tally *tally, const struct trace_record *record)
{
    for (struct row *row = tally->rows; row < tally->rows + tally->row_count; row++) {
        if (key_of(tally, row->first) == key_of(tally, record)) {
            return row;
        }
    }
    if (tally->row_count == MAX_ROWS) {
        tally->is_full = true;
        return NULL;
    }
    tally->rows[tally->row_count] = (struct row){.first = record};
    return &tally->rows[tally->row_count++];
}

static void open_row(const struct tally *tally, struct row *row)
{
    if (row == NULL) {
        return;
    }
    uint64_t gap = tally->now - row->latest_start;
    if (row->starts++ == 0) {
        row->first_start = tally->now;
    } else {
        row->longest_gap = gap > row->longest_gap ? gap : row->longest_gap;
        row->shortest_gap = gap < row->shortest_gap || row->starts == 2 ? gap : row->shortest_gap;
    }
    row->is_open = true;
    row->latest_start = tally->now;
    row->excluded_at_start = tally->excluded;
}

static void close_row(const struct tally *tally, struct row *row)
{
    if (row != NULL && row->is_open) {
        uint64_t time = tally->now - row->latest_start - (tally->excluded - row->excluded_at_start);
        row->is_open = false;
        row->calls++;
        row->total += time;
        row->longest = time > row->longest ? time : row->longest;
    }
}

static bool has_ends(const struct category *category)
{
    return category->beginning != TRACE_CODE && category->beginning != TRACE_SCHEDULE;
}

static void gather(struct tally *tally, record_source *records)
{
    enum trace_type beginning = tally->category->beginning;
    struct row *running = NULL;
    bool is_in_trap = false;
    for (uint32_t i = 0; records(i) != NULL; i++) {
        const struct trace_record *record = records(i);
        int32_t step = i != 0 ? (int32_t)(record->time - records(i - 1)->time) : 0;
        uint32_t elapsed = step > 0 ? (uint32_t)step : 0;
        tally->now += elapsed;
        tally->excluded += is_in_trap && beginning == TRACE_CODE ? elapsed : 0;
        if (record->cpu_id != tally->cpu) {
            continue;
        }

        uint32_t type = record->type == TRACE_BACKTRACE ? TRACE_CODE : record->type;
        if (TRACE_BIT(type) &
            (TRACE_PAIR(TRACE_HARD_IRQ_BEGIN) | TRACE_PAIR(TRACE_EXCEPTION_BEGIN))) {
            is_in_trap = type == TRACE_HARD_IRQ_BEGIN || type == TRACE_EXCEPTION_BEGIN;
        }
        if (type == beginning) {
            close_row(tally, has_ends(tally->category) ? NULL : running);
            running = find_row(tally, record);
            open_row(tally, running);
        } else if (type == beginning + 1 && has_ends(tally->category)) {
            close_row(tally, find_row(tally, record));
        }
    }
    close_row(tally, has_ends(tally->category) ? NULL : running);
}

static void print_time(struct writer *out, uint64_t clocks)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    uint64_t hundredths = clocks * 100000 / CLOCK_MEGAHERTZ;
    uint32_t unit = 0;
    for (; unit < 3 && hundredths >= 100000; unit++) {
        hundredths /= 1000;
    }
    writer_printf(out, " %3u.%02u %-2s", (uint32_t)(hundredths / 100), (uint32_t)(hundredths % 100),
                  units[unit]);
}

static void print_row(const struct tally *tally, const struct row *row, uint64_t sum,
                      struct writer *out)
{
    char name[TASK_LABEL_BYTES + 12];
    const struct symbol *symbol = symbol_at(row->first->addr);
    if (tally->category->key == BY_TASK) {
        report_task_label(row->first, name);
    } else if (tally->category->key == BY_NUMBER) {
        snprintf(name, sizeof name, "irq %u", row->first->id);
    } else if (symbol == NULL) {
        snprintf(name, sizeof name, "0x%08x", row->first->addr);
    } else {
        uint32_t offset = row->first->addr - symbol->address;
        snprintf(name, sizeof name, offset != 0 ? "%s+0x%x" : "%s", symbol->name, offset);
    }
    writer_printf(out, "%-31s ", name);
    report_percent(out, row->total, sum);
    writer_printf(out, " %7u", row->calls);
    print_time(out, row->longest);
    print_time(out, row->total / row->calls);
    if (row->starts > 1) {
        print_time(out, row->longest_gap);
        print_time(out, row->shortest_gap);
        print_time(out, (row->latest_start - row->first_start) / (row->starts - 1));
    }
    writer_printf(out, "\n");
}

static struct row *largest_row(const struct tally *tally)
{
    struct row *largest = NULL;
    for (struct row *row = tally->rows; row < tally->rows + tally->row_count; row++) {
        if (row->calls != 0 && (largest == NULL || row->total > largest->total)) {
            largest = row;
        }
    }
    return largest;
}

static void print_section(struct tally *tally, struct writer *out)
{
    uint64_t sum = 0;
    for (struct row *row = tally->rows; row < tally->rows + tally->row_count; row++) {
        bool is_idle = !has_ends(tally->category) && row->first->id == IDLE_PID;
        *(is_idle ? &tally->idle : &sum) += row->total;
        row->calls = is_idle ? 0 : row->calls;
    }
    if (sum == 0) {
        return;
    }
    writer_printf(out, "\nCPU%u %s", tally->cpu, tally->category->name);
    if (!tally->category->is_latency) {
        writer_printf(out, ": ");
        report_percent(out, sum, tally->now);
    }
    writer_printf(out, "\n%-31s %8s %7s %9s %9s %9s %9s %9s\n", "name", "share", "calls", "longest",
                  "mean", "max gap", "min gap", "mean gap");
    for (struct row *row = largest_row(tally); row != NULL; row = largest_row(tally)) {
        print_row(tally, row, sum, out);
        row->calls = 0;
    }
    writer_printf(out, "%s", tally->is_full ? "(more rows were left out)\n" : "");
}

void report_statistic(record_source *records, struct writer *out)
{
    struct row *rows = heap_allocate(MAX_ROWS * sizeof *rows);
    if (rows == NULL) {
        writer_printf(out, "there is no memory for the report; make the buffer smaller\n");
        return;
    }
    uint64_t idle = 0;
    bool has_tasks = false; /* without samples or switches, nothing tells the idle time */
    struct tally tally;
    const uint32_t category_count = sizeof categories / sizeof categories[0];
    for (uint32_t i = 0; i < sampled_cpus() * category_count; i++) {
        tally = (struct tally){
            .cpu = i / category_count, .category = &categories[i % category_count], .rows = rows};
        gather(&tally, records);
        if (i == 0) {
            uint32_t count = 0;
            while (records(count) != NULL) {
                count++;
            }
            writer_printf(out, "Core0, CPU0-CPU%u:", sampled_cpus() - 1);
            print_time(out, tally.now);
            writer_printf(out, ", %" PRIu64 " cycles, %u records\n", tally.now * CYCLES_PER_CLOCK,
                          count);
        }
        has_tasks |= !has_ends(tally.category) && tally.row_count != 0;
        print_section(&tally, out);
        idle = tally.idle != 0 ? tally.idle : idle; /* switches tell it better than samples */
    }
    if (has_tasks) {
        writer_printf(out, "\nIdle: ");
        report_percent(out, idle, tally.now);
        writer_printf(out, "\n");
    }
    heap_free(rows);
}
