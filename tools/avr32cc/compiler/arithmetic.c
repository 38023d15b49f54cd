/* Integer arithmetic, comparisons and casts. Wide operands go to r11:r10 and r9:r8, which is also
 * where the division functions take them. */
#include "tools/avr32cc/compiler/backend.h"

static bool is_signed_operation(LLVMOpcode opcode)
{
    return opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMAShr;
}

static enum reg use_as(struct backend *b, LLVMValueRef value, enum reg scratch, bool is_signed)
{
    return is_signed ? use_signed(b, value, scratch) : use(b, value, scratch);
}

static const char *mnemonic(LLVMOpcode opcode)
{
    static const char *const names[] = {
        [LLVMAdd] = "add", [LLVMSub] = "sub",  [LLVMMul] = "mul",
        [LLVMShl] = "lsl", [LLVMLShr] = "lsr", [LLVMAShr] = "asr",
        [LLVMAnd] = "and", [LLVMOr] = "or",    [LLVMXor] = "eor",
    };
    return names[opcode];
}

static bool is_shift(LLVMOpcode opcode)
{
    return opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr;
}

static bool emit_with_number(struct backend *b, LLVMValueRef instruction, enum reg to, enum reg x)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMValueRef operand = LLVMGetOperand(instruction, 1);
    int32_t number = 0;
    if (!is_small_number(operand, 20, &number)) {
        return false;
    }
    if (opcode == LLVMAdd || opcode == LLVMSub) {
        add_number(b, to, x, opcode == LLVMAdd ? number : -number);
    } else if (is_shift(opcode)) {
        emit(b, "%s %s, %s, %d", mnemonic(opcode), reg(to), reg(x), number & 31);
    } else if (opcode == LLVMAnd && number > 0 && (number & (number + 1)) == 0) {
        emit(b, "bfextu %s, %s, 0, %d", reg(to), reg(x), __builtin_popcount((uint32_t)number));
    } else {
        return false;
    }
    return true;
}

static void emit_narrow(struct backend *b, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    bool is_signed = is_signed_operation(opcode);
    enum reg to = target(b, instruction, R8);
    enum reg x = use_as(b, LLVMGetOperand(instruction, 0), R8, is_signed);
    if (!emit_with_number(b, instruction, to, x)) {
        enum reg y = use_as(b, LLVMGetOperand(instruction, 1), R9, is_signed);
        if (mnemonic(opcode) == NULL) {
            emit(b, "div%c r10, %s, %s", is_signed ? 's' : 'u', reg(x), reg(y));
            to = opcode == LLVMSDiv || opcode == LLVMUDiv ? R10 : R11;
        } else if (to == x && !is_shift(opcode)) {
            emit(b, "%s %s, %s", mnemonic(opcode), reg(to), reg(y));
        } else {
            emit(b, "%s %s, %s, %s%s", mnemonic(opcode), reg(to), reg(x), reg(y),
                 is_shift(opcode) || opcode == LLVMMul ? "" : " << 0");
        }
    }
    store_truncated(b, instruction, to);
}

/* A shift uses five bits of its count, so the sixth moves a whole word. */
static void emit_wide_shift(struct backend *b, LLVMOpcode opcode)
{
    bool left = opcode == LLVMShl;
    const char *from = left ? "r10" : "r11";
    const char *into = left ? "r11" : "r10";
    emit(b, "rsub r9, r8, 31");
    emit(b, "%s r12, %s, 1", left ? "lsr" : "lsl", from);
    emit(b, "%s r12, r12, r9", left ? "lsr" : "lsl");
    emit(b, "%s %s, %s, r8", left ? "lsl" : "lsr", into, into);
    emit(b, "or %s, r12", into);
    emit(b, "%s %s, %s, r8", mnemonic(opcode), from, from);
    emit(b, opcode == LLVMAShr ? "asr r12, r11, 31" : "mov r12, 0");
    emit(b, "bld r8, 5");
    emit(b, "movcs %s, %s", into, from);
    emit(b, "movcs %s, r12", from);
}

static void emit_wide(struct backend *b, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    bool is_signed = is_signed_operation(opcode);
    use_as(b, LLVMGetOperand(instruction, 0), R10, is_signed);
    use_as(b, LLVMGetOperand(instruction, 1), R8, is_signed);
    if (mnemonic(opcode) == NULL) {
        emit(b, "rcall __%s%sdi3", is_signed ? "" : "u",
             opcode == LLVMSDiv || opcode == LLVMUDiv ? "div" : "mod");
    } else if (is_shift(opcode)) {
        emit_wide_shift(b, opcode);
    } else if (opcode == LLVMMul) {
        emit(b, "mul r12, r11, r8");
        emit(b, "mac r12, r10, r9");
        emit(b, "mulu.d r10, r10, r8");
        emit(b, "add r11, r12");
    } else if (opcode == LLVMAdd || opcode == LLVMSub) {
        emit(b, "%s r10, r8", mnemonic(opcode));
        emit(b, "%s r11, r11, r9", opcode == LLVMAdd ? "adc" : "sbc");
    } else {
        emit(b, "%s r10, r8", mnemonic(opcode));
        emit(b, "%s r11, r9", mnemonic(opcode));
    }
    store_truncated(b, instruction, R10);
}

