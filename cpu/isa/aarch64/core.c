/* The AArch64 core: decides at each stop whether a trap, Unicorn or the core itself goes next. */
#include "cpu/isa/aarch64/cpu.h"

#include <stdlib.h>

static uint32_t waking_lines(struct core *core)
{
    (void)core;
    return PMUSIM_LINE_IRQ | PMUSIM_LINE_NMI;
}

static uint32_t open_lines(struct core *core)
{
    const struct aarch64_cpu *cpu = aarch64_of(core);
    return cpu->state.pending.is_raised ? 0 : aarch64_open_lines(cpu);
}

/* Unicorn raises an exception only for an undefined instruction, or one of a disabled FPU. */
static struct exception unicorns_exception(const struct aarch64_cpu *cpu)
{
    uint32_t syndrome = cpu->risc.engine.exception.error_code;
    if (syndrome >> 26 != CLASS_FLOAT) {
        return (struct exception){.kind = CLASS_UNKNOWN};
    }
    return (struct exception){.kind = CLASS_FLOAT,
                              .details = bits(syndrome, 24, 20) << 20, /* the condition */
                              .least_level = aarch64_float_trap(cpu)};
}

static void run_instructions(struct aarch64_cpu *cpu)
{
    struct engine *engine = &cpu->risc.engine;
    switch (engine_run(engine)) {
    case STOP_HOST:
        aarch64_execute(cpu);
        break;
    case STOP_FAULT:
        aarch64_raise(cpu, cpu->fault);
        break;
    case STOP_MISALIGNED: /* an exclusive or atomic access */
        aarch64_raise(cpu, (struct exception){
                               .kind = CLASS_DATA_ABORT,
                               .details = FAULT_ALIGNMENT |
                                          (engine->instruction->loads == 0 ? FAULT_WRITE : 0),
                               .address = engine->misaligned_address,
                           });
        break;
    case STOP_EXCEPTION:
        aarch64_raise(cpu, unicorns_exception(cpu));
        break;
    default:
        break;
    }
}

static void run_debugged(struct aarch64_cpu *cpu)
{
    const struct pmusim_totals *totals = &cpu->risc.engine.core.totals;
    uint64_t before = pmusim_event_total(totals, PMUSIM_INSTRUCTIONS, PMUSIM_ALL_LEVELS);
    bool is_stepping = aarch64_is_stepping(cpu);
    run_instructions(cpu);
    if (is_stepping &&
        pmusim_event_total(totals, PMUSIM_INSTRUCTIONS, PMUSIM_ALL_LEVELS) != before) {
        cpu->state.control &= ~(uint32_t)PSTATE_SS;
    }
}

static enum core_status run(struct core *core, const struct pmusim_budget *budget, uint32_t lines)
{
    struct aarch64_cpu *cpu = aarch64_of(core);
    struct engine *engine = &cpu->risc.engine;
    uint64_t hcr = aarch64_hcr(cpu);
    engine_set_budget(engine, budget, EVENT(CYCLES));
    cpu->pending_masks = ((lines & PMUSIM_LINE_IRQ) ? PSTATE_I : 0) |
                         ((lines & PMUSIM_LINE_NMI) ? PSTATE_F : 0) |
                         ((uint32_t)hcr & (HCR_VF | HCR_VI | HCR_VSE)); /* the same three bits */
    cpu->words[WORD_WAITING] = cpu->pending_masks;
    cpu->state.halted &= cpu->pending_masks == 0;
    engine->pause_on_mask_change = cpu->pending_masks != 0;
    engine->pause_after_one = aarch64_is_debugged(cpu);

    struct exception exception = cpu->state.pending;
    if (!exception.is_raised && cpu->pending_masks != 0 && aarch64_take_interrupt(cpu, lines)) {
        return engine->has_crashed ? CORE_CRASHED : CORE_RUNNING;
    }
    if (!exception.is_raised && cpu->state.halted) {
        return CORE_HALTED;
    }
    if (!exception.is_raised && engine->pause_after_one) {
        exception = aarch64_debug_exception(cpu);
    }
    if (exception.is_raised) {
        aarch64_take(cpu, exception);
    } else if (cpu->state.control & PSTATE_IL) {
        aarch64_take(cpu, (struct exception){.kind = CLASS_ILLEGAL_STATE});
    } else if (engine->pause_after_one) {
        run_debugged(cpu);
    } else {
        run_instructions(cpu);
    }
    return engine->has_crashed ? CORE_CRASHED : CORE_RUNNING;
}

