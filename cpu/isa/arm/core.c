/* The ARM core: decides at each stop whether a trap, Unicorn or the core itself goes next. */
#include "cpu/isa/arm/cpu.h"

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
    switch (engine_run(engine)) {
    case STOP_HOST:
        arm_execute(cpu);
        break;
    case STOP_FAULT:
        arm_raise(cpu, cpu->fault);
        break;
    case STOP_MISALIGNED: /* an exclusive access */
        arm_raise(cpu, (struct arm_fault){EXCEPTION_DATA_ABORT,
                                          FAULT_ALIGNMENT |
                                              (engine->instruction->stores != 0 ? FAULT_WRITE : 0),
                                          (uint32_t)engine->misaligned_address});
        break;
    case STOP_EXCEPTION:
        arm_raise(cpu, (struct arm_fault){.exception = EXCEPTION_UNDEFINED});
        break;
    default:
        break;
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
    return cpu->risc.engine.has_crashed ? CORE_CRASHED : CORE_RUNNING;
}

static uint64_t address_space(struct core *core)
{
    enum { ASID_SHIFT = 48 }; /* where the 64-bit TTBR0 of later chips has it */
    const uint32_t *cp15 = arm_of(core)->state.cp15;
    uint64_t asid = bits(cp15[CP15_CONTEXTIDR], 7, 0);
    return (cp15[CP15_SCTLR] & SCTLR_M) ? asid << ASID_SHIFT | cp15[CP15_TTBR0] : 0;
}

static void start(struct core *core, const struct core_start *where)
{
    struct arm_cpu *cpu = arm_of(core);
    arm_set_cpsr(cpu,
                 MODE_SUPERVISOR | PSR_A | PSR_I | PSR_F | (where->entry % 2 != 0 ? PSR_T : 0));
    cpu->general[ARM_PC] = (uint32_t)where->entry & ~1U;
    for (size_t i = 0; i < sizeof where->arguments / sizeof where->arguments[0]; i++) {
        cpu->general[i] = (uint32_t)where->arguments[i];
    }
    memcpy(cpu->command_line, where->command_line, sizeof cpu->command_line);
}

static void restore(struct core *core, const void *state)
{
    struct arm_cpu *cpu = arm_of(core);
    engine_restore(core, state);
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
    .pc = engine_pc,
    .address_space = address_space,
    .read_virtual = risc_read_virtual,
    .write_virtual = risc_write_virtual,
    .map_virtual = risc_map_virtual,
    .read_register = arm_read_register,
    .write_register = arm_write_register,
    .registers = arm_register_table,
    .disassemble = arm_disassemble,
    .dump = core_dump,
    .save = engine_save,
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
    cpu->risc.engine.isa = &arm_isa;
    cpu->risc.engine.state = &cpu->state;
    cpu->risc.engine.state_size = sizeof cpu->state;
    cpu->capstones[0] = (struct capstone){.arch = CS_ARCH_ARM, .mode = CS_MODE_ARM};
    cpu->capstones[1] = (struct capstone){.arch = CS_ARCH_ARM, .mode = CS_MODE_THUMB};
    if (!engine_open(&cpu->risc.engine, &target_arm, UC_CPU_ARM_CORTEX_A9, wiring, error)) {
        destroy(core);
        return NULL;
    }
    const struct arm_view *view = cpu->risc.engine.target->view;
    cpu->general = view->general;
    cpu->flags = view->flags;
    cpu->state.control = MODE_SUPERVISOR;
    arm_reset_cp15(cpu);
    arm_configure(cpu);
    return core;
}
