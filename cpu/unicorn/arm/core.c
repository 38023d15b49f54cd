/* The ARM core: decides at each stop whether a trap, Unicorn or the core itself goes next. */
#include "cpu/unicorn/arm/cpu.h"

#include <stdlib.h>
#include <string.h>

static uint32_t waking_lines(struct core *core)
{
    (void)core;
    return PMUSIM_LINE_IRQ | PMUSIM_LINE_NMI;
}

static uint32_t open_lines(struct core *core)
{
    const struct arm_state *state = &arm_of(core)->state;
    if (state->pending.exception != EXCEPTION_NONE) {
        return 0;
    }
    return ((state->control & PSR_I) ? 0 : PMUSIM_LINE_IRQ) |
           ((state->control & PSR_F) ? 0 : PMUSIM_LINE_NMI);
}

static void run_instructions(struct arm_cpu *cpu)
{
    struct engine *engine = &cpu->risc.engine;
    enum engine_stop stop = risc_run(&cpu->risc);
    cpu->accesses_as_user = false;
    if (stop == STOP_HOST) {
        arm_execute(cpu);
    } else if (stop == STOP_REFUSED) {
        arm_raise(cpu, cpu->fault);
    } else if (stop == STOP_EXCEPTION) {
        arm_raise_unicorns(cpu);
    } else if (engine->stepping && engine->last_stepped != NULL) {
        cpu->state.if_then = advance_if_then(cpu->state.if_then);
    }
}

static enum core_status run(struct core *core, const struct pmusim_budget *budget, uint32_t lines)
{
    struct arm_cpu *cpu = arm_of(core);
    uint32_t due = lines & open_lines(core);
    engine_set_budget(&cpu->risc.engine, budget, EVENT(CYCLES));
    cpu->state.halted &= lines == 0;
    if (cpu->state.pending.exception != EXCEPTION_NONE) {
        arm_take_pending(cpu);
    } else if (due != 0) {
        arm_take_interrupt(cpu, (due & PMUSIM_LINE_NMI) ? PMUSIM_LINE_NMI : PMUSIM_LINE_IRQ);
    } else if (cpu->state.halted) {
        return CORE_HALTED;
    } else {
        run_instructions(cpu);
    }
    return cpu->risc.crashed ? CORE_CRASHED : CORE_RUNNING;
}

static void start(struct core *core, const struct core_start *where)
{
    struct arm_cpu *cpu = arm_of(core);
    arm_set_cpsr(cpu,
                 MODE_SUPERVISOR | PSR_A | PSR_I | PSR_F | (where->entry % 2 != 0 ? PSR_T : 0));
    cpu->unicorn->general[ARM_PC] = (uint32_t)where->entry & ~1U;
    memcpy(cpu->command_line, where->command_line, sizeof cpu->command_line);
}

static uint64_t pc(struct core *core)
{
    return arm_of(core)->unicorn->general[ARM_PC];
}

static void restore(struct core *core, const void *state)
{
    struct arm_cpu *cpu = arm_of(core);
    risc_restore(core, state);
    cpu->risc.swaps_data = (cpu->state.control & PSR_E) != 0;
}

static void destroy(struct core *core)
{
    struct arm_cpu *cpu = arm_of(core);
    capstone_close(&cpu->capstones[0]);
    capstone_close(&cpu->capstones[1]);
    engine_close(&cpu->risc.engine);
    free(cpu);
}

static const struct core_ops arm_ops = {
    .destroy = destroy,
    .start = start,
    .run = run,
    .open_lines = open_lines,
    .waking_lines = waking_lines,
    .observe = engine_observe,
    .pc = pc,
    .read_virtual = risc_read_virtual,
    .write_virtual = risc_write_virtual,
    .map_virtual = risc_map_virtual,
    .read_register = arm_read_register,
    .write_register = arm_write_register,
    .registers = arm_register_table,
    .disassemble = arm_disassemble,
    .dump = core_dump,
    .save = risc_save,
    .restore = restore,
};

struct core *arm_create(const void *model, const struct core_wiring *wiring,
                        struct pmusim_error *error)
{
    (void)model;
    struct arm_cpu *cpu = calloc(1, sizeof *cpu);
    if (cpu == NULL) {
        pmusim_fail(error, "out of memory");
        return NULL;
    }
    struct core *core = &cpu->risc.engine.core;
    core->ops = &arm_ops;
    cpu->risc.state = &cpu->state;
    cpu->risc.state_size = sizeof cpu->state;
    cpu->capstones[0] = (struct capstone){.arch = CS_ARCH_ARM, .mode = CS_MODE_ARM};
    cpu->capstones[1] = (struct capstone){.arch = CS_ARCH_ARM, .mode = CS_MODE_THUMB};
    if (risc_open(&cpu->risc, &arm_isa, UC_CPU_ARM_CORTEX_A9, wiring, error)) {
        cpu->unicorn = arm_context_open(&cpu->risc, error);
    }
    if (cpu->unicorn == NULL) {
        destroy(core);
        return NULL;
    }
    cpu->state.control = MODE_SUPERVISOR;
    arm_reset_cp15(cpu);
    return core;
}
