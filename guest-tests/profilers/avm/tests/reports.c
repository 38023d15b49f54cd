/* The reports, on records whose sums are known. */
#include "profilers/avm/reports.h"

#include "kernel/kernel.h"
#include "kernel/port.h"
#include "kernel/symbols.h"
#include "profilers/avm/tests/session.h"
#include "runtime/string.h"
#include "runtime/tap.h"

static struct trace_record records[32];
static uint32_t count;
static char report[4096];

static const struct trace_record *record_at(uint32_t index)
{
    return index < count ? &records[index] : NULL;
}

/* The clock wraps after 250 microseconds. */
static void add(uint32_t microseconds, enum trace_type type, uint32_t id, uintptr_t address)
{
    records[count++] = (struct trace_record){
        .type = (uint8_t)type,
        .id = (uint16_t)id,
        .addr = address & ~1U,
        .time = (microseconds - 250) * CLOCK_MEGAHERTZ,
        .comm = {'v', 'a', 'n', 'i', 's', 'h', 'e', 'd'},
    };
}

/* Keeps one blank of each run. */
static void put_squeezed(struct writer *writer, char character)
{
    (void)writer;
    size_t length = strlen(report);
    if (character != ' ' || length == 0 || report[length - 1] != ' ') {
        report[length] = character;
        report[length + 1] = '\0';
    }
}

static struct writer *new_report(void)
{
    static struct writer writer = {put_squeezed};
    report[0] = '\0';
    return &writer;
}

static void expect(const char *text, const char *rule)
{
    if (!tap_check(after(report, text) != NULL, "%s", rule)) {
        printf("%s", report);
    }
}

static void check_statistic(void)
{
    add(0, TRACE_TIMER_END, 0, 0x30); /* its beginning was overwritten */
    add(0, TRACE_CODE, 1, 0);
    add(100, TRACE_HARD_IRQ_BEGIN, 7, 0);
    add(110, TRACE_HARD_IRQ_END, 7, 0);
    add(200, TRACE_HARD_IRQ_BEGIN, 7, 0);
    add(230, TRACE_HARD_IRQ_END, 7, 0);
    add(300, TRACE_BACKTRACE, 99, 0);
    add(500, TRACE_HARD_IRQ_BEGIN, 7, 0);
    add(520, TRACE_HARD_IRQ_END, 7, 0);
    add(600, TRACE_HARD_IRQ_BEGIN, 3, 0);
    add(720, TRACE_HARD_IRQ_END, 3, 0);
    add(1000, TRACE_CODE, IDLE_PID, 0);
    add(1100, TRACE_TASKLET_TRIGGER_BEGIN, 0, (uintptr_t)run_checks);
    add(1102, TRACE_TASKLET_TRIGGER_END, 0, (uintptr_t)run_checks);
    add(3000, TRACE_TIMER_BEGIN, 0, 0x30);
    add(2000, TRACE_TIMER_END, 0, 0x30);
    report_statistic(record_at, new_report());

    expect(": 3.00 ms, ", "a wrap of the clock is a step forward, and a step back is none");
    expect(" cycles, 16 records\n", "the heading counts the records");
    expect("Code: 27.33 %", "code has the time from sample to sample, less its interrupts");
    expect("gap\nvanished 68.29 % 1 560.00 us 560.00 us\ninit 31.70 % 1 260.00 us",
           "its rows are tasks, largest first, and percentages are cut");
    expect("Hw-Irqs: 6.00 %", "a section has its share of the run");
    expect("irq 3 66.66 % 1 120.00 us 120.00 us\n"
           "irq 7 33.33 % 3 30.00 us 20.00 us 300.00 us 100.00 us 200.00 us\n",
           "a row has calls, durations and gaps");
    expect("run_checks 100.00 % 1 2.00 us", "a trigger gives a latency");
    expect("\nIdle: 66.66 %\n", "the idle line ends it");
    tap_check(after(report, "Timers") == NULL, "a category that took no time has no section");

    count = 0;
    add(100, TRACE_HARD_IRQ_BEGIN, 7, 0);
    add(110, TRACE_HARD_IRQ_END, 7, 0);
    report_statistic(record_at, new_report());
    tap_check(after(report, "Idle") == NULL, "without samples or switches there is no idle line");
}

static void check_totals(void)
{
    const struct symbol *large = symbol_at((uintptr_t)report_statistic);
    const struct symbol *small = symbol_at((uintptr_t)recorder_pages);
    count = 0;
    add(0, TRACE_CODE, 1, small->address);
    add(0, TRACE_CODE, 1, large->address);
    add(0, TRACE_BACKTRACE, 2, large->address + large->size - 2);
    add(0, TRACE_TIMER_BEGIN, 0, small->address);
    add(0, TRACE_CODE, 1, 0x40);

    report_totalcall(record_at, false, new_report());
    expect("length\nreport_statistic ", "totalcall ranks functions by their samples");
    expect(" (several) 50.00 % 2 ", "which are all that it counts");
    expect("? 0x00000040 init 25.00 % 1 4096\n", "unknown code is a page long");
    report_totalcall(record_at, true, new_report());
    expect("length\nrecorder_pages ", "totalweight ranks them by samples to a byte");
}

static void check_csv(void)
{
    const uint32_t time = 0xabc;
    records[0] =
        (struct trace_record){TRACE_TIMER_END, 0, 0, 0, 5, 0x1f00, 0xa0, 0xb0, time, 0xc, 0xd, ""};
    records[1] =
        (struct trace_record){TRACE_CODE, 1, 2, 3, 2, 0x2000, 0xa0, 0xb0, time, 0xc, 0xd, ""};
    records[2] =
        (struct trace_record){TRACE_BACKTRACE, 0, 0, 0, 1, 0, 0xa0, 0xb0, time, 0xc, 0xd, ""};
    count = 3;
    report_csv_rows(record_at, new_report());
    expect("0;C0;T0;S0x00000100;0x00000ABC;0x0000000C;0x0000000D;ETIM;0x000000a0;0xa0;0x000000b0;"
           "0xb0;PID_0;5;\n"
           "3;C1;T2;S0x00000000;0x00000ABC;0x0000000C;0x0000000D;CODE;0x000000a0;0xa0;0x000000b0;"
           "0xb0;worker;2\n"
           "0;C0;T0;S0x00002000;0x00000ABC;0x00000000;0x00000000;CDTR;0x000000a0;0xa0;0x000000b0;"
           "0xb0;init;1;"
           "0x0000000c;0xc;0x0000000d;0xd\n",
           "the CSV has three shapes of row");
}

void run_checks(void)
{
    check_statistic();
    check_totals();
    check_csv();
}
