/* The instructions that the core executes in place of Unicorn, apart from those that move a system
 * register or do a system operation. */
#include "cpu/isa/aarch64/cpu.h"
#include "cpu/isa/risc/semihosting.h"

void aarch64_retire(struct aarch64_cpu *cpu)
{
    cpu->general->pc += 4;
    engine_retire(&cpu->risc.engine, cpu->general->pc);
}

static void call_firmware(struct aarch64_cpu *cpu)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    uint64_t *x = cpu->general->x;
    for (uint32_t i = 0; i < FIRMWARE_WORDS; i++) {
        bus->write(bus->context, PMUSIM_SPACE_REGISTER, ADDRESS_FIRMWARE + i, sizeof *x,
                   i == FIRMWARE_LEVEL ? 1U + cpu->state.has_el2 : x[i]);
    }
    bus->read(bus->context, PMUSIM_SPACE_REGISTER, ADDRESS_FIRMWARE, sizeof *x, &x[0]);
    aarch64_retire(cpu);
}

static void call_handler(struct aarch64_cpu *cpu, struct exception exception)
{
    cpu->state.pending = exception;
    cpu->state.pending.is_raised = true;
    aarch64_retire(cpu);
}

/* The firmware answers smc, and hvc too unless the guest has an EL2 of its own. */
static void generate_exception(struct aarch64_cpu *cpu, uint32_t word)
{
    enum { SVC = 1, HVC, SMC, BRK = 1 << 21, HLT = 2 << 21 };
    uint32_t kind = word & 0x00e0001f;
    uint32_t number = bits(word, 20, 5);
    bool is_privileged = aarch64_level(cpu) != 0;
    uint64_t *x = cpu->general->x;
    if (kind == SVC) {
        call_handler(cpu, (struct exception){.kind = CLASS_SVC, .details = number});
    } else if (kind == BRK) {
        aarch64_raise(cpu, (struct exception){.kind = CLASS_BRK, .details = number});
    } else if (is_privileged && kind == SMC && (aarch64_hcr(cpu) & HCR_TSC)) {
        aarch64_raise(cpu,
                      (struct exception){.kind = CLASS_SMC, .details = number, .least_level = 2});
    } else if (is_privileged && (kind == SMC || (kind == HVC && !cpu->state.has_el2))) {
        call_firmware(cpu);
    } else if (is_privileged && kind == HVC && !(cpu->words[HCR_EL2] & HCR_HCD)) {
        call_handler(cpu,
                     (struct exception){.kind = CLASS_HVC, .details = number, .least_level = 2});
    } else if (is_privileged && kind == HLT && number == SEMIHOSTING_HALT) {
        x[0] = semihosting_call(&cpu->risc, cpu->command_line, (uint32_t)x[0], x[1]);
        aarch64_retire(cpu);
    } else {
        aarch64_raise_undefined(cpu);
    }
}

static void return_from_exception(struct aarch64_cpu *cpu)
{
    enum { MODE = PSTATE_AARCH32 | PSTATE_EL | PSTATE_SP };
    uint32_t level = aarch64_level(cpu);
    if (level == 0) {
        aarch64_raise_undefined(cpu);
        return;
    }
    uint32_t saved = (uint32_t)cpu->words[SPSR_EL1 + level - 1];
    uint32_t to = (saved & PSTATE_EL) >> PSTATE_EL_SHIFT;
    if (!aarch64_has_mode(cpu, saved) || to > level ||
        (to == 1 && (cpu->words[HCR_EL2] & HCR_TGE))) {
        saved = (saved & ~(uint32_t)MODE) | (cpu->state.control & MODE) | PSTATE_IL;
    }
    bool was_stepping = aarch64_is_stepping(cpu);
    aarch64_set_pstate(cpu, saved);
    if (was_stepping || !aarch64_is_stepping(cpu)) {
        cpu->state.control &= ~(uint32_t)PSTATE_SS;
    }
    cpu->general->pc = aarch64_untag(cpu, cpu->words[ELR_EL1 + level - 1]);
    *cpu->view->exclusive_address = UINT64_MAX;
    engine_retire(&cpu->risc.engine, cpu->general->pc);
}

