/* The x86 core: decides at each stop whether a trap, Unicorn or the core itself goes next. */
#include "cpu/isa/x86/cpu.h"
#include "cpu/unicorn/run.h"
#include "cpu/unicorn/setup.h"

#include <stdlib.h>

static struct x86_cpu *cpu_of(struct core *core)
{
    return (struct x86_cpu *)core;
}

static uint32_t open_lines(struct core *core)
{
    struct x86_cpu *cpu = cpu_of(core);
    const struct x86_registers *regs = cpu->regs;
    if (cpu->state.pending != PENDING_NOTHING || cpu->state.debug_traps != 0 ||
        (regs->mode & MODE_SHADOW) != 0) {
        return 0;
    }
    return ((regs->flags & FLAG_IF) ? PMUSIM_LINE_IRQ : 0) |
           ((regs->extra & EXTRA_NMI_BLOCKED) ? 0 : PMUSIM_LINE_NMI);
}

static pmusim_event_set cycle_events(const struct x86_cpu *cpu, pmusim_event_set wanted,
                                     uint32_t lines)
{
    pmusim_event_set masked = 0;
    if ((cpu->regs->flags & FLAG_IF) == 0) {
        masked = (lines & PMUSIM_LINE_IRQ) ? MASKED_EVENTS : PMUSIM_EVENT_BIT(PMUSIM_MASKED_CYCLES);
    }
    return PMUSIM_EVENT_BIT(PMUSIM_CYCLES) | (masked & wanted);
}

static void run_instructions(struct x86_cpu *cpu)
{
    const struct target_exception *exception = &cpu->engine.exception;
    x86_review_segments(cpu);
    if (x86_has_breakpoints(cpu)) {
        x86_stop_at_breakpoints(cpu);
    }
    switch (engine_run(&cpu->engine)) {
    case STOP_HOST:
        x86_execute(cpu);
        break;
    case STOP_FAULT:
        x86_raise(cpu, cpu->fault);
        break;
    case STOP_MISALIGNED:
        x86_raise(cpu, (struct x86_fault){.vector = VECTOR_GP});
        break;
    case STOP_EXCEPTION:
        if (exception->number == VECTOR_DB) {
            x86_end_single_step(cpu, cpu->engine.took_branch);
        } else {
            x86_raise(cpu, (struct x86_fault){(uint8_t)exception->number, exception->error_code,
                                              cpu->regs->cr[2]});
        }
        break;
    default:
        break;
    }
}

static enum core_status run(struct core *core, const struct pmusim_budget *budget, uint32_t lines)
{
    struct x86_cpu *cpu = cpu_of(core);
    struct engine *engine = &cpu->engine;
    engine_set_budget(engine, budget, cycle_events(cpu, budget->wanted, lines));
    uint32_t due = lines & open_lines(core);
    bool is_in_shadow = (cpu->regs->mode & MODE_SHADOW) != 0;
    uint32_t traps = cpu->state.debug_traps;
    if (cpu->state.pending == PENDING_NOTHING && (traps & (is_in_shadow ? DR6_BS : ~0U)) != 0) {
        x86_raise(cpu, (struct x86_fault){.vector = VECTOR_DB});
    }
    if (cpu->state.pending != PENDING_NOTHING) {
        x86_take_pending(cpu);
    } else if (due != 0) {
        x86_take_interrupt(cpu, (due & PMUSIM_LINE_NMI) ? PMUSIM_LINE_NMI : PMUSIM_LINE_IRQ);
    } else if (cpu->state.halted) {
        return CORE_HALTED;
    } else {
        engine->pause_after_one = (lines | traps) != 0 && is_in_shadow;
        engine->pause_on_mask_change = lines != 0 || (budget->wanted & MASKED_EVENTS) != 0;
        run_instructions(cpu);
    }
    return cpu->engine.has_crashed ? CORE_CRASHED : CORE_RUNNING;
}

static uint64_t address_space(struct core *core)
{
    const struct x86_registers *regs = cpu_of(core)->regs;
    return (regs->cr[0] & CR0_PG) ? regs->cr[3] & ~((regs->cr[4] & CR4_PCIDE) ? CR3_PCID : 0) : 0;
}

static bool read_virtual(struct core *core, uint64_t address, void *bytes, size_t size)
{
    struct engine *engine = &cpu_of(core)->engine;
    return access_read_ram(engine, address, ACCESS_READ, AS_OBSERVER, bytes, size) == size;
}

static bool write_virtual(struct core *core, uint64_t address, const void *bytes, size_t size)
{
    struct x86_cpu *cpu = cpu_of(core);
    cpu->is_debugger_writing = true;
    size_t written = access_write_ram(&cpu->engine, address, AS_SUPERVISOR, bytes, size);
    cpu->is_debugger_writing = false;
    return written == size;
}

static uint32_t disassemble(struct core *core, uint64_t address, char *text, size_t size)
{
    return x86_disassemble(cpu_of(core), address, text, size);
}

static void destroy(struct core *core)
{
    struct x86_cpu *cpu = cpu_of(core);
    x86_disassembler_close(cpu->disassembler);
    engine_close(&cpu->engine);
    x87_free_caches();
    free(cpu);
}

static const struct core_ops x86_ops = {
    .destroy = destroy,
    .start = x86_start,
    .run = run,
    .open_lines = open_lines,
    .observe = engine_observe,
    .pc = engine_pc,
    .address_space = address_space,
    .read_virtual = read_virtual,
    .write_virtual = write_virtual,
    .map_virtual = x86_map,
    .read_register = x86_read_register,
    .write_register = x86_write_register,
    .disassemble = disassemble,
    .dump = x86_dump,
    .save = engine_save,
    .restore = engine_restore,
};

struct core *x86_create(const void *model, const struct core_wiring *wiring,
                        struct pmusim_error *error)
{
    struct x86_cpu *cpu = calloc(1, sizeof *cpu);
    if (cpu == NULL) {
        pmusim_fail(error, "out of memory");
        return NULL;
    }
    struct core *core = &cpu->engine.core;
    cpu->chip = model;
    cpu->defined_cr4 = x86_defined_cr4(model);
    cpu->has_gigabyte_pages = x86_has(model, FEATURE_GIGABYTE_PAGES);
    cpu->ops = x86_ops;
    cpu->ops.registers =
        x86_has(cpu->chip, FEATURE_AVX) ? x86_avx_register_table : x86_register_table;
    core->ops = &cpu->ops;
    cpu->engine.isa = &x86_isa;
    cpu->engine.state = &cpu->state;
    cpu->engine.state_size = sizeof cpu->state;
    cpu->disassembler = x86_disassembler_open();
    if ((cpu->disassembler == NULL && !pmusim_fail(error, "out of memory")) ||
        !engine_open(&cpu->engine, &target_x86_64, cpu->chip->unicorn_model, wiring, error)) {
        destroy(core);
        return NULL;
    }
    const struct x86_view *view = cpu->engine.target->view;
    cpu->regs = view->registers;
    cpu->calls = view->calls;
    x86_connect_x87(cpu, view);
    cpu->ymm = view->ymm;
    cpu->mxcsr = view->mxcsr;
    cpu->xcr0 = view->xcr0;
    return core;
}
