#include "tools/run/run_options.h"

#include "tools/analysis/report/writers.h"
#include "tools/linux/firmware.h"
#include "tools/support/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct pmusim_options *machine_of(void *settings)
{
    return &((struct run_options *)settings)->machine;
}

bool run_options_take_guest(void *settings, const char *value, struct pmusim_error *error)
{
    struct run_options *options = settings;
    if (options->machine.guest != NULL) {
        return pmusim_fail(error,
                           "run takes one guest, not both '%s' and '%s'; give a guest its "
                           "arguments with --append",
                           options->machine.guest, value);
    }
    options->machine.guest = value;
    return *value != '\0' || pmusim_fail(error, "the guest's file name is empty");
}

static bool take_machine(void *settings, const char *value, struct pmusim_error *error)
{
    size_t index = 0;
    machine_of(settings)->machine = value;
    return pmusim_find_machine(value, &index, error);
}

static bool take_memory(void *settings, const char *value, struct pmusim_error *error)
{
    return parse_memory_size(value, &machine_of(settings)->memory, error);
}

static bool take_firmware(void *settings, const char *value, struct pmusim_error *error)
{
    (void)error;
    machine_of(settings)->firmware = value;
    return true;
}

static bool take_append(void *settings, const char *value, struct pmusim_error *error)
{
    (void)error;
    machine_of(settings)->append = value;
    return true;
}

/* Adds a module whose text the caller fills in. */
static char *add_module(struct run_options *options, size_t size)
{
    size_t count = options->machine.module_count;
    char **modules = reallocarray(options->modules, count + 1, sizeof modules[0]);
    if (modules == NULL) {
        return NULL;
    }
    options->modules = modules;
    options->machine.modules = (const char *const *)modules;
    modules[count] = calloc(size, 1);
    options->machine.module_count++;
    return modules[count];
}

/* As in QEMU, commas separate modules and ",," is a comma. A value that names an existing file
 * is not split. */
static bool take_initrd(void *settings, const char *value, struct pmusim_error *error)
{
    bool is_list = access(value, F_OK) != 0;
    const char *rest = value;
    do {
        char *module = add_module(settings, strlen(rest) + 1);
        if (module == NULL) {
            return pmusim_fail(error, "out of memory");
        }
        for (char *end = module; *rest != '\0'; *end++ = *rest++) {
            if (is_list && *rest == ',') {
                if (rest[1] != ',') {
                    break;
                }
                rest++;
            }
        }
        if (*module == '\0') {
            return pmusim_fail(error, "'%s' has a module with no file name", value);
        }
    } while (*rest++ != '\0');
    return true;
}

static bool take_engine(void *settings, const char *value, struct pmusim_error *error)
{
    static const char *const engines[] = {
        [PMUSIM_ENGINE_FAST] = "fast", [PMUSIM_ENGINE_STEP] = "step", NULL};
    size_t index = 0;
    bool is_valid = parse_choice(value, engines, &index, error);
    machine_of(settings)->engine = (enum pmusim_engine)index;
    return is_valid;
}

static bool take_timing(void *settings, const char *value, struct pmusim_error *error)
{
    static const char *const models[] = {"simple", "detailed", NULL};
    size_t index = 0;
    bool is_valid = parse_choice(value, models, &index, error);
    machine_of(settings)->detailed_timing = index != 0;
    return is_valid;
}

static bool take_skid(void *settings, const char *value, struct pmusim_error *error)
{
    struct pmusim_options *machine = machine_of(settings);
    return parse_range(value, &machine->skid_min, &machine->skid_max, error);
}

static bool take_seed(void *settings, const char *value, struct pmusim_error *error)
{
    return parse_number(value, &machine_of(settings)->seed, error);
}

static bool take_count(const char *value, uint32_t most, uint32_t *count,
                       struct pmusim_error *error)
{
    uint64_t number = 0;
    bool is_valid = parse_number(value, &number, error) && number >= 1 && number <= most;
    *count = (uint32_t)number;
    return is_valid || pmusim_fail(error, "'%s' is not a number from 1 to %" PRIu32, value, most);
}

static bool take_cpus(void *settings, const char *value, struct pmusim_error *error)
{
    return take_count(value, PMUSIM_MAX_CPUS, &machine_of(settings)->cpus, error);
}

static bool take_quantum(void *settings, const char *value, struct pmusim_error *error)
{
    return take_count(value, UINT32_MAX, &machine_of(settings)->quantum, error);
}

static bool take_exception_level(void *settings, const char *value, struct pmusim_error *error)
{
    return take_count(value, 2, &machine_of(settings)->exception_level, error);
}

static bool take_no_wrap_interrupt(void *settings, const char *value, struct pmusim_error *error)
{
    (void)value, (void)error;
    machine_of(settings)->no_wrap_interrupt = true;
    return true;
}

