#include "profilers/avm/tests/session.h"

#include "claims/pmusim-claims.h"
#include "kernel/files.h"
#include "kernel/kernel.h"
#include "kernel/port.h"
#include "profilers/avm/sampler.h"
#include "profilers/avm/traffic.h"
#include "runtime/string.h"
#include "runtime/tap.h"

enum { OUTPUT_BYTES = 1 << 20 };

const char *type(const char *format, ...)
{
    static char outputs[2][OUTPUT_BYTES];
    static uint32_t turn;
    char line[128];
    struct text_writer command = text_writer(line, sizeof line);
    va_list arguments;
    va_start(arguments, format);
    writer_vprintf(&command.writer, format, arguments);
    va_end(arguments);

    struct text_writer output = text_writer(outputs[turn++ % 2], OUTPUT_BYTES);
    shell_execute(line, &output.writer);
    if (output.length >= OUTPUT_BYTES) {
        panic("'%s' printed too much", line);
    }
    return output.text;
}

const char *after(const char *text, const char *part)
{
    size_t length = strlen(part);
    for (; text != NULL && *text != '\0'; text++) {
        if (*text == *part && strncmp(text, part, length) == 0) {
            return text + length;
        }
    }
    return NULL;
}

/* Claims. The records use two sets of marks in turn, each for the clock and the two counters. */

enum { TIME_MARK = 2, MARKS_PER_SET };

static uint32_t marks;
static struct trace_record previous;

static void set_marks(void)
{
    marks = MARKS_PER_SET - marks;
    pmusim_mark_at_read(marks, 0);
    pmusim_mark_at_read(marks + 1, 1);
    pmusim_mark(marks + TIME_MARK);
}

static bool holds_counters(const struct trace_record *record)
{
    return record->type != TRACE_PACKET && record->type != TRACE_SPINLOCK &&
           record->type != TRACE_BACKTRACE;
}

static void claim_record(const struct trace_record *record)
{
    uintptr_t frames[] = {record->addr, record->lr, record->total_access, record->total_activate};
    bool is_sample = record->type == TRACE_CODE || record->type == TRACE_BACKTRACE;
    if (is_sample && sampler_monitor != NULL) {
        pmusim_claim_thread_sample(record->tc_id, record->addr, PMUSIM_EXPECT_RIGHT);
    } else if (is_sample) {
        pmusim_claim_sample(PMUSIM_TIMER_SOURCE, record->addr, PMUSIM_EXPECT_RIGHT);
    } else {
        frames[0] = (uintptr_t)__builtin_return_address(0);
        pmusim_claim_callers(frames, 2, 2, PMUSIM_EXPECT_RIGHT);
    }
    if (record->type == TRACE_BACKTRACE && sampler_monitor == NULL) {
        uint32_t depth = 1;
        while (depth < BACKTRACE_FRAMES && frames[depth] != 0) {
            depth++;
        }
        pmusim_claim_backtrace(frames, depth, BACKTRACE_FRAMES, PMUSIM_EXPECT_RIGHT);
    }

    uint32_t earlier = MARKS_PER_SET - marks;
    if (recorder_count() > 1) {
        pmusim_claim_time(earlier + TIME_MARK, marks + TIME_MARK,
                          (uint64_t)(record->time - previous.time) * CYCLES_PER_CLOCK,
                          CYCLES_PER_CLOCK - 1, PMUSIM_EXPECT_RIGHT);
    }
    if (recorder_count() > 1 && holds_counters(record) && holds_counters(&previous)) {
        pmusim_claim_counter(earlier, marks, 0, record->total_access - previous.total_access, 0,
                             PMUSIM_EXPECT_RIGHT);
        pmusim_claim_counter(earlier + 1, marks + 1, 1,
                             record->total_activate - previous.total_activate, 0,
                             PMUSIM_EXPECT_RIGHT);
    }
    previous = *record;
}

void claim_records(void)
{
    static const struct recorder_observer observer = {set_marks, claim_record};
    recorder_set_observer(&observer);
}

uint32_t recorded_types(void)
{
    uint32_t types = 0;
    for (uint32_t i = 0; i < recorder_count(); i++) {
        types |= TRACE_BIT(recorder_at(i)->type);
    }
    return types;
}

static uint32_t hexadecimal_field(const char *row, uint32_t field)
{
    for (; field != 0; row++) {
        field -= *row == ';';
    }
    uint32_t value = 0;
    for (row = after(row, "0x"); *row != ';'; row++) {
        value = value * 16 + (uint32_t)(*row <= '9' ? *row - '0' : (*row | ' ') - 'a' + 10);
    }
    return value;
}

bool csv_matches_records(const char *csv)
{
    const char *row = csv;
    for (uint32_t i = 0; i < recorder_count(); i++) {
        const struct trace_record *record = recorder_at(i);
        bool has_frames = record->type == TRACE_BACKTRACE;
        row = after(row, ";C0;");
        if (row == NULL || hexadecimal_field(row, 2) != record->time ||
            hexadecimal_field(row, has_frames ? 12 : 3) != record->total_access ||
            hexadecimal_field(row, has_frames ? 14 : 4) != record->total_activate ||
            hexadecimal_field(row, 6) != record->addr || hexadecimal_field(row, 8) != record->lr) {
            return false;
        }
    }
    return recorder_count() != 0 && after(row, ";C0;") == NULL;
}

static void init_main(void)
{
    traffic_start();
    run_checks();
    machine_exit((uint32_t)tap_finish());
}

int main(void)
{
    kernel_run(init_main);
    return 1;
}
