/* Rewrites intrinsics and awkward memory accesses as plain integer instructions. */
#include "tools/avr32cc/compiler/backend.h"

#include <string.h>

struct rewrite {
    struct backend *b;
    LLVMBuilderRef builder;
    LLVMContextRef context;
};

static LLVMValueRef number(LLVMValueRef like, uint64_t value)
{
    return LLVMConstInt(LLVMTypeOf(like), value, false);
}

static LLVMValueRef apply(struct rewrite *r, LLVMOpcode opcode, LLVMValueRef x, LLVMValueRef y)
{
    return LLVMBuildBinOp(r->builder, opcode, x, y, "");
}

static LLVMValueRef with(struct rewrite *r, LLVMOpcode opcode, LLVMValueRef x, uint64_t y)
{
    return apply(r, opcode, x, number(x, y));
}

static LLVMValueRef test(struct rewrite *r, LLVMIntPredicate is, LLVMValueRef x, LLVMValueRef y)
{
    return LLVMBuildICmp(r->builder, is, x, y, "");
}

static LLVMValueRef choose(struct rewrite *r, LLVMValueRef condition, LLVMValueRef x,
                           LLVMValueRef y)
{
    return LLVMBuildSelect(r->builder, condition, x, y, "");
}

static LLVMValueRef resize(struct rewrite *r, LLVMValueRef x, uint32_t bits, bool is_signed)
{
    return LLVMBuildIntCast2(r->builder, x, LLVMIntTypeInContext(r->context, bits), is_signed, "");
}

/* Intrinsics. */

static LLVMValueRef count_ones(struct rewrite *r, LLVMValueRef value)
{
    uint32_t bits = is_wide(r->b, value) ? 64 : 32;
    LLVMValueRef x = resize(r, value, bits, false);
    for (uint32_t width = 1; width < bits; width *= 2) {
        uint64_t fields = UINT64_MAX / ((UINT64_C(1) << width) + 1) >> (64 - bits);
        LLVMValueRef odd = with(r, LLVMAnd, with(r, LLVMLShr, x, width), fields);
        x = apply(r, LLVMAdd, odd, with(r, LLVMAnd, x, fields));
    }
    return resize(r, x, bits_of(r->b, value), false);
}

static LLVMValueRef count_leading_zeros(struct rewrite *r, LLVMValueRef x)
{
    for (uint32_t width = 1; width < bits_of(r->b, x); width *= 2) {
        x = apply(r, LLVMOr, x, with(r, LLVMLShr, x, width));
    }
    return count_ones(r, LLVMBuildNot(r->builder, x, ""));
}

static LLVMValueRef reverse(struct rewrite *r, LLVMValueRef x, uint32_t unit)
{
    LLVMValueRef result = number(x, 0);
    for (uint32_t at = 0; at < bits_of(r->b, x); at += unit) {
        LLVMValueRef part = with(r, LLVMAnd, with(r, LLVMLShr, x, at), (1U << unit) - 1);
        result = apply(r, LLVMOr, with(r, LLVMShl, part, bits_of(r->b, x) - unit - at), result);
    }
    return result;
}

static LLVMValueRef funnel_shift(struct rewrite *r, LLVMValueRef call, bool left)
{
    uint32_t bits = bits_of(r->b, call);
    LLVMValueRef high = LLVMGetOperand(call, 0);
    LLVMValueRef low = LLVMGetOperand(call, 1);
    LLVMValueRef count = with(r, LLVMURem, LLVMGetOperand(call, 2), bits);
    LLVMValueRef rest = apply(r, LLVMSub, number(count, bits - 1), count);
    high = apply(r, LLVMShl, left ? high : with(r, LLVMShl, high, 1), left ? count : rest);
    low = apply(r, LLVMLShr, left ? with(r, LLVMLShr, low, 1) : low, left ? rest : count);
    return apply(r, LLVMOr, high, low);
}

/* `name` begins as in "sadd" or "umul". */
static LLVMOpcode operation_of(const char *name)
{
    return name[1] == 'a' ? LLVMAdd : name[1] == 's' ? LLVMSub : LLVMMul;
}

