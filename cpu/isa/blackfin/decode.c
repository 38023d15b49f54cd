/* From bytes to ops: the checks that all instructions share, then what the form says. */
#include "cpu/isa/blackfin/cpu.h"
#include "cpu/isa/blackfin/instructions/loops.h"
#include "cpu/isa/blackfin/instructions/transfers.h"

static uint64_t fault(struct interpreter *interpreter, const struct op *op)
{
    return raise_fault(interpreter, op, (enum exception)op->a);
}

static void check_register(struct decoding *decoding, uint32_t number)
{
    if (number == BLACKFIN_CYCLES || number == BLACKFIN_CYCLES2 || number == BLACKFIN_SYSCFG) {
        decoding->instruction->traits |= INTERPRETER_SYSTEM;
    }
    if (number >= BLACKFIN_USP && !is_supervisor(decoding->cpu)) {
        decoding->fault = EXCEPTION_SUPERVISOR_ONLY;
    }
}

static bool has_clashing_results(const struct form *form, uint32_t word)
{
    return ((form->traits & TWO_RESULTS) != 0 && bits(word, 6, 3) == bits(word, 9, 3)) ||
           ((form->traits & WRITES_SOURCES) != 0 && bits(word, 0, 3) == bits(word, 3, 3));
}

static void apply_form(struct decoding *decoding, const struct form *form, uint32_t pc)
{
    struct interpreter_instruction *instruction = decoding->instruction;
    instruction->events = form->events;
    instruction->flow = form->flow;
    instruction->latency = form->latency;
    instruction->traits = (form->traits & IS_SYSTEM) != 0 ? INTERPRETER_SYSTEM : 0;
    blackfin_take_operands(decoding, form, pc);
    if (decoding->register_count != 0) {
        check_register(decoding, decoding->op.a);
        check_register(decoding, decoding->op.b);
    }
    if ((form->traits & IS_PRIVILEGED) != 0 && !is_supervisor(decoding->cpu)) {
        decoding->fault = EXCEPTION_SUPERVISOR_ONLY;
    } else if (has_clashing_results(form, decoding->word)) {
        decoding->fault = EXCEPTION_COMBINATION;
    }
    if (form->transfer != 0) {
        blackfin_prepare_transfer(decoding, form->transfer);
    }
    if (form->refine != NULL) {
        form->refine(decoding);
    }
}

void blackfin_decode(struct interpreter *interpreter, uint32_t pc, const uint8_t *bytes,
                     struct interpreter_decoded *decoded)
{
    uint16_t halves[INTERPRETER_MAX_INSTRUCTION_BYTES / 2];
    memcpy(halves, bytes, sizeof halves);
    uint8_t size = (uint8_t)blackfin_length(halves[0]);
    struct decoding decoding = {.cpu = cpu_of(interpreter),
                                .instruction = &decoded->instruction,
                                .word = blackfin_first_word(halves)};
    decoded->instruction.size = size;

    const struct form *form = blackfin_find_form(decoding.word);
    if (form == NULL) {
        decoding.fault = EXCEPTION_UNDEFINED;
    } else {
        apply_form(&decoding, form, pc);
    }
    if (decoding.fault == 0 && size == sizeof halves) {
        blackfin_emit_bundle(&decoding, form, halves + 2, decoded);
    } else {
        interpreter_emit(decoded, decoding.op);
    }

    if (decoding.fault != 0) {
        decoded->instruction =
            (struct interpreter_instruction){.size = size, .traits = INTERPRETER_ENDS_BLOCK};
        interpreter_emit(decoded, (struct op){.run = fault, .a = (uint8_t)decoding.fault});
    } else if (decoding.may_end_loop || blackfin_may_end_loop(decoding.cpu, pc)) {
        blackfin_emit_loop_end(decoded);
    }
}