static bool take_ignore_msrs(void *settings, const char *value, struct pmusim_error *error)
{
    (void)value, (void)error;
    machine_of(settings)->ignore_msrs = true;
    return true;
}

static bool take_max_insns(void *settings, const char *value, struct pmusim_error *error)
{
    struct run_options *options = settings;
    return parse_number(value, &options->limit, error);
}

static bool take_verify(void *settings, const char *value, struct pmusim_error *error)
{
    (void)value, (void)error;
    struct run_options *options = settings;
    options->verify = true;
    return true;
}

static bool take_lint(void *settings, const char *value, struct pmusim_error *error)
{
    (void)value, (void)error;
    struct run_options *options = settings;
    options->lint = true;
    return true;
}

static bool take_explain(void *settings, const char *value, struct pmusim_error *error)
{
    struct run_options *options = settings;
    options->explain = true;
    return take_lint(settings, value, error);
}

static bool take_strict(void *settings, const char *value, struct pmusim_error *error)
{
    (void)value, (void)error;
    struct run_options *options = settings;
    options->strict = true;
    return true;
}

static bool take_stats(void *settings, const char *value, struct pmusim_error *error)
{
    struct run_options *options = settings;
    options->stats_path = value;
    return *value != '\0' || pmusim_fail(error, "the file name is empty; - stands for stdout");
}

static bool take_record(void *settings, const char *value, struct pmusim_error *error)
{
    ((struct run_options *)settings)->record_path = value;
    return (*value != '\0' && strcmp(value, "-") != 0) ||
           pmusim_fail(error, "name a file; stdout belongs to the guest");
}

static bool take_gdb(void *settings, const char *value, struct pmusim_error *error)
{
    uint64_t port = 0;
    bool is_valid = parse_number(value, &port, error) && port <= UINT16_MAX;
    ((struct run_options *)settings)->gdb_port = (uint16_t)port;
    return is_valid || pmusim_fail(error, "'%s' is not a port from 0 to 65535", value);
}

static bool take_profile(void *settings, const char *value, struct pmusim_error *error)
{
    struct run_options *options = settings;
    profile_writer *writer = writer_for(value, error);
    options->collector.disassembles |= writer == write_html;
    options->collector.keeps_instructions |= writer == write_pprof;
    options->collector.keeps_timeline |= writer == write_html || writer == write_perfetto;
    options->collector.finds_lines |=
        writer == write_html || writer == write_callgrind || writer == write_pprof;
    strings_add_copy(&options->profile_paths, value);
    return writer != NULL;
}

static bool add_event(enum pmusim_event *events, uint32_t *count, const char *name,
                      struct pmusim_error *error)
{
    for (enum pmusim_event event = 0; event < PMUSIM_EVENT_END; event++) {
        if (pmusim_event_name(event) != NULL && strcmp(name, pmusim_event_name(event)) == 0) {
            for (uint32_t i = 0; i < *count; i++) {
                if (events[i] == event) {
                    return pmusim_fail(error, "'%s' is named twice", name);
                }
            }
            events[(*count)++] = event;
            return true;
        }
    }
    return pmusim_fail(error, "there is no event '%s'; 'pmusim list profile-events' has them",
                       name);
}

static bool take_events(enum pmusim_event events[PMUSIM_EVENT_END], uint32_t *count,
                        const char *value, struct pmusim_error *error)
{
    char *names = must(strdup(value));
    bool is_valid = true;
    *count = 0;
    for (char *rest = names; is_valid && rest != NULL;) {
        is_valid = add_event(events, count, strsep(&rest, ","), error);
    }
    free(names);
    return is_valid;
}

static bool take_profile_events(void *settings, const char *value, struct pmusim_error *error)
{
    struct collector_options *options = &((struct run_options *)settings)->collector;
    return take_events(options->events, &options->event_count, value, error);
}

static bool take_stats_events(void *settings, const char *value, struct pmusim_error *error)
{
    struct event_list *list = &((struct run_options *)settings)->stats_events;
    return take_events(list->items, &list->count, value, error);
}

static bool take_profile_depth(void *settings, const char *value, struct pmusim_error *error)
{
    uint64_t depth = 0;
    bool is_valid = parse_number(value, &depth, error) && depth >= 1 && depth <= MAX_PATH_DEPTH;
    ((struct run_options *)settings)->collector.depth = (uint32_t)depth;
    return is_valid ||
           pmusim_fail(error, "'%s' is not a depth from 1 to %d", value, MAX_PATH_DEPTH);
}

static bool take_profile_source(void *settings, const char *value, struct pmusim_error *error)
{
    static const char *const choices[] = {"text", "none", NULL};
    size_t index = 0;
    bool is_valid = parse_choice(value, choices, &index, error);
    ((struct run_options *)settings)->omits_source = index != 0;
    return is_valid;
}

