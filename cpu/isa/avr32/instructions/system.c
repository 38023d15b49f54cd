/* The status and system registers, traps and their returns, the TLB and the caches. */
#include "cpu/isa/avr32/cpu.h"

#include <inttypes.h>

enum { FIRST_PRIVILEGED_BIT = 16, SLEEP_UNMASKS = 0x80, ARITHMETIC_FLAGS = 0xf };

static uint64_t do_nothing(struct interpreter *interpreter, const struct op *op)
{
    return op_next(interpreter, op);
}

static bool is_on_bus(uint32_t number)
{
    return number == COUNT || number == COMPARE || (number >= PCCNT && number <= PCCR);
}

static bool exists(struct interpreter *interpreter, uint32_t number)
{
    if (number <= LAST_JAVA_REGISTER || (number >= CONFIG0 && number < SYSTEM_REGISTER_COUNT)) {
        return true;
    }
    pmusim_warn(interpreter->wiring.log, PMUSIM_WARNING_UNMODELLED,
                "system register 0x%" PRIx32 " is not modelled; it reads as 0 and ignores writes",
                4 * number);
    return false;
}

static uint64_t read_system(struct interpreter *interpreter, const struct op *op)
{
    const struct pmusim_bus *bus = interpreter->wiring.bus;
    struct avr32_state *state = state_of(interpreter);
    uint32_t number = op->immediate / 4;
    uint64_t value = 0;
    if (is_on_bus(number)) {
        bus->read(bus->context, PMUSIM_SPACE_REGISTER, op->immediate, 4, &value);
    } else if (exists(interpreter, number)) {
        value = number == SR ? avr32_status(state) : state->system[number];
    }
    state->file[op->a] = (uint32_t)value;
    return op_next(interpreter, op);
}

static uint64_t write_system(struct interpreter *interpreter, const struct op *op)
{
    struct avr32 *cpu = avr32_of(interpreter);
    uint32_t number = op->immediate / 4;
    uint32_t value = cpu->state.file[op->a];
    if (is_on_bus(number)) {
        interpreter_write_register(interpreter, op->immediate, value);
    } else if (number == SR) {
        avr32_set_status(cpu, value);
    } else if (number == MMUCR) {
        avr32_write_mmucr(cpu, value);
    } else if (exists(interpreter, number) && number != CONFIG0 && number != CONFIG1) {
        if (number == TLBEHI && (uint8_t)(value ^ cpu->state.system[TLBEHI]) != 0) {
            interpreter_forget_mappings(interpreter); /* another address space */
        }
        cpu->state.system[number] = value;
    }
    return op_next(interpreter, op);
}

/* Gives the bits of `extra` the values of the second source's. */
static uint64_t change_status(struct interpreter *interpreter, const struct op *op)
{
    struct avr32_state *state = state_of(interpreter);
    uint32_t status = avr32_status(state);
    avr32_set_status(avr32_of(interpreter),
                     status ^ ((status ^ second_source(state, op)) & op->extra));
    return op_next(interpreter, op);
}

static uint64_t test_status(struct interpreter *interpreter, const struct op *op)
{
    struct avr32_state *state = state_of(interpreter);
    state->carry = (avr32_status(state) & op->extra) != 0;
    flag_z(state, !state->carry);
    return op_next(interpreter, op);
}

COMPUTE(read_flags, avr32_status(state) & ARITHMETIC_FLAGS)

static uint64_t call_supervisor(struct interpreter *interpreter, const struct op *op)
{
    return avr32_enter_scall(avr32_of(interpreter), op->pc + 2);
}

/* d says that it is rete. */
static uint64_t return_from_event(struct interpreter *interpreter, const struct op *op)
{
    struct avr32_state *state = state_of(interpreter);
    enum mode mode = mode_of(state);
    if (!op->d && mode != MODE_SUPERVISOR) {
        return state->file[AVR32_LR];
    }
    avr32_set_status(avr32_of(interpreter), state->system[RSR + mode] & ~(op->d ? SR_L : 0U));
    return state->system[RAR + mode];
}

static uint64_t exit_guest(struct interpreter *interpreter, const struct op *op)
{
    const struct pmusim_bus *bus = interpreter->wiring.bus;
    bus->write(bus->context, PMUSIM_SPACE_HOST, PMUSIM_HOST_EXIT, 4,
               state_of(interpreter)->file[R12]);
    return op_next(interpreter, op);
}

static uint64_t go_to_sleep(struct interpreter *interpreter, const struct op *op)
{
    struct avr32_state *state = state_of(interpreter);
    state->is_asleep = true;
    state->system[SR] &= ~((op->immediate & SLEEP_UNMASKS) ? SR_GM : 0U);
    return op_next(interpreter, op);
}

static uint64_t use_tlb(struct interpreter *interpreter, const struct op *op)
{
    avr32_use_tlb(avr32_of(interpreter), (enum avr32_operation)op->extra);
    return op_next(interpreter, op);
}

