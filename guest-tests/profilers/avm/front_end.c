#include "profilers/avm/front_end.h"

#include "kernel/files.h"
#include "kernel/kernel.h"
#include "profilers/avm/perform.h"
#include "profilers/avm/reports.h"
#include "profilers/avm/sampler.h"

enum { MBYTES_FOR_ZERO = 2, BOOT_MBYTES = 30, BOOT_MOST_MBYTES = 50, MOST_MBYTES = 4095 };

#define BIT(name) TRACE_BIT(TRACE_##name)
#define PAIR(name) TRACE_PAIR(TRACE_##name##_BEGIN)
#define ALL ((TRACE_BIT(TRACE_TYPE_COUNT) - 1) & ~(BIT(SPINLOCK) | BIT(BACKTRACE) | PAIR(IRQS_OFF)))

static const struct option {
    const char *name;
    uint32_t mask;
    const char *help;
} options[] = {
    {"all", ALL, "everything but spinlocks, backtraces and masking"},
    {"allext", ALL | BIT(BACKTRACE) | PAIR(IRQS_OFF), "everything but spinlocks"},
    {"code", BIT(CODE), "samples"},
    {"backtrace", BIT(BACKTRACE), "samples with four frames"},
    {"sched", BIT(SCHEDULE) | PAIR(TASK), "task switches"},
    {"hwirq", PAIR(HARD_IRQ), "interrupts"},
    {"exception", PAIR(EXCEPTION), "exceptions"},
    {"dirq", PAIR(IRQS_OFF), "stretches with interrupts masked"},
    {"swirq", PAIR(SOFT_IRQ), "softirqs"},
    {"timer", PAIR(TIMER), "timers"},
    {"tasklet", PAIR(TASKLET) | PAIR(HIGH_TASKLET), "tasklets of both priorities"},
    {"bh", PAIR(SOFT_IRQ) | PAIR(TIMER) | PAIR(TASKLET), "softirqs, timers and ordinary tasklets"},
    {"workitem", PAIR(WORK), "work items"},
    {"trigger", PAIR(TASKLET_TRIGGER) | PAIR(USER_TRIGGER), "latencies"},
    {"func", PAIR(FUNCTION), "marked functions"},
    {"skb", BIT(PACKET), "packets"},
    {"spinlock", BIT(SPINLOCK), "locks, and how long each was held"},
    {0},
};

struct action {
    uint32_t added;
    uint32_t removed;
    uint32_t mbytes; /* 0 to keep the size */
    bool stops;
    bool wraps;
    bool streams;
};

static bool add_word(struct action *action, struct word word)
{
    if (word_strip(&word, "mbytes=")) {
        bool is_number = word_number(word, &action->mbytes) && action->mbytes <= MOST_MBYTES;
        action->mbytes = action->mbytes != 0 ? action->mbytes : MBYTES_FOR_ZERO;
        return is_number;
    }
    if (word_is(word, "stop") || word_is(word, "codeuart")) {
        *(word_is(word, "stop") ? &action->stops : &action->streams) = true;
        return true;
    }
    bool is_negated = word_strip(&word, "no");
    if (word_is(word, "wrap")) {
        action->wraps = !is_negated;
        return true;
    }
    const struct option *option = options;
    while (option->name != NULL && !word_is(word, option->name)) {
        option++;
    }
    *(is_negated ? &action->removed : &action->added) |= option->mask;
    return option->name != NULL;
}

static void write_action(const struct kernel_file *file, const char *text)
{
    (void)file;
    struct action action = {0};
    for (struct word word = word_next(&text); word.length != 0; word = word_next(&text)) {
        if (!add_word(&action, word)) {
            printf("profiler: '%.*s' ", WORD_ARGUMENTS(word));
            if (word_strip(&word, "mbytes=")) {
                printf("needs a number of up to %u\n", MOST_MBYTES);
            } else {
                printf("is not an action; the file help lists them\n");
            }
            return;
        }
    }
    uint32_t mask = action.streams ? BIT(CODE) : action.added & ~action.removed;
    if (mask == 0 && !action.stops && action.mbytes == 0) {
        printf("profiler: that leaves nothing to trace; the file help lists what there is\n");
        return;
    }
    if (action.mbytes != 0 && !recorder_resize(action.mbytes * PAGES_PER_MBYTE)) {
        return;
    }
    recorder_start(action.stops || mask == 0 ? RECORDER_OFF
                   : action.streams          ? RECORDER_UART
                   : action.wraps            ? RECORDER_WRAP
                                             : RECORDER_UNTIL_FULL,
                   mask & BIT(BACKTRACE) ? mask & ~BIT(CODE) : mask);
}

