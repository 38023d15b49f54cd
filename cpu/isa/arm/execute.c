/* The instructions that the core executes in place of Unicorn, apart from CP15's.
 *
 * Chosen: one that is unpredictable in the current mode is undefined. */
#include "cpu/isa/arm/cpu.h"
#include "cpu/isa/risc/semihosting.h"

#define PSR_USERS 0xf80f0200U /* the flags and E */
#define PSR_KERNELS (PSR_USERS | PSR_A | PSR_I | PSR_F | PSR_MODE)

enum { WORD = 4, HINT_WFI = 3 };

/* What is left to do. */
enum outcome { RETIRE, NOTHING, RAISE_UNDEFINED, RAISE_FAULT };

void arm_retire(struct arm_cpu *cpu)
{
    struct engine *engine = &cpu->risc.engine;
    cpu->flags->if_then = advance_if_then(cpu->flags->if_then);
    cpu->general[ARM_PC] += engine->instruction->size;
    engine_retire(engine, cpu->general[ARM_PC]);
}

static uint32_t operand(const struct arm_cpu *cpu, uint32_t number)
{
    return cpu->general[number] + (number == ARM_PC ? 2 * WORD : 0);
}

static uint32_t rotate(uint32_t value, uint32_t amount)
{
    return value >> amount | value << (-amount % 32);
}

/* An immediate, or a register shifted by one. */
static uint32_t second_operand(const struct arm_cpu *cpu, uint32_t word)
{
    if (bit(word, 25)) {
        return rotate(bits(word, 7, 0), 2 * bits(word, 11, 8));
    }
    uint32_t value = operand(cpu, bits(word, 3, 0));
    uint32_t amount = bits(word, 11, 7);
    const uint32_t results[] = {
        value << amount,
        amount != 0 ? value >> amount : 0,
        (uint32_t)((int32_t)value >> (amount != 0 ? amount : 31)),
        amount != 0 ? rotate(value, amount) : value >> 1 | cpu->flags->carry << 31,
    };
    return results[bits(word, 6, 5)];
}

/* Status registers. */

static enum outcome read_status(struct arm_cpu *cpu, uint32_t word)
{
    const uint32_t *saved = arm_spsr(cpu, arm_mode(cpu));
    if (bits(word, 15, 12) == ARM_PC || (bit(word, 22) && saved == NULL)) {
        return RAISE_UNDEFINED;
    }
    cpu->general[bits(word, 15, 12)] = bit(word, 22) ? *saved : arm_cpsr(cpu) & PSR_KERNELS;
    return RETIRE;
}

static enum outcome write_status(struct arm_cpu *cpu, uint32_t word)
{
    uint32_t *saved = arm_spsr(cpu, arm_mode(cpu));
    uint32_t value = second_operand(cpu, word);
    uint32_t mask = 0;
    for (uint32_t byte = 0; byte < WORD; byte++) {
        mask |= bit(word, 16 + byte) ? 0xffU << 8 * byte : 0;
    }
    if (!bit(word, 22)) {
        mask &= arm_is_privileged(cpu) ? PSR_KERNELS : PSR_USERS;
        arm_set_cpsr(cpu, (arm_cpsr(cpu) & ~mask) | (value & mask));
    } else if (saved != NULL) {
        *saved = (*saved & ~mask) | (value & mask);
    } else {
        return RAISE_UNDEFINED;
    }
    return RETIRE;
}

static enum outcome change_state(struct arm_cpu *cpu, uint32_t word)
{
    uint32_t status = arm_cpsr(cpu);
    uint32_t masks = bit(word, 19) ? word & (PSR_A | PSR_I | PSR_F) : 0;
    status = bit(word, 18) ? status | masks : status & ~masks;
    status = bit(word, 17) ? (status & ~(uint32_t)PSR_MODE) | (word & PSR_MODE) : status;
    if (arm_is_privileged(cpu)) {
        arm_set_cpsr(cpu, status);
    }
    return RETIRE;
}

/* Returns from exceptions. */

static enum outcome return_to(struct arm_cpu *cpu, uint32_t pc, uint32_t status)
{
    arm_set_cpsr(cpu, status);
    cpu->general[ARM_PC] = pc & ((status & PSR_T) ? ~1U : ~3U);
    engine_retire(&cpu->risc.engine, cpu->general[ARM_PC]);
    return NOTHING;
}

static enum outcome compute_and_return(struct arm_cpu *cpu, uint32_t word)
{
    const uint32_t *saved = arm_spsr(cpu, arm_mode(cpu));
    if (saved == NULL || (!bit(word, 25) && bit(word, 4))) {
        return RAISE_UNDEFINED;
    }
    uint32_t a = operand(cpu, bits(word, 19, 16));
    uint32_t b = second_operand(cpu, word);
    uint32_t carry = cpu->flags->carry;
    const uint32_t results[16] = {
        a & b,          a ^ b,          a - b,        b - a, a + b,  a + b + carry,
        a + ~b + carry, b + ~a + carry, [12] = a | b, b,     a & ~b, ~b,
    };
    return return_to(cpu, results[bits(word, 24, 21)], *saved);
}

/* Transfers of several words. */