static bool take_sample_vector(void *settings, const char *value, struct pmusim_error *error)
{
    struct collector_options *options = &((struct run_options *)settings)->collector;
    uint64_t vector = 0;
    options->samples_by_timer = parse_number(value, &vector, error) && vector <= UINT16_MAX;
    options->timer_vector = (uint32_t)vector;
    return options->samples_by_timer ||
           pmusim_fail(error, "'%s' is not an interrupt's number", value);
}

const struct command_option guest_option_table[] = {
    {"initrd", "FILE", "Linux's initrd, or modules: 'FILE ARGUMENTS', with commas", take_initrd, 0},
    {"ignore-msrs", NULL, "an unknown MSR warns and reads as 0, with no fault", take_ignore_msrs,
     0},
    {"no-wrap-interrupt", NULL, "on bf537, a counter wraps without a hardware error",
     take_no_wrap_interrupt, 0},
    {0},
};

const struct command_option machine_option_table[] = {
    {"machine", "NAME", "one from 'pmusim list' (default: from the file)", take_machine, 'm'},
    {"append", "TEXT", "the guest's command line", take_append, 0},
    {"firmware", "FILE", "RISC-V: run this first, as OpenSBI's fw_dynamic.bin", take_firmware, 0},
    {"memory", "SIZE", "RAM, as 64M or 2G; a bare number is MiB", take_memory, 0},
    {"cpus", "N", "how many CPUs the machine has (default: 1)", take_cpus, 0},
    {"quantum", "N", "the cycles in a CPU's turn (default: 20000)", take_quantum, 0},
    {"el", "N", "AArch64: start at this exception level, 1 or 2 (default: 1)", take_exception_level,
     0},
    {"timing", "simple|detailed", "one cycle an instruction (default), or add miss penalties",
     take_timing, 0},
    {0},
};

const struct command_option skid_option_table[] = {
    {"skid", "N|A..B", "delay overflow interrupts by so many instructions", take_skid, 0},
    {"seed", "N", "for a range of skids, and the CPUs' turns (default: 0)", take_seed, 0},
    {0},
};

const struct command_option execution_option_table[] = {
    {"engine", "fast|step", "whole blocks (default), or one instruction at a time", take_engine, 0},
    {"max-insns", "N", "stop after N instructions and traps", take_max_insns, 0},
    {"sample-vector", "N", "in a profile, each interrupt N is a sample by the guest",
     take_sample_vector, 0},
    {0},
};

const struct command_option observer_option_table[] = {
    {"verify", NULL, "check the PMU and the guest's claims against ground truth", take_verify, 0},
    {"lint", NULL, "explain how the guest misuses its PMU", take_lint, 0},
    {"explain", NULL, "as --lint, and print each counter's chain from event to sample",
     take_explain, 0},
    {"strict", NULL, "fail if there was a warning, lint's included", take_strict, 0},
    {"stats", "FILE", "write the true totals as JSON; - is stdout", take_stats, 0},
    {"stats-events", "LIST", "count these events there too, with commas", take_stats_events, 0},
    {"profile", "FILE", "write the true profile: .html, .folded, .callgrind, .pprof, .json, or -",
     take_profile, 0},
    {"profile-events", "LIST", "its events, with commas (default: those of --stats)",
     take_profile_events, 0},
    {"profile-depth", "N", "keep N functions of each chain of calls; 1 is flat and fastest",
     take_profile_depth, 0},
    {"profile-source", "none", "leave source text out of its page (default: text)",
     take_profile_source, 0},
    {"record", "FILE", "write a trace, which replays without any other file", take_record, 0},
    {"gdb", "PORT", "wait for GDB on this port of localhost; 0 picks one", take_gdb, 0},
    {0},
};

const struct command_option *run_option_named(const char *name)
{
    const struct command_option *tables[] = {guest_option_table, machine_option_table,
                                             skid_option_table, execution_option_table,
                                             observer_option_table};
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++) {
        for (const struct command_option *option = tables[i]; option->name != NULL; option++) {
            if (strcmp(option->name, name) == 0) {
                return option;
            }
        }
    }
    return NULL;
}

struct run_options run_options_default(void)
{
    return (struct run_options){
        .machine.find_firmware = firmware_find, .gdb_port = -1, .limit = PMUSIM_NO_LIMIT};
}

size_t run_output_count(const struct run_options *options)
{
    return 2 + options->profile_paths.count;
}

struct run_output run_output_at(const struct run_options *options, size_t index)
{
    return index == 0   ? (struct run_output){"--stats", options->stats_path}
           : index == 1 ? (struct run_output){"--record", options->record_path}
                        : (struct run_output){"--profile", options->profile_paths.items[index - 2]};
}

void run_options_free(struct run_options *options)
{
    for (size_t i = 0; i < options->machine.module_count; i++) {
        free(options->modules[i]);
    }
    free(options->modules);
    strings_free(&options->profile_paths);
}