static LLVMValueRef overflows(struct rewrite *r, const char *name, LLVMValueRef x, LLVMValueRef y)
{
    bool is_signed = name[0] == 's';
    LLVMOpcode opcode = operation_of(name);
    LLVMValueRef result = apply(r, opcode, x, y);
    LLVMValueRef zero = number(x, 0);
    if (opcode != LLVMMul && !is_signed) {
        return test(r, LLVMIntULT, opcode == LLVMAdd ? result : x, y);
    }
    if (opcode != LLVMMul) {
        LLVMValueRef should_fall = test(r, opcode == LLVMAdd ? LLVMIntSLT : LLVMIntSGT, y, zero);
        return apply(r, LLVMXor, should_fall, test(r, LLVMIntSLT, result, x));
    }

    /* A product is right if dividing undoes it, or else if a factor is 0. The least number is its
     * own negation, which dividing by -1 would not show. */
    LLVMValueRef trivial = test(r, LLVMIntEQ, x, zero);
    LLVMValueRef quotient =
        apply(r, is_signed ? LLVMSDiv : LLVMUDiv, result, choose(r, trivial, number(x, 1), x));
    LLVMValueRef wrong = test(r, LLVMIntNE, choose(r, trivial, y, quotient), y);
    if (is_signed) {
        LLVMValueRef all = apply(r, LLVMAnd, apply(r, LLVMAnd, x, y), result);
        wrong = apply(r, LLVMOr, wrong, test(r, LLVMIntSLT, all, zero));
    }
    return wrong;
}

static LLVMValueRef saturate(struct rewrite *r, const char *name, LLVMValueRef x, LLVMValueRef y)
{
    uint64_t sign = UINT64_C(1) << (bits_of(r->b, x) - 1);
    LLVMValueRef limit = number(x, operation_of(name) == LLVMAdd ? 2 * sign - 1 : 0);
    if (name[0] == 's') {
        limit =
            choose(r, test(r, LLVMIntSLT, x, number(x, 0)), number(x, sign), number(x, sign - 1));
    }
    return choose(r, overflows(r, name, x, y), limit, apply(r, operation_of(name), x, y));
}

static void replace(LLVMValueRef instruction, LLVMValueRef value)
{
    LLVMReplaceAllUsesWith(instruction, value);
    LLVMInstructionEraseFromParent(instruction);
}

/* Replaces the extractions from the pair that the call returns, and so leaves it unused. */
static LLVMValueRef split_overflow(struct rewrite *r, const char *name, LLVMValueRef call)
{
    LLVMValueRef x = LLVMGetOperand(call, 0);
    LLVMValueRef y = LLVMGetOperand(call, 1);
    LLVMValueRef parts[] = {apply(r, operation_of(name), x, y), overflows(r, name, x, y)};
    while (LLVMGetFirstUse(call) != NULL) {
        LLVMValueRef user = LLVMGetUser(LLVMGetFirstUse(call));
        if (LLVMIsAExtractValueInst(user) == NULL) {
            refuse(r->b, "this use of arithmetic with an overflow check");
        }
        replace(user, parts[LLVMGetIndices(user)[0]]);
    }
    return LLVMGetUndef(LLVMTypeOf(call));
}

static LLVMValueRef expand_binary(struct rewrite *r, const char *name, LLVMValueRef call)
{
    static const struct {
        const char *name;
        LLVMIntPredicate first_wins;
    } extremes[] = {
        {"smin.", LLVMIntSLT}, {"smax.", LLVMIntSGT}, {"umin.", LLVMIntULT}, {"umax.", LLVMIntUGT}};
    LLVMValueRef x = LLVMGetOperand(call, 0);
    LLVMValueRef y = LLVMGetOperand(call, 1);
    for (size_t i = 0; i < LENGTH(extremes); i++) {
        if (starts_with(name, extremes[i].name)) {
            return choose(r, test(r, extremes[i].first_wins, x, y), x, y);
        }
    }
    if (starts_with(name + 1, "add.sat.") || starts_with(name + 1, "sub.sat.")) {
        return saturate(r, name, x, y);
    }
    if (strstr(name, ".with.overflow.") != NULL) {
        return split_overflow(r, name, call);
    }
    return starts_with(name, "fsh") ? funnel_shift(r, call, name[3] == 'l') : NULL;
}

/* Returns NULL for an intrinsic that is left to calls.c. */
static LLVMValueRef expand(struct rewrite *r, const char *name, LLVMValueRef call)
{
    LLVMValueRef x = LLVMGetOperand(call, 0);
    if (starts_with(name, "abs.")) {
        return choose(r, test(r, LLVMIntSLT, x, number(x, 0)), LLVMBuildNeg(r->builder, x, ""), x);
    }
    if (starts_with(name, "ctpop.")) {
        return count_ones(r, x);
    }
    if (starts_with(name, "ctlz.")) {
        return count_leading_zeros(r, x);
    }
    if (starts_with(name, "cttz.")) {
        LLVMValueRef below = with(r, LLVMSub, x, 1);
        return count_ones(r, apply(r, LLVMAnd, below, LLVMBuildNot(r->builder, x, "")));
    }
    if (starts_with(name, "bswap.") || starts_with(name, "bitreverse.")) {
        return reverse(r, x, name[1] == 's' ? 8 : 1);
    }
    if (starts_with(name, "expect.")) {
        return x;
    }
    if (starts_with(name, "is.constant.")) {
        return number(call, 0);
    }
    if (starts_with(name, "objectsize.")) {
        return number(call, LLVMIsNull(LLVMGetOperand(call, 1)) ? UINT32_MAX : 0);
    }
    return LLVMGetNumArgOperands(call) >= 2 ? expand_binary(r, name, call) : NULL;
}

