#include "tools/gdb/monitor.h"

#include "common/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "monitor pmu                    the counters, their chains and the PMU's registers\n"
    "monitor controller             the interrupt controller's registers\n"
    "monitor when                   the step, the time and the true totals\n"
    "monitor break overflow         stop after each overflow, in either direction\n"
    "monitor delete overflow        no longer\n"
    "monitor goto STEP              go there; then say 'maintenance flush register-cache'\n";

static void print_counter(size_t index, const struct pmusim_counter *counter, FILE *out)
{
    static const char *const reasons[] = {
        [PMUSIM_IDLE_NONE] = "counting",
        [PMUSIM_IDLE_UNPROGRAMMED] = "not programmed",
        [PMUSIM_IDLE_DISABLED] = "disabled",
        [PMUSIM_IDLE_NO_LEVEL] = "counting at no privilege level",
        [PMUSIM_IDLE_NO_POWER] = "without power",
        [PMUSIM_IDLE_UNKNOWN_EVENT] = "set to an event that the chip lacks",
        [PMUSIM_IDLE_UNMODELLED_EVENT] = "set to an event that is not modelled",
    };
    const struct pmusim_counter_settings *settings = &counter->settings;
    fprintf(out, "counter %zu = 0x%0*" PRIx64 ", %s", index, (settings->width + 3) / 4,
            counter->value, reasons[settings->idle]);
    if (settings->idle != PMUSIM_IDLE_UNPROGRAMMED) {
        fprintf(out, ": %s (0x%" PRIx32 "), in",
                counter->event_name != NULL ? counter->event_name : "event", settings->event_code);
        for (enum pmusim_level level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
            if (settings->levels & PMUSIM_LEVEL_BIT(level)) {
                fprintf(out, " %s", pmusim_level_name(level));
            }
        }
    }
    if (settings->threshold != 0) {
        fprintf(out, ", cycles with %s %u", settings->invert ? "fewer than" : "at least",
                settings->threshold);
    }
    fprintf(out, "%s%s%s\n", settings->edge ? ", edges" : "",
            settings->interrupts ? ", interrupts" : "",
            counter->has_overflowed ? ", has overflowed" : "");
}

static void print_pmu(struct pmusim *machine, const struct pmusim_lint *lint, FILE *out)
{
    struct pmusim_counter counter;
    for (size_t i = 0; pmusim_read_counter(machine, i, &counter); i++) {
        print_counter(i, &counter, out);
        if (counter.settings.idle != PMUSIM_IDLE_UNPROGRAMMED || counter.value != 0) {
            pmusim_print_chain(machine, i, lint, out);
        }
    }
    struct pmusim_pmu_register found;
    for (size_t i = 0; pmusim_read_pmu_register(machine, i, &found); i++) {
        fprintf(out, "%-24s (0x%" PRIx64 ") = 0x%" PRIx64 "\n", found.name, found.address,
                found.value);
    }
}

static void print_controller(struct pmusim *machine, FILE *out)
{
    struct pmusim_controller_register found;
    size_t count = 0;
    for (; pmusim_read_controller_register(machine, count, &found); count++) {
        if (found.is_readable) {
            fprintf(out, "%-24s (0x%" PRIx64 ") = 0x%" PRIx64 "\n", found.name, found.address,
                    found.value);
        }
    }
    if (count == 0) {
        fputs("On this machine, the PMU's interrupt goes straight to the core.\n", out);
    }
}

static void print_when(const struct pmusim *machine, FILE *out)
{
    struct pmusim_stats stats;
    pmusim_stats(machine, &stats);
    fprintf(out, "step %" PRIu64 ", time %" PRIu64 "\n", pmusim_steps(machine),
            pmusim_time(machine));
    for (enum pmusim_event event = 0; event < PMUSIM_FIRST_ON_DEMAND_EVENT; event++) {
        fprintf(
            out, "%20s %s\n",
            grouped(pmusim_total(&stats.totals, PMUSIM_EVENT_BIT(event), PMUSIM_ALL_LEVELS)).text,
            pmusim_event_name(event));
    }
    fprintf(out, "%20s overflows\n", grouped(stats.overflows).text);
}

uint64_t monitor_run(const char *line, struct pmusim *machine, const struct pmusim_lint *lint,
                     struct stops *stops, FILE *out)
{
    char verb[16] = "";
    char object[32] = "";
    sscanf(line, "%15s %31s", verb, object);
    if (strcmp(verb, "goto") == 0 && *object != '\0' &&
        object[strspn(object, "0123456789,")] == '\0') {
        uint64_t steps = 0;
        for (const char *digit = object; *digit != '\0'; digit++) { /* as steps are printed */
            steps = *digit == ',' ? steps : steps * 10 + (uint64_t)(*digit - '0');
        }
        return steps;
    }
    if (strcmp(verb, "pmu") == 0) {
        print_pmu(machine, lint, out);
    } else if (strcmp(verb, "controller") == 0) {
        print_controller(machine, out);
    } else if (strcmp(verb, "when") == 0) {
        print_when(machine, out);
    } else if (strcmp(object, "overflow") == 0 &&
               (strcmp(verb, "break") == 0 || strcmp(verb, "delete") == 0)) {
        stops->at_overflows = strcmp(verb, "break") == 0;
        fprintf(out, "An overflow %s the guest.\n",
                stops->at_overflows ? "now stops" : "no longer stops");
    } else {
        fputs(help, out);
    }
    return PMUSIM_NO_LIMIT;
}