void emit_binary(struct backend *b, LLVMValueRef instruction)
{
    if (is_wide(b, instruction)) {
        emit_wide(b, instruction);
    } else {
        emit_narrow(b, instruction);
    }
}

/* Conditions, which leave r12 and LR alone. */

static struct condition compare(struct backend *b, LLVMValueRef comparison)
{
    static const struct condition conditions[] = {
        {"eq", "ne"}, {"ne", "eq"}, {"hi", "ls"}, {"cc", "cs"}, {"cs", "cc"},
        {"ls", "hi"}, {"gt", "le"}, {"ge", "lt"}, {"lt", "ge"}, {"le", "gt"},
    };
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    bool is_signed = predicate >= LLVMIntSGT;
    LLVMValueRef right = LLVMGetOperand(comparison, 1);
    uint32_t bits = bits_of(b, right);
    enum reg x = use_as(b, LLVMGetOperand(comparison, 0), R10, is_signed);
    int32_t number = 0;
    if ((bits == 32 || (bits < 32 && !is_signed)) && is_small_number(right, 21, &number)) {
        emit(b, "cp.w %s, %d", reg(x), number);
    } else {
        emit(b, "cp.w %s, %s", reg(x), reg(use_as(b, right, R8, is_signed)));
    }
    if (bits > 32) {
        emit(b, "cpc r11, r9");
    }
    return conditions[predicate - LLVMIntEQ];
}

struct condition emit_condition(struct backend *b, LLVMValueRef value)
{
    if (is_fused_comparison(value)) {
        return compare(b, value);
    }
    emit(b, "cp.w %s, 0", reg(use(b, value, R8)));
    return (struct condition){"ne", "eq"};
}

void emit_comparison(struct backend *b, LLVMValueRef comparison)
{
    enum reg to = target(b, comparison, R8);
    emit(b, "sr%s %s", compare(b, comparison).holds, reg(to));
    store(b, comparison, to);
}

void emit_select(struct backend *b, LLVMValueRef select)
{
    if (is_wide(b, select)) {
        emit(b, "sr%s r12", emit_condition(b, LLVMGetOperand(select, 0)).holds);
        load(b, R10, LLVMGetOperand(select, 1));
        load(b, R8, LLVMGetOperand(select, 2));
        emit(b, "cp.w r12, 0");
        emit(b, "moveq r10, r8");
        emit(b, "moveq r11, r9");
        store(b, select, R10);
        return;
    }
    enum reg yes = use(b, LLVMGetOperand(select, 1), R12);
    enum reg no = use(b, LLVMGetOperand(select, 2), LR);
    enum reg to = target(b, select, R12);
    struct condition condition = emit_condition(b, LLVMGetOperand(select, 0));
    if (to == yes) {
        emit(b, "mov%s %s, %s", condition.fails, reg(to), reg(no));
    } else {
        move(b, to, no);
        emit(b, "mov%s %s, %s", condition.holds, reg(to), reg(yes));
    }
    store(b, select, to);
}

void emit_cast(struct backend *b, LLVMValueRef cast)
{
    LLVMValueRef source = LLVMGetOperand(cast, 0);
    bool is_signed = LLVMGetInstructionOpcode(cast) == LLVMSExt;
    enum reg to = is_wide(b, source) ? R10 : target(b, cast, R10);
    move(b, to, use_as(b, source, to, is_signed));
    if (is_wide(b, cast) && !is_wide(b, source)) {
        emit(b, is_signed ? "asr r11, r10, 31" : "mov r11, 0");
    }
    store_truncated(b, cast, to);
}

void emit_element(struct backend *b, LLVMValueRef element)
{
    uint32_t count = (uint32_t)LLVMGetNumOperands(element);
    uint32_t *strides = allocate(count, sizeof *strides);
    int32_t offset = element_offset(b, element, strides);
    enum reg to = target(b, element, R8);
    enum reg sum = use(b, LLVMGetOperand(element, 0), R8);
    for (uint32_t i = 1; i < count; i++) {
        if (strides[i] == 0) {
            continue;
        }
        enum reg index = use_signed(b, LLVMGetOperand(element, i), R10);
        uint32_t shift = (uint32_t)__builtin_ctz(strides[i]);
        if (shift > 3 || strides[i] != 1U << shift) {
            load_number(b, R9, strides[i]);
            emit(b, "mul r9, %s", reg(index));
            index = R9;
            shift = 0;
        }
        enum reg next = i + 1 == count ? to : R8;
        emit(b, "add %s, %s, %s << %u", reg(next), reg(sum), reg(index), shift);
        sum = next;
    }
    add_number(b, to, sum, offset);
    store(b, element, to);
}
