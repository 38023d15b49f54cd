/* pmusim list */
#include "pmusim/pmusim.h"
#include "tools/cli/commands.h"
#include "tools/support/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum subject { MACHINES, EVENTS, PROFILE_EVENTS };

struct list_options {
    bool has_subject;
    size_t subject;
    bool has_machine;
    size_t machine;
};

static bool take_subject(void *settings, const char *value, struct pmusim_error *error)
{
    static const char *const subjects[] = {
        [MACHINES] = "machines", [EVENTS] = "events", [PROFILE_EVENTS] = "profile-events", NULL};
    struct list_options *options = settings;
    if (options->has_subject) {
        return pmusim_fail(error, "unexpected '%s'; usage: pmusim list %s", value,
                           list_command.synopsis);
    }
    options->has_subject = true;
    return parse_choice(value, subjects, &options->subject, error);
}

static bool take_machine(void *settings, const char *value, struct pmusim_error *error)
{
    struct list_options *options = settings;
    options->has_machine = true;
    return pmusim_find_machine(value, &options->machine, error);
}

static void print_events(size_t machine)
{
    static const char *const fidelities[] = {
        [PMUSIM_EXACT] = "exact",
        [PMUSIM_MODELLED] = "modelled",
        [PMUSIM_NOT_MODELLED] = "not modelled",
    };
    struct pmusim_event_info event;
    int width = 0;
    for (size_t i = 0; pmusim_event_info(machine, i, &event); i++) {
        int length = (int)strlen(event.name);
        width = length > width ? length : width;
    }
    for (size_t i = 0; pmusim_event_info(machine, i, &event); i++) {
        printf("  0x%-6.2" PRIx32 " %-*s  %-12s  %s\n", event.code, width, event.name,
               fidelities[event.fidelity], event.description);
    }
}

static int list_main(int argc, char **argv)
{
    struct list_options options = {.subject = MACHINES};
    int status = 0;
    if (!command_parse(&list_command, argc, argv, &options, &status)) {
        return status;
    }
    for (enum pmusim_event event = 0; options.subject == PROFILE_EVENTS && event < PMUSIM_EVENT_END;
         event++) {
        if (pmusim_event_name(event) != NULL) {
            puts(pmusim_event_name(event));
        }
    }
    struct pmusim_machine_info machine;
    for (size_t i = 0; options.subject != PROFILE_EVENTS && pmusim_machine_info(i, &machine); i++) {
        if (options.has_machine && i != options.machine) {
            continue;
        }
        printf("%-10s %s\n", machine.name, machine.description);
        if (options.subject == EVENTS) {
            print_events(i);
        }
    }
    return 0;
}

static const struct command_option list_option_table[] = {
    {"machine", "NAME", "only this machine (default: all)", take_machine, 'm'},
    {0},
};

const struct command list_command = {
    .name = "list",
    .synopsis = "[machines|events|profile-events] [-m NAME]",
    .summary = "List the machines, their counter events, or what a profile can count",
    .details = "An event is shown with its code, name, fidelity and meaning. The fidelities:\n"
               "  exact         the architecture defines the count\n"
               "  modelled      it comes from a documented model, not from silicon\n"
               "  not modelled  selecting the event counts nothing and warns\n",
    .options = {list_option_table},
    .take_operand = take_subject,
    .main = list_main,
};
