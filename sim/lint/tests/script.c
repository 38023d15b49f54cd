#include "sim/lint/tests/script.h"

#include "common/links.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct pmusim_totals *totals(void *context, uint32_t cpu)
{
    (void)cpu;
    const struct script *script = context;
    return &script->totals;
}

/* Its counters keep no values. The rules that need them are tested on real chips. */
static bool no_counter(void *context, uint32_t cpu, size_t index, struct pmusim_counter *found)
{
    (void)context, (void)cpu, (void)index, (void)found;
    return false;
}

static bool chain(void *context, uint32_t cpu, size_t counter, struct pmusim_chain *chain)
{
    static const char *const causes[] = {
        [PMUSIM_IDLE_DISABLED] = "no enable",        [PMUSIM_IDLE_NO_LEVEL] = "no level",
        [PMUSIM_IDLE_NO_POWER] = "no power",         [PMUSIM_IDLE_UNKNOWN_EVENT] = "no such event",
        [PMUSIM_IDLE_UNMODELLED_EVENT] = "no model",
    };
    (void)cpu;
    const struct script *script = context;
    enum pmusim_idle idle = script->settings[counter].idle;
    chain->count = 0;
    LINK(chain, ENABLE, NEEDS(idle == PMUSIM_IDLE_NONE, 0, 0), .name = "CONTROL",
         .cause = causes[idle], .remedy = "mend it");
    LINK(chain, COUNT, HOLDS(0, 0), .name = "COUNT");
    LINK(chain, ACCEPT, NEEDS(false, 0, 0), .name = "LVTPC",
         .cause = "LVTPC is still masked from the previous interrupt",
         .remedy = "the handler must clear bit 16");
    return true;
}

static uint64_t last_pc(void *context)
{
    const struct script *script = context;
    return script->pc;
}

static void describe(void *context, uint64_t address, char *text, size_t size)
{
    (void)context;
    snprintf(text, size, "pc+%" PRIu64, address - SCRIPT_START);
}

static struct pmusim_origin origin(void *context)
{
    const struct script *script = context;
    return script->origin;
}

int script_setup(void **state)
{
    struct script *script = calloc(1, sizeof *script);
    if (script == NULL) {
        return -1;
    }
    *state = script;
    struct pmusim_error error;
    const struct lint_view view = {.context = script,
                                   .cpu_count = 1,
                                   .has_core = true,
                                   .totals = totals,
                                   .counter = no_counter,
                                   .chain = chain,
                                   .describe = describe,
                                   .last_pc = last_pc,
                                   .origin = origin};
    script->lint = lint_create(&view, &error);
    assert_non_null(script->lint);
    script->observer = lint_observer(script->lint);
    script->pc = SCRIPT_START;
    for (uint32_t counter = 0; counter < SCRIPT_COUNTERS; counter++) {
        script->settings[counter].idle = PMUSIM_IDLE_UNPROGRAMMED;
        script->settings[counter].width = 32;
    }
    return 0;
}

int script_teardown(void **state)
{
    struct script *script = *state;
    pmusim_lint_destroy(script->lint);
    free(script);
    return 0;
}

void run(struct script *script, uint64_t instructions)
{
    script->totals.count[PMUSIM_INSTRUCTIONS][PMUSIM_KERNEL] += instructions;
}

static void send(struct script *script, struct pmusim_pmu_record record)
{
    record.origin = script->origin;
    script->observer.pmu(script->observer.context, &record);
}

void write_register(struct script *script, const char *name)
{
    run(script, 1);
    send(script, (struct pmusim_pmu_record){.action = PMUSIM_PMU_REGISTER_WRITE, .name = name});
}

void set_up(struct script *script, uint32_t counter, uint32_t event_code, enum pmusim_idle idle,
            bool interrupts)
{
    bool has_levels = idle != PMUSIM_IDLE_NO_LEVEL && idle != PMUSIM_IDLE_UNPROGRAMMED;
    script->settings[counter] = (struct pmusim_counter_settings){
        .events = idle == PMUSIM_IDLE_NONE ? PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) : 0,
        .levels = has_levels ? PMUSIM_ALL_LEVELS : 0,
        .idle = idle,
        .event_code = event_code,
        .width = 32,
        .interrupts = interrupts,
    };
    send(script, (struct pmusim_pmu_record){
                     .action = PMUSIM_PMU_COUNTER_SET_UP,
                     .counter = counter,
                     .settings = &script->settings[counter],
                 });
}

void emit(struct script *script, enum pmusim_pmu_action action, uint32_t counter, uint64_t value)
{
    send(script, (struct pmusim_pmu_record){
                     .action = action,
                     .counter = counter,
                     .value = value,
                     .settings = &script->settings[counter],
                     .name = "CONTROL",
                 });
}

void control(struct script *script, uint32_t counter, uint32_t event_code, enum pmusim_idle idle,
             bool interrupts)
{
    write_register(script, "CONTROL");
    set_up(script, counter, event_code, idle, interrupts);
}

void write_counter(struct script *script, uint32_t counter, int32_t value)
{
    write_register(script, "COUNT");
    emit(script, PMUSIM_PMU_COUNTER_WRITE, counter, (uint32_t)value);
}

void read_counter(struct script *script, uint32_t counter)
{
    emit(script, PMUSIM_PMU_COUNTER_READ, counter, 0);
    run(script, 1);
}

void clear_flag(struct script *script, uint32_t counter)
{
    write_register(script, "CONTROL");
    emit(script, PMUSIM_PMU_FLAG_CLEARED, counter, 0);
}

void overflow(struct script *script, uint32_t counter, enum pmusim_pmu_action delivery)
{
    emit(script, PMUSIM_PMU_OVERFLOW, counter, 0);
    send(script, (struct pmusim_pmu_record){.action = delivery});
}

void interrupt(struct script *script, uint64_t pc)
{
    script->observer.trap(script->observer.context, &(struct pmusim_trap){
                                                        .kind = PMUSIM_TRAP_INTERRUPT,
                                                        .from_pmu = true,
                                                        .level = PMUSIM_KERNEL,
                                                        .pc = pc,
                                                        .handler_pc = SCRIPT_HANDLER,
                                                    });
}

void expect_silence(struct script *script)
{
    pmusim_lint_finish(script->lint);
    pmusim_lint_print(script->lint, stderr);
    assert_null(pmusim_lint_finding(script->lint, 0));
}

const struct pmusim_finding *only_finding(struct script *script, enum pmusim_finding_kind kind,
                                          const char *part_of_text)
{
    pmusim_lint_finish(script->lint);
    const struct pmusim_finding *finding = pmusim_lint_finding(script->lint, 0);
    if (finding == NULL || pmusim_lint_finding(script->lint, 1) != NULL || finding->kind != kind ||
        strstr(finding->text, part_of_text) == NULL) {
        pmusim_lint_print(script->lint, stderr);
        fail_msg("expected one finding, with \"%s\"", part_of_text);
    }
    return finding;
}