static void read_help(const struct kernel_file *file, struct writer *out)
{
    (void)file;
    writer_printf(out, "Write words to action, let it run, and read csv, statistic, totalcall or "
                       "totalweight.\n\nwhat to trace (put no in front to leave it out):\n");
    for (const struct option *option = options; option->name != NULL; option++) {
        writer_printf(out, "%-10s - %s\n", option->name, option->help);
    }
    writer_printf(out,
                  "\nhow:\n"
                  "wrap       - overwrite the oldest records when the buffer is full\n"
                  "codeuart   - only samples, and send each over the UART\n"
                  "mbytes=N   - the buffer's size; it has %u pages now\n"
                  "stop\n\n",
                  recorder_pages());
    perform_print_help(out);
}

static void write_perform(const struct kernel_file *file, const char *text)
{
    (void)file;
    perform_command(text);
}

#define COUNTERS_HEADING "Performance-Counter - CORE0 "

static void read_perform(const struct kernel_file *file, struct writer *out)
{
    (void)file;
    writer_printf(out, COUNTERS_HEADING);
    perform_print_ratios(out);
}

static void read_performlist(const struct kernel_file *file, struct writer *out)
{
    (void)file;
    writer_printf(out, COUNTERS_HEADING);
    perform_print_rates(out);
}

static void read_csv(const struct kernel_file *file, struct writer *out)
{
    recorder_stop();
    if (recorder_count() != 0) {
        writer_printf(out, "# measure time %u msec, real cpu-cores 1 [0] cpu_ofs 0 vpes %u\n",
                      recorder_milliseconds(), sampled_cpus());
        read_performlist(file, out);
        report_csv_rows(recorder_at, out);
    }
}

static void read_statistic(const struct kernel_file *file, struct writer *out)
{
    (void)file;
    recorder_stop();
    report_statistic(recorder_at, out);
}

static void read_totalcall(const struct kernel_file *file, struct writer *out)
{
    (void)file;
    recorder_stop();
    report_totalcall(recorder_at, false, out);
}

static void read_totalweight(const struct kernel_file *file, struct writer *out)
{
    (void)file;
    recorder_stop();
    report_totalcall(recorder_at, true, out);
}

static void start_at_boot(const char *arguments)
{
    for (struct word word = word_next(&arguments); word.length != 0; word = word_next(&arguments)) {
        uint32_t mbytes = word_is(word, "boot_profiling") ? BOOT_MBYTES : 0;
        if (word_strip(&word, "boot_profiling=") && !word_number(word, &mbytes)) {
            printf("profiler: boot_profiling takes a number of megabytes, not '%.*s'\n",
                   WORD_ARGUMENTS(word));
        } else if (mbytes != 0) {
            recorder_resize((mbytes < BOOT_MOST_MBYTES ? mbytes : BOOT_MOST_MBYTES) *
                            PAGES_PER_MBYTE);
            recorder_start(RECORDER_UNTIL_FULL, ALL);
        }
    }
}

void front_end_start(const char *directory)
{
    static struct {
        const char *name;
        struct kernel_file file;
    } files[] = {
        {"action", {.write = write_action}},
        {"csv", {.read = read_csv}},
        {"help", {.read = read_help}},
        {"perform", {.read = read_perform, .write = write_perform}},
        {"performlist", {.read = read_performlist}},
        {"statistic", {.read = read_statistic}},
        {"totalcall", {.read = read_totalcall}},
        {"totalweight", {.read = read_totalweight}},
    };
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        file_add(&files[i].file, directory, files[i].name);
    }
    start_at_boot(machine_command_line());
}
