/* From an instruction to its ops. The families make one op each. This adds what any instruction may
 * have around that: a condition, and the PC as a source or as a destination. */
#include "cpu/isa/avr32/cpu.h"

static uint64_t fault(struct interpreter *interpreter, const struct op *op)
{
    return raise_event(interpreter, op, (enum event)op->immediate);
}

void avr32_decode_fault(struct decoding *decoding, enum event event)
{
    decoding->op = (struct op){.run = fault, .immediate = event};
    decoding->written = 0;
    *decoding->summary = (struct interpreter_instruction){.size = decoding->summary->size,
                                                          .traits = INTERPRETER_SYSTEM};
}

static uint64_t fetch_pc(struct interpreter *interpreter, const struct op *op)
{
    state_of(interpreter)->file[AVR32_PC] = op->pc;
    return op_next(interpreter, op);
}

static uint64_t go_to_pc(struct interpreter *interpreter, const struct op *op)
{
    (void)op;
    return state_of(interpreter)->file[AVR32_PC];
}

static uint64_t skip_unless(struct interpreter *interpreter, const struct op *op)
{
    return go_on(interpreter, op + !condition_holds(state_of(interpreter), op->extra));
}

/* The same before a branch. `immediate` is the next instruction, and b says that it is a return. */
static uint64_t leave_unless(struct interpreter *interpreter, const struct op *op)
{
    if (condition_holds(state_of(interpreter), op->extra)) {
        return op_next(interpreter, op);
    }
    (op->b ? interpreter_note_untaken_return : interpreter_note_untaken)(interpreter);
    return op->immediate;
}

static const struct avr32_instruction *look_up(struct avr32 *cpu, uint32_t word)
{
    word &= avr32_size(word) == 2 ? 0xffff0000 : UINT32_MAX;
    struct recent_word *recent = &cpu->recent[word * 0x9e3779b1U / (UINT32_MAX / RECENT_WORDS + 1)];
    if (recent->word != word || recent->instruction.form == NULL) {
        recent->word = word;
        if (!avr32_decode(word, &recent->instruction)) {
            recent->instruction.form = NULL;
        }
    }
    return recent->instruction.form != NULL ? &recent->instruction : NULL;
}

static uint8_t first_of(const struct decoding *decoding, const char *letters, uint8_t otherwise)
{
    for (; *letters != '\0'; letters++) {
        if (avr32_has(decoding->instruction, *letters)) {
            return (uint8_t)operand(decoding, *letters);
        }
    }
    return otherwise;
}

static void choose_op(struct decoding *decoding)
{
    static void (*const families[])(struct decoding *) = {
        avr32_decode_arithmetic, avr32_decode_bits, avr32_decode_transfer,
        avr32_decode_flow,       avr32_decode_dsp,  avr32_decode_system,
    };
    decoding->op = (struct op){
        .a = first_of(decoding, "ds", SINK),
        .b = first_of(decoding, "pxd", ZERO),
        .c = first_of(decoding, "iy", ZERO),
        .immediate = operand(decoding, 'k'),
    };
    decoding->written = avr32_has(decoding->instruction, 'd') ? 1U << decoding->op.a : 0;
    for (size_t i = 0; decoding->op.run == NULL; i++) {
        families[i](decoding); /* the last one takes whatever is left */
    }
}

static bool reads_pc(const struct decoding *decoding)
{
    const struct op *op = &decoding->op;
    enum avr32_operation operation = decoding->operation;
    bool stores_list =
        operation == AVR32_PUSHM || operation == AVR32_STM || operation == AVR32_STMTS;
    if (operation == AVR32_RET_CC) {
        return false;
    }
    return op->a == AVR32_PC || op->b == AVR32_PC || op->c == AVR32_PC ||
           operand(decoding, 'x') == AVR32_PC || operand(decoding, 'y') == AVR32_PC ||
           (op->a == AVR32_LR && strstr(decoding->instruction->form->syntax, ":pair") != NULL) ||
           (stores_list && operand(decoding, 'm') >> AVR32_PC != 0);
}

/* It is a return if it takes its target from LR or from the stack. */
static void make_branch(const struct decoding *decoding)
{
    enum avr32_operation operation = decoding->operation;
    bool moves_lr =
        (operation == AVR32_MOV || operation == AVR32_MOV_CC) && decoding->op.c == AVR32_LR;
    bool pops = operation == AVR32_LD_W && decoding->op.b == AVR32_SP &&
                avr32_form_addressing(decoding->instruction->form) == AVR32_POST_INCREMENT;
    bool returns = moves_lr || pops || operation == AVR32_LDM || operation == AVR32_POPM;
    decoding->summary->flow = returns ? PMUSIM_FLOW_RETURN : PMUSIM_FLOW_JUMP;
    decoding->summary->branch_kind = BRANCH_INDIRECT;
}

static void emit_condition(const struct decoding *decoding, struct interpreter_decoded *decoded)
{
    enum avr32_operation operation = decoding->operation;
    uint32_t condition = operand(decoding, 'c');
    struct interpreter_instruction *summary = decoding->summary;
    if (!avr32_has(decoding->instruction, 'c') || condition == ALWAYS || operation == AVR32_BR_CC ||
        operation == AVR32_SR_CC || (summary->traits & INTERPRETER_SYSTEM) != 0) {
        return;
    }
    bool is_branch = summary->flow != PMUSIM_FLOW_NONE;
    summary->branch_kind |= is_branch ? BRANCH_CONDITIONAL : 0;
    interpreter_emit(decoded, (struct op){.run = is_branch ? leave_unless : skip_unless,
                                          .extra = avr32_outcomes(condition),
                                          .b = summary->flow == PMUSIM_FLOW_RETURN,
                                          .immediate = decoding->pc + summary->size});
}

void avr32_make_ops(struct interpreter *interpreter, uint32_t pc, const uint8_t *bytes,
                    struct interpreter_decoded *decoded)
{
    uint32_t word = (uint32_t)bytes_to_value(bytes, 4, true);
    struct decoding decoding = {
        .instruction = look_up(avr32_of(interpreter), word),
        .summary = &decoded->instruction,
        .pc = pc,
        .is_privileged = interpreter->state.mode != 0,
    };
    decoded->instruction.size = (uint8_t)avr32_size(word);
    if (decoding.instruction == NULL) {
        avr32_decode_fault(&decoding, EVENT_ILLEGAL_OPCODE);
        interpreter_emit(decoded, decoding.op);
        return;
    }
    decoding.operation = decoding.instruction->form->operation;
    choose_op(&decoding);
    bool writes_pc = (decoding.written >> AVR32_PC & 1) != 0;
    if (writes_pc) {
        make_branch(&decoding);
    }
    if (reads_pc(&decoding)) {
        interpreter_emit(decoded, (struct op){.run = fetch_pc});
    }
    emit_condition(&decoding, decoded);
    interpreter_emit(decoded, decoding.op);
    if (writes_pc) {
        interpreter_emit(decoded, (struct op){.run = go_to_pc});
    }
}
