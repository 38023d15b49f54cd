/* The commands and reports of `perform` and `performlist`. */
#include "kernel/port.h"
#include "kernel/words.h"
#include "profilers/avm/perform.h"
#include "runtime/string.h"

enum keyword {
    HELP,
    OPTIONS,
    READCONFIG,
    SET,
    MODE,
    START,
    STOP,
    SIMPLE,
    CORE,
    CPU,
    PER_TC,
    PERFORM_TC,
    PERFORM_CPU,
    KEYWORD_COUNT,
};

/* Those from CORE on choose among cores and threads, of which there is one. */
static const struct {
    const char *name;
    uint32_t number_count;
    uint32_t most; /* of its first number */
} keywords[KEYWORD_COUNT] = {
    {"help", 0, 0},
    {"options", 0, 0},
    {"readconfig", 1, 0},
    {"set", 2, UINT32_MAX},
    {"mode", 1, LEVELS_COUNT - 1},
    {"start", 0, 0},
    {"stop", 0, 0},
    {"simple", 0, 0},
    {"core", 1, 0},
    {"cpu", 1, 0},
    {"per_tc", 1, 0},
    {"perform_tc", 1, 1},
    {"perform_cpu", 1, 1},
};

struct command {
    bool has[KEYWORD_COUNT];
    uint32_t numbers[KEYWORD_COUNT][2];
};

void perform_print_help(struct writer *out)
{
    writer_printf(out,
                  "commands for perform:\n"
                  "options           - list the events\n"
                  "readconfig 0      - show what each counter counts\n"
                  "set COUNTER EVENT - choose a counter's event, and zero it\n"
                  "%s"
                  "start [simple]    - count every event in turn, or only the chosen ones\n"
                  "stop\n",
                  chip.has_levels
                      ? "mode 0|1|2        - count everywhere, in user mode, or in the kernel\n"
                      : "");
}

static bool parse(const char *text, struct command *command)
{
    for (struct word word = word_next(&text); word.length != 0; word = word_next(&text)) {
        uint32_t key = 0;
        while (key < KEYWORD_COUNT && !word_is(word, keywords[key].name)) {
            key++;
        }
        if (key == KEYWORD_COUNT || (key == MODE && !chip.has_levels)) {
            printf("profiler: perform has no command '%.*s'; try help\n", WORD_ARGUMENTS(word));
            return false;
        }
        command->has[key] = true;
        for (uint32_t i = 0; i < keywords[key].number_count; i++) {
            if (!word_number(word_next(&text), &command->numbers[key][i])) {
                printf("profiler: %s lacks a decimal number\n", keywords[key].name);
                return false;
            }
        }
        if (command->numbers[key][0] > keywords[key].most) {
            printf("profiler: %s goes up to %u\n", keywords[key].name, keywords[key].most);
            return false;
        }
    }
    return true;
}

static bool set_event(uint32_t counter, uint32_t code)
{
    if (counter >= chip.counter_count) {
        printf("profiler: there is no counter %u; the last is %u\n", counter,
               chip.counter_count - 1);
        return false;
    }
    const struct chip_event *event = perform_find_event(counter, code);
    if (event == NULL) {
        printf("profiler: counter %u has no event %u; options lists them\n", counter, code);
        return false;
    }
    perform_set_event(counter, event);
    return true;
}

static void print_options(void)
{
    for (const struct chip_event *event = chip.events; event->name != NULL; event++) {
        printf("%3u %-22s on counters", event->code, event->name);
        for (uint32_t rest = event->counters; rest != 0; rest &= rest - 1) {
            printf(" %d", __builtin_ctz(rest));
        }
        printf("\n");
    }
}

void perform_command(const char *text)
{
    struct command command = {0};
    if (!parse(text, &command) ||
        (command.has[SET] && !set_event(command.numbers[SET][0], command.numbers[SET][1]))) {
        return;
    }
    if (command.has[MODE]) {
        perform_set_levels(command.numbers[MODE][0]);
    }
    if (command.has[STOP]) {
        perform_set_state(PERFORM_STOPPED);
    } else if (command.has[START]) {
        perform_set_state(command.has[SIMPLE] ? PERFORM_SIMPLE : PERFORM_ROTATING);
    }
    if (command.has[HELP]) {
        perform_print_help(&console_writer);
    }
    if (command.has[OPTIONS]) {
        print_options();
    }
    for (uint32_t i = 0; command.has[READCONFIG] && i < chip.counter_count; i++) {
        printf("counter %u: %3u %s\n", i, perform_fixed_event(i)->code,
               perform_fixed_event(i)->name);
    }
}

/* Events a second, from the time for which it had a counter. False if it never had one. */
static bool get_rate(const struct chip_event *event, uint64_t *rate)
{
    struct perform_total total = perform_total(event);
    while (total.count > UINT32_MAX) {
        total.count /= 2;
        total.clocks /= 2;
    }
    *rate = total.clocks != 0 ? total.count * CLOCK_MEGAHERTZ * 1000000 / total.clocks : 0;
    return total.clocks != 0;
}

static bool get_named_rate(const char *name, uint64_t *rate)
{
    const struct chip_event *event = chip.events;
    while (strcmp(event->name, name) != 0) {
        event++;
    }
    return get_rate(event, rate);
}

void perform_print_rates(struct writer *out)
{
    writer_printf(out, "in millions a second:\n");
    for (const struct chip_event *event = chip.events; event->name != NULL; event++) {
        uint64_t rate = 0;
        if (get_rate(event, &rate)) {
            writer_printf(out, "%-22s %4u.%06u\n", event->name, (uint32_t)(rate / 1000000),
                          (uint32_t)(rate % 1000000));
        }
    }
}

void perform_print_ratios(struct writer *out)
{
    writer_printf(out, "ratios:\n");
    for (const struct chip_ratio *ratio = chip.ratios; ratio->name != NULL; ratio++) {
        uint64_t part = 0;
        uint64_t whole = 0;
        if (get_named_rate(ratio->part, &part) && get_named_rate(ratio->whole, &whole) &&
            whole != 0) {
            writer_printf(out, "%-22s %4u.%04u\n", ratio->name, (uint32_t)(part / whole),
                          (uint32_t)(part * 10000 / whole % 10000));
        }
    }
}