/* Moves `count` words by the instruction's addressing mode, and then writes the base back. */
static bool transfer(struct arm_cpu *cpu, uint32_t word, uint32_t *base, uint32_t *values,
                     uint32_t count)
{
    bool is_load = bit(word, 20);
    bool goes_up = bit(word, 23);
    uint32_t lowest = *base - (goes_up ? 0 : count * WORD) + (bit(word, 24) == goes_up ? WORD : 0);
    if (lowest % WORD != 0) {
        cpu->fault = (struct arm_fault){EXCEPTION_DATA_ABORT,
                                        FAULT_ALIGNMENT | (is_load ? 0 : FAULT_WRITE), lowest};
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (is_load ? !risc_load(&cpu->risc, lowest + i * WORD, &values[i])
                    : !risc_store(&cpu->risc, lowest + i * WORD, values[i])) {
            return false;
        }
    }
    if (bit(word, 21)) {
        *base += goes_up ? count * WORD : -(count * WORD);
    }
    return true;
}

static enum outcome transfer_banked(struct arm_cpu *cpu, uint32_t word)
{
    const uint32_t *saved = arm_spsr(cpu, arm_mode(cpu));
    bool returns = bit(word, 20) && bit(word, ARM_PC);
    if (saved == NULL || bits(word, 19, 16) == ARM_PC || bits(word, 15, 0) == 0) {
        return RAISE_UNDEFINED;
    }
    uint32_t pc = operand(cpu, ARM_PC);
    uint32_t *places[ARM_PC + 1];
    uint32_t values[ARM_PC + 1];
    uint32_t count = 0;
    for (uint32_t i = 0; i <= ARM_PC; i++) {
        places[count] = i == ARM_PC ? &pc : arm_banked(cpu, returns ? arm_mode(cpu) : MODE_USER, i);
        values[count] = *places[count];
        count += bit(word, i);
    }
    if (!transfer(cpu, word, &cpu->general[bits(word, 19, 16)], values, count)) {
        return RAISE_FAULT;
    }
    for (uint32_t i = 0; bit(word, 20) && i < count; i++) {
        *places[i] = values[i];
    }
    return returns ? return_to(cpu, pc, *saved) : RETIRE;
}

static enum outcome store_return_state(struct arm_cpu *cpu, uint32_t word)
{
    const uint32_t *saved = arm_spsr(cpu, arm_mode(cpu));
    uint32_t *base = arm_banked(cpu, word & PSR_MODE, ARM_SP);
    if (saved == NULL || base == NULL) {
        return RAISE_UNDEFINED;
    }
    uint32_t values[] = {cpu->general[ARM_LR], *saved};
    return transfer(cpu, word, base, values, 2) ? RETIRE : RAISE_FAULT;
}

static enum outcome load_return_state(struct arm_cpu *cpu, uint32_t word)
{
    uint32_t values[2] = {0, 0};
    if (!arm_is_privileged(cpu) || bits(word, 19, 16) == ARM_PC) {
        return RAISE_UNDEFINED;
    }
    return transfer(cpu, word, &cpu->general[bits(word, 19, 16)], values, 2)
               ? return_to(cpu, values[0], values[1])
               : RAISE_FAULT;
}

/* The rest. */

static enum outcome call_supervisor(struct arm_cpu *cpu, uint32_t word)
{
    if (bits(word, 23, 0) == SEMIHOSTING_CALL && arm_is_privileged(cpu)) {
        cpu->general[0] = (uint32_t)semihosting_call(&cpu->risc, cpu->command_line, cpu->general[0],
                                                     cpu->general[1]);
    } else {
        cpu->state.pending = (struct arm_fault){.exception = EXCEPTION_SVC};
    }
    return RETIRE;
}

static enum outcome execute(struct arm_cpu *cpu, enum arm_operation operation, uint32_t encoding)
{
    uint32_t word = cpu->flags->thumb ? thumb_equivalent(encoding) : encoding;
    switch (operation) {
    case ARM_MRS:
        return read_status(cpu, word);
    case ARM_MSR:
        return write_status(cpu, word);
    case ARM_CPS:
        return change_state(cpu, word);
    case ARM_SETEND:
        arm_set_cpsr(cpu, (arm_cpsr(cpu) & ~(uint32_t)PSR_E) | (word & PSR_E));
        return RETIRE;
    case ARM_HINT: /* no other core sends an event, so wfe never waits */
        cpu->state.halted = bits(word, 7, 0) == HINT_WFI;
        return RETIRE;
    case ARM_SVC:
        return call_supervisor(cpu, word);
    case ARM_BKPT:
        cpu->fault =
            (struct arm_fault){EXCEPTION_PREFETCH_ABORT, FAULT_DEBUG, cpu->general[ARM_PC]};
        return RAISE_FAULT;
    case ARM_CP15:
        return arm_execute_cp15(cpu, word) ? NOTHING : RAISE_UNDEFINED;
    case ARM_COMPUTED_RETURN:
        return compute_and_return(cpu, word);
    case ARM_BANKED_TRANSFER:
        return transfer_banked(cpu, word);
    case ARM_SRS:
        return store_return_state(cpu, word);
    case ARM_RFE:
        return load_return_state(cpu, word);
    default:
        return RAISE_UNDEFINED;
    }
}

void arm_execute(struct arm_cpu *cpu)
{
    struct engine *engine = &cpu->risc.engine;
    uint32_t encoding = 0;
    engine->core.last_pc = cpu->general[ARM_PC];
    if (arm_fetch(cpu, cpu->general[ARM_PC], &encoding) == 0) {
        arm_raise(cpu, cpu->fault);
        return;
    }
    engine->is_skipped = !arm_isa.condition_holds(engine, engine->instruction);
    enum outcome outcome =
        engine->is_skipped ? RETIRE : execute(cpu, engine->instruction->operation, encoding);
    if (outcome == RETIRE) {
        arm_retire(cpu);
    } else if (outcome != NOTHING) {
        arm_raise(cpu, outcome == RAISE_FAULT
                           ? cpu->fault
                           : (struct arm_fault){.exception = EXCEPTION_UNDEFINED});
    }
}