static void lower_intrinsic(struct rewrite *r, const char *name, LLVMValueRef call)
{
    static const char *const hints[] = {
        "lifetime.", "dbg.", "assume", "va_end", "prefetch", "invariant.", "experimental.noalias."};
    for (size_t i = 0; i < LENGTH(hints); i++) {
        if (starts_with(name, hints[i]) && LLVMGetFirstUse(call) == NULL) {
            LLVMInstructionEraseFromParent(call);
            return;
        }
    }
    LLVMValueRef value = expand(r, name, call);
    if (value != NULL) {
        replace(call, value);
    }
}

/* Memory. */

static LLVMValueRef byte_at(struct rewrite *r, LLVMValueRef pointer, uint32_t offset)
{
    LLVMTypeRef byte = LLVMInt8TypeInContext(r->context);
    LLVMValueRef index = LLVMConstInt(LLVMInt32TypeInContext(r->context), offset, false);
    pointer = LLVMBuildPointerCast(r->builder, pointer, LLVMPointerType(byte, 0), "");
    return LLVMBuildGEP2(r->builder, byte, pointer, &index, 1, "");
}

/* An access of an odd size, or one that may be misaligned, goes byte by byte. */
static void lower_access(struct rewrite *r, LLVMValueRef access, bool loads)
{
    LLVMValueRef value = loads ? access : LLVMGetOperand(access, 0);
    LLVMValueRef pointer = LLVMGetOperand(access, loads ? 0 : 1);
    uint32_t size = (bits_of(r->b, value) + 7) / 8;
    if ((size & (size - 1)) == 0 && LLVMGetAlignment(access) >= (size < 4 ? size : 4)) {
        return;
    }
    LLVMTypeRef whole = LLVMIntTypeInContext(r->context, 8 * size);
    LLVMTypeRef type = LLVMTypeOf(value);
    bool is_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
    LLVMValueRef x = loads        ? LLVMConstNull(whole)
                     : is_pointer ? LLVMBuildPtrToInt(r->builder, value, whole, "")
                                  : resize(r, value, 8 * size, false);
    for (uint32_t i = 0; i < size; i++) {
        LLVMValueRef place = byte_at(r, pointer, i);
        uint32_t shift = 8 * (size - 1 - i);
        if (loads) {
            LLVMValueRef byte =
                LLVMBuildLoad2(r->builder, LLVMInt8TypeInContext(r->context), place, "");
            x = apply(r, LLVMOr, with(r, LLVMShl, resize(r, byte, 8 * size, false), shift), x);
        } else {
            LLVMBuildStore(r->builder, resize(r, with(r, LLVMLShr, x, shift), 8, false), place);
        }
    }
    if (loads) {
        LLVMReplaceAllUsesWith(access, is_pointer ? LLVMBuildIntToPtr(r->builder, x, type, "")
                                                  : resize(r, x, bits_of(r->b, value), false));
    }
    LLVMInstructionEraseFromParent(access);
}

void lower_function(struct backend *b)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(b->global));
    struct rewrite r = {b, LLVMCreateBuilderInContext(context), context};

    /* These are listed first, since rewriting one may erase the instruction after it. */
    struct list chosen = {0};
    EACH_BLOCK (block, b->global) {
        EACH_INSTRUCTION (value, block) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
            if (opcode == LLVMLoad || opcode == LLVMStore || LLVMIsAIntrinsicInst(value) != NULL) {
                list_add(&chosen, value);
            }
        }
    }
    for (size_t i = 0; i < chosen.count; i++) {
        LLVMValueRef value = b->instruction = chosen.items[i];
        LLVMPositionBuilderBefore(r.builder, value);
        if (LLVMIsACallInst(value) != NULL) {
            lower_intrinsic(&r, name_of(LLVMGetCalledValue(value)) + strlen("llvm."), value);
        } else {
            lower_access(&r, value, LLVMIsALoadInst(value) != NULL);
        }
    }
    b->instruction = NULL;
    LLVMDisposeBuilder(r.builder);
}
