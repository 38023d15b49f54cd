/* The x86 core: decides at each stop whether a trap, Unicorn or the core itself goes next. */
#include "cpu/unicorn/x86/cpu.h"

#include <stdlib.h>
#include <string.h>

#define MASKED_EVENTS \
    (PMUSIM_EVENT_BIT(PMUSIM_MASKED_CYCLES) | PMUSIM_EVENT_BIT(PMUSIM_MASKED_PENDING_CYCLES))

static struct x86_cpu *cpu_of(struct core *core)
{
    return (struct x86_cpu *)core;
}

static uint32_t open_lines(struct core *core)
{
    struct x86_cpu *cpu = cpu_of(core);
    const struct x86_registers *regs = cpu->regs;
    if (cpu->state.pending != PENDING_NOTHING || (regs->mode & MODE_SHADOW) != 0) {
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

static bool is_within(const struct x86_segment *table, uint64_t address)
{
    return address - table->base <= table->limit;
}

/* Unicorn does not tell the TLB fill hook that an access is the CPU's own. */
static bool is_descriptor_access(const struct x86_cpu *cpu, uint64_t address)
{
    const struct x86_registers *regs = cpu->regs;
    return cpu->engine.instruction->operation == OPERATION_USES_DESCRIPTORS &&
           (is_within(&regs->gdt, address) || is_within(&regs->ldt, address) ||
            is_within(&regs->task, address));
}

/* Deals with a refused access, and returns true if Unicorn is to try the instruction again. */
static bool resolve_refusal(struct x86_cpu *cpu)
{
    struct engine *engine = &cpu->engine;
    uint64_t address = *engine->memory.refused_address;
    cpu->reading_descriptors |= x86_cpl(cpu) == 3 && is_descriptor_access(cpu, address);

    struct mapping mapping;
    if (!x86_isa.translate(engine, address, engine->memory.refused_type, &mapping)) {
        x86_raise(cpu, cpu->fault);
        return false;
    }
    bool is_device = pmusim_ram_at(&engine->wiring.bus->ram, mapping.physical, 1) == NULL;
    if (is_device && x86_move_device(cpu, mapping.physical)) {
        return false;
    }
    memory_admit(engine);
    return true;
}

static void raise_unicorns_exception(struct x86_cpu *cpu)
{
    uint32_t exception = cpu->engine.exception;
    if (exception == VECTOR_DB) {
        x86_end_single_step(cpu, cpu->engine.took_branch);
    } else if (exception == EXCEPTION_INVALID_INSTRUCTION) {
        x86_raise(cpu, (struct x86_fault){.vector = VECTOR_UD});
    } else {
        uint32_t error_code = context_take_error_code(&cpu->context);
        x86_raise(cpu, (struct x86_fault){(uint8_t)exception, error_code, cpu->regs->cr[2]});
    }
}

static void run_instructions(struct x86_cpu *cpu)
{
    struct engine *engine = &cpu->engine;
    enum engine_stop stop = engine_run(engine);
    while (stop == STOP_REFUSED && resolve_refusal(cpu)) {
        stop = engine_run(engine);
    }
    if (engine->memory.admitting) {
        memory_end_admission(engine);
    }
    cpu->reading_descriptors = false;

    if (stop == STOP_HOST) {
        x86_execute(cpu);
    } else if (stop == STOP_EXCEPTION) {
        raise_unicorns_exception(cpu);
    } else if (stop == STOP_BROKEN) {
        cpu->crashed = true;
    } else if (stop == STOP_PAUSED && engine->stepping && engine->last_stepped != NULL &&
               engine->last_stepped->operation == OPERATION_STI && cpu->interrupts_were_enabled) {
        /* Unicorn gives every sti a shadow; the chip, only one that sets IF. */
        cpu->regs->mode &= ~MODE_SHADOW;
    }
}

static enum core_status run(struct core *core, const struct pmusim_budget *budget, uint32_t lines)
{
    struct x86_cpu *cpu = cpu_of(core);
    struct engine *engine = &cpu->engine;
    engine_set_budget(engine, budget, cycle_events(cpu, budget->wanted, lines));
    uint32_t due = lines & open_lines(core);
    if (cpu->state.pending != PENDING_NOTHING) {
        x86_take_pending(cpu);
    } else if (due != 0) {
        x86_take_interrupt(cpu, (due & PMUSIM_LINE_NMI) ? PMUSIM_LINE_NMI : PMUSIM_LINE_IRQ);
    } else if (cpu->state.halted) {
        return CORE_HALTED;
    } else {
        engine->pause_after_one = lines != 0 && (cpu->regs->mode & MODE_SHADOW) != 0;
        engine->pause_on_mask_change = lines != 0 || (budget->wanted & MASKED_EVENTS) != 0;
        run_instructions(cpu);
    }
    return cpu->crashed ? CORE_CRASHED : CORE_RUNNING;
}

static uint64_t pc(struct core *core)
{
    return x86_isa.pc(&cpu_of(core)->engine);
}

static bool read_virtual(struct core *core, uint64_t address, void *bytes, size_t size)
{
    return x86_read_ram(cpu_of(core), address, ACCESS_READ, AS_OBSERVER, bytes, size) == size;
}

static bool write_virtual(struct core *core, uint64_t address, const void *bytes, size_t size)
{
    return x86_write_ram(cpu_of(core), address, bytes, size) == size;
}

static uint32_t disassemble(struct core *core, uint64_t address, char *text, size_t size)
{
    return x86_disassemble(cpu_of(core), address, text, size);
}

static void save(struct core *core, void *state)
{
    struct x86_cpu *cpu = cpu_of(core);
    memcpy(state, &cpu->state, sizeof cpu->state);
    uint8_t *context = (uint8_t *)state + sizeof cpu->state;
    memcpy(context, cpu->regs, cpu->context.whole_size);
    timing_save(&cpu->engine.timing, context + cpu->context.whole_size);
}

static void restore(struct core *core, const void *state)
{
    struct x86_cpu *cpu = cpu_of(core);
    memcpy(&cpu->state, state, sizeof cpu->state);
    const uint8_t *context = (const uint8_t *)state + sizeof cpu->state;
    memcpy(cpu->regs, context, cpu->context.whole_size);
    timing_restore(&cpu->engine.timing, context + cpu->context.whole_size);
    cpu->crashed = false;
    engine_flush(&cpu->engine);
}

static void destroy(struct core *core)
{
    struct x86_cpu *cpu = cpu_of(core);
    x86_disassembler_close(cpu->disassembler);
    engine_close(&cpu->engine);
    free(cpu);
}

static const struct core_ops x86_ops = {
    .destroy = destroy,
    .start = x86_start,
    .run = run,
    .open_lines = open_lines,
    .observe = engine_observe,
    .pc = pc,
    .read_virtual = read_virtual,
    .write_virtual = write_virtual,
    .map_virtual = x86_map,
    .read_register = x86_read_register,
    .write_register = x86_write_register,
    .registers = x86_register_table,
    .disassemble = disassemble,
    .dump = x86_dump,
    .save = save,
    .restore = restore,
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
    core->ops = &x86_ops;
    cpu->chip = model;
    cpu->disassembler = x86_disassembler_open();
    if ((cpu->disassembler == NULL && !pmusim_fail(error, "out of memory")) ||
        !engine_open(&cpu->engine, &x86_isa, cpu->chip->unicorn_model, wiring, error) ||
        !context_open(&cpu->context, cpu->engine.uc, error)) {
        destroy(core);
        return NULL;
    }
    cpu->regs = cpu->context.registers;
    core->state_size = sizeof cpu->state + cpu->context.whole_size + cpu->engine.timing.state_size;
    return core;
}