/* Of the cache operations, the model knows those that drop a line or everything. */
static uint64_t use_cache(struct interpreter *interpreter, const struct op *op)
{
    enum {
        DATA_SIDE = 8,
        FLUSH = 0,
        INVALIDATE_CODE = 1,
        INVALIDATE = 11,
        CLEAN_AND_INVALIDATE = 13
    };
    uint32_t cache = (op->extra & DATA_SIDE) ? TIMING_DATA_CACHE : TIMING_INSTRUCTION_CACHE;
    struct interpreter_mapping mapping;
    if ((op->extra & ~(uint32_t)DATA_SIDE) == FLUSH) {
        timing_empty_caches(&interpreter->timing, cache);
    } else if ((op->extra == INVALIDATE_CODE || op->extra == INVALIDATE ||
                op->extra == CLEAN_AND_INVALIDATE) &&
               interpreter->timing.state->models_memory &&
               avr32_translate(interpreter, state_of(interpreter)->file[op->b] + op->immediate,
                               INTERPRETER_PEEK, &mapping)) {
        timing_drop_line(&interpreter->timing, cache, mapping.physical);
    }
    return op_next(interpreter, op);
}

static uint64_t not_modelled(struct interpreter *interpreter, const struct op *op)
{
    pmusim_warn(interpreter->wiring.log, PMUSIM_WARNING_UNMODELLED,
                "SIMD, Java and debug instructions are not modelled, and raise an exception");
    return raise_event(interpreter, op, EVENT_UNIMPLEMENTED);
}

static void choose_operands(struct decoding *decoding)
{
    struct op *op = &decoding->op;
    switch (decoding->operation) {
    case AVR32_SSRF:
    case AVR32_CSRF:
    case AVR32_CSRFCZ:
        op->extra = 1U << operand(decoding, 'n');
        op->immediate = decoding->operation == AVR32_SSRF ? UINT32_MAX : 0;
        break;
    case AVR32_MUSFR:
        op->c = op->a;
        op->extra = ARITHMETIC_FLAGS;
        decoding->written = 0;
        break;
    case AVR32_RETE:
        op->d = true;
        break;
    case AVR32_CACHE:
        op->extra = operand(decoding, 'n');
        break;
    default:
        op->extra = decoding->operation;
        break;
    }
}

void avr32_decode_system(struct decoding *decoding)
{
    static const struct row {
        op_handler *run;
        bool is_privileged;
        uint8_t traits;
        uint8_t flow;
    } rows[AVR32_OPERATION_COUNT] = {
        [AVR32_NOP] = {do_nothing},
        [AVR32_FRS] = {do_nothing},
        [AVR32_SYNC] = {do_nothing},
        [AVR32_PREF] = {do_nothing},
        [AVR32_CACHE] = {use_cache},
        [AVR32_SSRF] = {change_status},
        [AVR32_CSRF] = {change_status},
        [AVR32_MUSFR] = {change_status},
        [AVR32_CSRFCZ] = {test_status},
        [AVR32_MUSTR] = {read_flags},
        [AVR32_SCALL] = {call_supervisor, false, INTERPRETER_SYSTEM, PMUSIM_FLOW_TRAP},
        [AVR32_RETS] = {return_from_event, true, INTERPRETER_SYSTEM, PMUSIM_FLOW_TRAP_RETURN},
        [AVR32_RETE] = {return_from_event, true, INTERPRETER_SYSTEM, PMUSIM_FLOW_TRAP_RETURN},
        [AVR32_BREAKPOINT] = {exit_guest, false, INTERPRETER_SYSTEM},
        [AVR32_TLBR] = {use_tlb, true, INTERPRETER_SYSTEM},
        [AVR32_TLBS] = {use_tlb, true, INTERPRETER_SYSTEM},
        [AVR32_TLBW] = {use_tlb, true, INTERPRETER_SYSTEM},
        [AVR32_MFSR] = {read_system, true, INTERPRETER_SYSTEM},
        [AVR32_MTSR] = {write_system, true, INTERPRETER_SYSTEM},
        [AVR32_SLEEP] = {go_to_sleep, true, INTERPRETER_SYSTEM},
        [AVR32_RETD] = {not_modelled, true, INTERPRETER_SYSTEM},
        [AVR32_MFDR] = {not_modelled, true, INTERPRETER_SYSTEM},
        [AVR32_MTDR] = {not_modelled, true, INTERPRETER_SYSTEM},
        [AVR32_SIMD] = {not_modelled, false, INTERPRETER_SYSTEM},
        [AVR32_JAVA] = {not_modelled, false, INTERPRETER_SYSTEM},
    };
    const struct row *row = &rows[decoding->operation];
    bool names_bit = decoding->operation >= AVR32_SSRF && decoding->operation <= AVR32_CSRFCZ;
    bool is_privileged_bit = names_bit && operand(decoding, 'n') >= FIRST_PRIVILEGED_BIT;
    if (row->run == NULL) {
        avr32_decode_fault(decoding, decoding->operation == AVR32_COPROCESSOR
                                         ? EVENT_NO_COPROCESSOR
                                         : EVENT_ILLEGAL_OPCODE);
    } else if ((row->is_privileged || is_privileged_bit) && !decoding->is_privileged) {
        avr32_decode_fault(decoding, EVENT_PRIVILEGE);
    } else {
        decoding->op.run = row->run;
        decoding->summary->traits = is_privileged_bit ? INTERPRETER_SYSTEM : row->traits;
        decoding->summary->flow = row->flow;
        choose_operands(decoding);
    }
}
