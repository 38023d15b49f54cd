/* What the reports share, and the CSV. */
#include "profilers/avm/reports.h"

#include "kernel/kernel.h"
#include "kernel/symbols.h"
#include "profilers/avm/sampler.h"

void report_task_label(const struct trace_record *record, char label[TASK_LABEL_BYTES])
{
    const struct task *task = task_after(NULL);
    while (task != NULL && task->pid != record->id) {
        task = task_after(task);
    }
    if (record->tc_id != FIRMWARE_TC && (task != NULL || record->id == IDLE_PID)) {
        snprintf(label, TASK_LABEL_BYTES, "%s", task != NULL ? task->name : "IDLE");
    } else {
        snprintf(label, TASK_LABEL_BYTES, "%.*s", (int)sizeof record->comm, record->comm);
    }
}

void report_percent(struct writer *out, uint64_t part, uint64_t whole)
{
    uint32_t hundredths = whole != 0 ? (uint32_t)(part * 10000 / whole) : 0;
    writer_printf(out, "%3u.%02u %%", hundredths / 100, hundredths % 100);
}

static void print_place(struct writer *out, uint32_t address)
{
    writer_printf(out, ";0x%08x;", address);
    symbol_print(out, address);
}

void report_csv_rows(record_source *records, struct writer *out)
{
    const uint32_t names_a_task = TRACE_BIT(TRACE_CODE) | TRACE_BIT(TRACE_BACKTRACE) |
                                  TRACE_BIT(TRACE_SCHEDULE) | TRACE_PAIR(TRACE_TASK_BEGIN);
    char tasks[2][TASK_LABEL_BYTES] = {"PID_0"}; /* other records get their CPU's last named task */
    for (uint32_t i = 0; records(i) != NULL; i++) {
        const struct trace_record *record = records(i);
        char *task = tasks[record->cpu_id != 0];
        bool is_backtrace = record->type == TRACE_BACKTRACE;
        bool has_task = (names_a_task & TRACE_BIT(record->type)) != 0;
        if (has_task) {
            report_task_label(record, task);
        }
        writer_printf(out, "%x;C%x;T%x;S0x%08x;0x%08X;0x%08X;0x%08X;%s", record->cpu_id,
                      record->core_id, record->tc_id, TASK_STACK_BYTES - record->stack_pos,
                      record->time, is_backtrace ? 0 : record->total_access,
                      is_backtrace ? 0 : record->total_activate, trace_short_names[record->type]);
        print_place(out, record->addr);
        print_place(out, record->lr);
        writer_printf(out, ";%s;%u", task, record->id);
        if (is_backtrace) {
            print_place(out, record->total_access);
            print_place(out, record->total_activate);
        }
        writer_printf(out, "%s\n", has_task ? "" : ";");
    }
}