static bool holds_monitor(struct core *core)
{
    return *aarch64_of(core)->view->exclusive_address != UINT64_MAX;
}

static void drop_monitor(struct core *core)
{
    *aarch64_of(core)->view->exclusive_address = UINT64_MAX;
}

static uint64_t address_space(struct core *core)
{
    enum { TCR_A1 = 1 << 22, ASID_SHIFT = 48 };
    const struct aarch64_cpu *cpu = aarch64_of(core);
    const uint64_t *words = cpu->words;
    if (aarch64_level(cpu) == 2) {
        return (words[SCTLR_EL2] & SCTLR_M) ? words[TTBR0_EL2] : 0;
    }
    uint64_t asid = words[(words[TCR_EL1] & TCR_A1) ? TTBR1_EL1 : TTBR0_EL1] >> ASID_SHIFT;
    return (words[SCTLR_EL1] & SCTLR_M) ? asid << ASID_SHIFT | words[TTBR0_EL1] << 16 >> 16 : 0;
}

/* The firmware may start a CPU again after it has been turned off. */
static void start(struct core *core, const struct core_start *where)
{
    struct aarch64_cpu *cpu = aarch64_of(core);
    uint32_t level = where->exception_level == 2 ? 2 : 1;
    cpu->state = (struct aarch64_state){
        .has_el2 = level == 2, .pmuserenr = cpu->state.pmuserenr, .mdcr = cpu->state.mdcr};
    aarch64_reset_system_registers(cpu);
    memory_unmap(&cpu->risc.engine.memory, 0, UINT64_MAX);
    *cpu->general = (struct aarch64_general){.pc = where->entry};
    memcpy(cpu->general->x, where->arguments, sizeof where->arguments);
    aarch64_set_pstate(cpu, DAIF_BITS | level << PSTATE_EL_SHIFT | PSTATE_SP);
    drop_monitor(core);
    memcpy(cpu->command_line, where->command_line, sizeof cpu->command_line);
}

static void destroy(struct core *core)
{
    struct aarch64_cpu *cpu = aarch64_of(core);
    capstone_close(&cpu->capstone);
    engine_close(&cpu->risc.engine);
    free(cpu);
}

static const struct core_ops aarch64_ops = {
    .destroy = destroy,
    .start = start,
    .run = run,
    .open_lines = open_lines,
    .waking_lines = waking_lines,
    .holds_monitor = holds_monitor,
    .drop_monitor = drop_monitor,
    .observe = engine_observe,
    .pc = engine_pc,
    .address_space = address_space,
    .read_virtual = risc_read_virtual,
    .write_virtual = risc_write_virtual,
    .map_virtual = risc_map_virtual,
    .read_register = aarch64_read_register,
    .write_register = aarch64_write_register,
    .registers = aarch64_register_table,
    .disassemble = aarch64_disassemble,
    .dump = core_dump,
    .save = engine_save,
    .restore = engine_restore,
};

struct core *aarch64_create(const void *model, const struct core_wiring *wiring,
                            struct pmusim_error *error)
{
    struct aarch64_cpu *cpu = calloc(1, sizeof *cpu);
    if (cpu == NULL) {
        pmusim_fail(error, "out of memory");
        return NULL;
    }
    struct engine *engine = &cpu->risc.engine;
    engine->core.ops = &aarch64_ops;
    engine->isa = &aarch64_isa;
    engine->state = &cpu->state;
    engine->state_size = sizeof cpu->state;
    cpu->risc.is_64_bit = true;
    cpu->chip = model;
    cpu->capstone = (struct capstone){.arch = CS_ARCH_ARM64, .mode = CS_MODE_LITTLE_ENDIAN};
    if (!engine_open(engine, &target_aarch64, UC_CPU_ARM64_A53, wiring, error)) {
        destroy(&engine->core);
        return NULL;
    }
    cpu->view = engine->target->view;
    cpu->general = cpu->view->general;
    cpu->words = cpu->view->words;
    *cpu->view->isar0 = cpu->chip->isar0;
    *cpu->view->isar1 = cpu->chip->isar1;
    *cpu->view->pfr0 = cpu->chip->pfr0;
    start(&engine->core, &(struct core_start){0});
    return &engine->core;
}