static void wait_for_interrupt(struct aarch64_cpu *cpu)
{
    enum { CONDITION_ALWAYS = 0x1e << 20 };
    struct exception trap = {.kind = CLASS_WFI, .details = CONDITION_ALWAYS};
    if (aarch64_level(cpu) == 0 && !(cpu->words[SCTLR_EL1] & SCTLR_NTWI)) {
        aarch64_raise(cpu, trap);
    } else if (aarch64_hcr(cpu) & HCR_TWI) {
        trap.least_level = 2;
        aarch64_raise(cpu, trap);
    } else {
        cpu->state.halted = true;
        aarch64_retire(cpu);
    }
}

/* msr, with an immediate. */
static void write_pstate(struct aarch64_cpu *cpu, uint32_t word)
{
    enum { UAO = 3, PAN, SPSEL, DAIF_SET = 0x1e, DAIF_CLEAR };
    uint32_t field = bits(word, 18, 16) << 3 | bits(word, 7, 5);
    bool is_daif = field == DAIF_SET || field == DAIF_CLEAR;
    bool exists = field == SPSEL || ((field == UAO || field == PAN) && cpu->chip->mmfr2 != 0);
    if (!is_daif && (!exists || aarch64_level(cpu) == 0)) {
        aarch64_raise_undefined(cpu);
        return;
    }
    if (aarch64_level(cpu) == 0 && !(cpu->words[SCTLR_EL1] & SCTLR_UMA)) {
        aarch64_trap_system(cpu, word, 1);
        return;
    }
    uint32_t mask = is_daif        ? bits(word, 11, 8) << DAIF_SHIFT
                    : field == UAO ? PSTATE_UAO
                    : field == PAN ? PSTATE_PAN
                                   : PSTATE_SP;
    bool sets = is_daif ? field == DAIF_SET : bit(word, 8);
    aarch64_set_pstate(cpu, (aarch64_pstate(cpu) & ~mask) | (sets ? mask : 0));
    aarch64_retire(cpu);
}

static void fail_to_fetch(struct aarch64_cpu *cpu)
{
    uint64_t pc = cpu->general->pc;
    uint32_t word = 0;
    if (pc != aarch64_untag(cpu, pc)) {
        engine_cut_short(&cpu->risc.engine);
        cpu->general->pc = aarch64_untag(cpu, pc);
    } else if (pc % sizeof word != 0) {
        aarch64_raise(cpu, (struct exception){.kind = CLASS_MISALIGNED_PC, .address = pc});
    } else {
        /* This stands if the address translates, and is not RAM. */
        cpu->fault =
            (struct exception){.kind = CLASS_FETCH_ABORT, .details = FAULT_EXTERNAL, .address = pc};
        risc_fetch(&cpu->risc, pc, &word, sizeof word);
        aarch64_raise(cpu, cpu->fault);
    }
}

void aarch64_execute(struct aarch64_cpu *cpu)
{
    struct engine *engine = &cpu->risc.engine;
    uint8_t operation = engine->instruction->operation;
    uint32_t word = 0;
    if (operation == OPERATION_UNFETCHABLE || operation == A64_MISALIGNED_PC) {
        fail_to_fetch(cpu);
        return;
    }
    engine->core.last_pc = cpu->general->pc;
    memcpy(&word, engine->block->bytes, sizeof word);
    switch (operation) {
    case A64_EXCEPTION:
        generate_exception(cpu, word);
        break;
    case A64_ERET:
        return_from_exception(cpu);
        break;
    case A64_WFI:
        wait_for_interrupt(cpu);
        break;
    case A64_WRITE_PSTATE:
        write_pstate(cpu, word);
        break;
    case A64_SYSTEM_OPERATION:
        aarch64_do_system_operation(cpu, word);
        break;
    case A64_SYSTEM_REGISTER:
        aarch64_move_system_register(cpu, word);
        break;
    default:
        aarch64_raise_undefined(cpu);
        break;
    }
}
