/* The options that say how to run a guest. */
#ifndef TOOLS_RUN_RUN_OPTIONS_H
#define TOOLS_RUN_RUN_OPTIONS_H

#include "pmusim/pmusim.h"
#include "tools/analysis/report/collector.h"
#include "tools/linux/counts.h"
#include "tools/linux/guest.h"
#include "tools/support/command.h"

struct run_options {
    struct pmusim_options machine; /* all but the console and the log */
    char **modules;                /* owned; `machine.modules` is a view of them */
    const char *stats_path;        /* or NULL */
    struct event_list stats_events;
    const char *record_path; /* or NULL */
    struct strings profile_paths;
    struct collector_options collector;
    int32_t gdb_port; /* or -1 */
    uint64_t limit;
    bool omits_source;
    bool verify;
    bool lint;
    bool explain;
    bool strict;
    const struct linux_guest *linux_guest; /* for observers; NULL unless the guest has an agent */
};

/* Groups of options, from which each command picks those that apply to it. The command's settings
 * have to be, or begin with, a struct run_options. */
extern const struct command_option guest_option_table[];
extern const struct command_option machine_option_table[];
extern const struct command_option skid_option_table[];
extern const struct command_option execution_option_table[];
extern const struct command_option observer_option_table[];

argument_handler run_options_take_guest;

/* Looks in all the groups. Returns NULL for an unknown name. */
const struct command_option *run_option_named(const char *name);

struct run_options run_options_default(void);
void run_options_free(struct run_options *options);

/* A file that the run is to write. */
struct run_output {
    const char *option;
    const char *path; /* or NULL */
};

size_t run_output_count(const struct run_options *options);
struct run_output run_output_at(const struct run_options *options, size_t index);

#endif
