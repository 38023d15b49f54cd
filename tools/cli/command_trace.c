/* pmusim trace */
#include "common/number.h"
#include "tools/cli/commands.h"
#include "tools/support/message.h"
#include "tools/support/status.h"
#include "tools/support/values.h"
#include "tools/trace/commands.h"
#include "tools/trace/print.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum action { INFO, DUMP, DIFF };

static const char *const actions[] = {"info", "dump", "diff", NULL};

struct trace_options {
    size_t action;
    size_t operand_count; /* including the action */
    const char *paths[2];
    struct dump_request dump;
    bool has_dump_option;
};

static size_t path_count(const struct trace_options *options)
{
    return options->action == DIFF ? 2 : 1;
}

static bool take_operand(void *settings, const char *value, struct pmusim_error *error)
{
    struct trace_options *options = settings;
    if (options->operand_count++ == 0) {
        return parse_choice(value, actions, &options->action, error);
    }
    if (options->operand_count > 1 + path_count(options)) {
        return pmusim_fail(error, "'%s' is one file too many for trace %s", value,
                           actions[options->action]);
    }
    options->paths[options->operand_count - 2] = value;
    return true;
}

static struct dump_request *dump_of(void *settings)
{
    struct trace_options *options = settings;
    options->has_dump_option = true;
    return &options->dump;
}

static bool take_from(void *settings, const char *value, struct pmusim_error *error)
{
    return parse_number(value, &dump_of(settings)->from, error);
}

static bool take_to(void *settings, const char *value, struct pmusim_error *error)
{
    return parse_number(value, &dump_of(settings)->to, error);
}

static bool take_json(void *settings, const char *value, struct pmusim_error *error)
{
    (void)value, (void)error;
    dump_of(settings)->as_json = true;
    return true;
}

static bool take_kinds(void *settings, const char *value, struct pmusim_error *error)
{
    enum { FIRST = TRACE_START + 1, COUNT = DUMP_KIND_COUNT - FIRST };
    const char *names[COUNT + 2] = {[DUMP_INSTRUCTIONS - FIRST] = "instruction", "trap", "all"};
    for (size_t kind = FIRST; kind < TRACE_KIND_COUNT; kind++) {
        names[kind - FIRST] = trace_layouts[kind].name;
    }
    bool is_valid = true;
    do {
        char *name = must(strndup(value, strcspn(value, ",")));
        size_t index = 0;
        is_valid = parse_choice(name, names, &index, error);
        dump_of(settings)->kinds |= index == COUNT ? UINT32_MAX : 1U << (FIRST + index);
        value += strlen(name);
        free(name);
    } while (is_valid && *value++ != '\0');
    return is_valid;
}

static int print_info(const struct trace *trace)
{
    const struct trace_record *last = &trace->last;
    struct strings setup = describe_setup(trace);
    printf("format %" PRIu32 "\n", trace->format);
    for (size_t i = 0; i < setup.count; i++) {
        printf("%s\n", setup.items[i]);
    }
    strings_free(&setup);
    printf("steps %s to %s\n", grouped(trace->start).text, grouped(last->steps).text);
    for (enum trace_kind kind = TRACE_START + 1; kind < TRACE_KIND_COUNT; kind++) {
        if (kind != TRACE_END && trace->counts[kind] != 0) {
            printf("%15s %s record%s\n", grouped(trace->counts[kind]).text,
                   trace_layouts[kind].name, trace->counts[kind] == 1 ? "" : "s");
        }
    }
    static const char *const endings[] = {
        [ENDED_BY_LIMIT] = "a limit was reached",
        [ENDED_BY_REQUEST] = "the run was interrupted",
        [ENDED_BY_CRASH] = "the guest crashed",
        [ENDED_BY_DEADLOCK] = "the guest halted for good",
    };
    uint64_t reason = last->values[END_REASON];
    if (last->kind != TRACE_END || reason > ENDED_BY_DEADLOCK) {
        printf("the trace is cut short: its recorder did not finish\n");
    } else if (reason == ENDED_BY_GUEST) {
        printf("the guest exited with %" PRIu64 "\n", last->values[END_CODE]);
    } else {
        printf("%s\n", endings[reason]);
    }
    return 0;
}

static int act(struct trace_options *options)
{
    struct pmusim_error error;
    struct trace *first = trace_open(options->paths[0], &error);
    struct trace *second =
        first != NULL && options->action == DIFF ? trace_open(options->paths[1], &error) : NULL;
    options->dump.kinds =
        options->dump.kinds != 0 ? options->dump.kinds : (1U << TRACE_KIND_COUNT) - 1;
    int status = first == NULL             ? refuse(&error)
                 : options->action == INFO ? print_info(first)
                 : options->action == DUMP ? dump_trace(first, &options->dump)
                 : second == NULL          ? refuse(&error)
                                           : diff_traces(first, second);
    trace_close(first);
    trace_close(second);
    return status;
}

static int trace_main(int argc, char **argv)
{
    struct trace_options options = {.dump.to = UINT64_MAX};
    int status = 0;
    if (!command_parse(&trace_command, argc, argv, &options, &status)) {
        return status;
    }
    if (options.operand_count != 1 + path_count(&options)) {
        say("too few arguments; usage: pmusim trace %s", trace_command.synopsis);
    } else if (options.has_dump_option && options.action != DUMP) {
        say("trace %s takes no options; they are for trace dump", actions[options.action]);
    } else if (options.dump.from > options.dump.to) {
        say("--from is after --to");
    } else {
        return act(&options);
    }
    return STATUS_BAD_INPUT;
}

static const struct command_option trace_option_table[] = {
    {"from", "STEP", "dump from this step on", take_from, 0},
    {"to", "STEP", "and up to this one", take_to, 0},
    {"kind", "KIND,...", "only these (default: all that the file holds)", take_kinds, 0},
    {"json", NULL, "dump JSON Lines", take_json, 0},
    {0},
};

const struct command trace_command = {
    .name = "trace",
    .synopsis = "info TRACE | dump [OPTIONS] TRACE | diff TRACE TRACE",
    .summary = "Describe, print or compare traces",
    .details =
        "A step is an instruction or a trap. The kinds are input, output, read, write, counter,\n"
        "overflow, request, interrupt, exchange, checkpoint and end. With instruction, trap or\n"
        "all, dump replays the trace to show each step.\n"
        "\n"
        "diff exits with 0 if the traces are the same, and with 1 if not.\n",
    .options = {trace_option_table},
    .take_operand = take_operand,
    .main = trace_main,
};
