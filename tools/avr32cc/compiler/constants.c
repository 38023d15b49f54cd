/* Types, and constants as data or as the assembler's expressions. The assembler sees the whole
 * program, so any arithmetic on addresses can be left to it. */
#include "tools/avr32cc/compiler/backend.h"

#include <ctype.h>
#include <inttypes.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): constants nest */

uint32_t bits_of(const struct backend *b, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    switch (LLVMGetTypeKind(type)) {
    case LLVMPointerTypeKind:
        return 32;
    case LLVMIntegerTypeKind:
        if (LLVMGetIntTypeWidth(type) > 64) {
            refuse(b, "integers of more than 64 bits");
        }
        return LLVMGetIntTypeWidth(type);
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
    case LLVMFP128TypeKind:
        refuse(b, "floating point");
    case LLVMVectorTypeKind:
        refuse(b, "vectors");
    default:
        refuse(b, format_text("a value of the type %s", LLVMPrintTypeToString(type)));
    }
}

bool is_wide(const struct backend *b, LLVMValueRef value)
{
    return bits_of(b, value) > 32;
}

uint32_t size_of(const struct backend *b, LLVMTypeRef type)
{
    return (uint32_t)LLVMABISizeOfType(b->layout, type);
}

/* Quotes keep a name from being read as a register, or as more than one word. */
const char *symbol_of(LLVMValueRef global)
{
    const char *name = name_of(global);
    if (name[0] == '\0') {
        uint32_t index = 0;
        for (LLVMValueRef v = global; v != NULL; v = LLVMGetPreviousGlobal(v)) {
            index++;
        }
        return format_text(".Lunnamed%u", index);
    }
    if (LLVMGetLinkage(global) == LLVMPrivateLinkage) {
        name = format_text(".L%s", name);
    }
    bool plain = strlen(name) > 3 && !isdigit((unsigned char)name[0]);
    for (const char *c = name; *c != '\0'; c++) {
        plain &= isalnum((unsigned char)*c) || *c == '_' || *c == '.';
    }
    return plain ? name : format_text("\"%s\"", name);
}

int32_t element_offset(const struct backend *b, LLVMValueRef element, uint32_t *strides)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(element);
    uint32_t offset = 0;
    for (uint32_t i = 1; i < (uint32_t)LLVMGetNumOperands(element); i++) {
        LLVMValueRef index = LLVMGetOperand(element, i);
        bool constant = LLVMIsAConstantInt(index) != NULL;
        uint32_t number = constant ? (uint32_t)LLVMConstIntGetSExtValue(index) : 0;
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            offset += (uint32_t)LLVMOffsetOfElement(b->layout, type, number);
            type = LLVMStructGetTypeAtIndex(type, number);
            continue;
        }
        type = i > 1 ? LLVMGetElementType(type) : type;
        offset += number * size_of(b, type);
        if (!constant && strides != NULL) {
            strides[i] = size_of(b, type);
        }
    }
    return (int32_t)offset;
}

static uint64_t sign_bit(const struct backend *b, LLVMValueRef value)
{
    return UINT64_C(1) << (bits_of(b, value) - 1);
}

static const char *operand_text(const struct backend *b, LLVMValueRef constant, uint32_t index,
                                bool is_signed)
{
    LLVMValueRef operand = LLVMGetOperand(constant, index);
    const char *text = constant_text(b, operand);
    uint64_t sign = sign_bit(b, operand);
    return is_signed ? format_text("((%s ^ %#" PRIx64 ") - %#" PRIx64 ")", text, sign, sign) : text;
}

static const char *element_text(const struct backend *b, LLVMValueRef element)
{
    uint32_t count = (uint32_t)LLVMGetNumOperands(element);
    uint32_t *strides = allocate(count, sizeof *strides);
    const char *text = format_text("%s + %d", operand_text(b, element, 0, false),
                                   element_offset(b, element, strides));
    for (uint32_t i = 1; i < count; i++) {
        if (strides[i] != 0) {
            text = format_text("%s + %s * %u", text, operand_text(b, element, i, true), strides[i]);
        }
    }
    return text;
}

static const char *comparison_text(const struct backend *b, LLVMValueRef comparison)
{
    static const char *const operators[] = {"==", "!=", ">", ">=", "<", "<=", ">", ">=", "<", "<="};
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    bool is_signed = predicate >= LLVMIntSGT;

    /* The assembler compares signed numbers, whose order is the unsigned one with bit 63 flipped.
     */
    const char *flip = is_signed ? "0" : "(1 << 63)";
    return format_text("(%s ^ %s) %s (%s ^ %s)", operand_text(b, comparison, 0, is_signed), flip,
                       operators[predicate - LLVMIntEQ], operand_text(b, comparison, 1, is_signed),
                       flip);
}

static const char *operation_text(const struct backend *b, LLVMValueRef constant)
{
    static const char *const operators[] = {
        [LLVMAdd] = "+",  [LLVMSub] = "-",  [LLVMMul] = "*",  [LLVMUDiv] = "/",  [LLVMSDiv] = "/",
        [LLVMURem] = "%", [LLVMSRem] = "%", [LLVMShl] = "<<", [LLVMLShr] = ">>", [LLVMAShr] = ">>",
        [LLVMAnd] = "&",  [LLVMOr] = "|",   [LLVMXor] = "^",
    };
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    switch (opcode) {
    case LLVMGetElementPtr:
        return element_text(b, constant);
    case LLVMICmp:
        return comparison_text(b, constant);
    case LLVMSelect:
        return format_text("%s * %s + !%s * %s", operand_text(b, constant, 0, false),
                           operand_text(b, constant, 1, false), operand_text(b, constant, 0, false),
                           operand_text(b, constant, 2, false));
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMBitCast:
        return operand_text(b, constant, 0, opcode == LLVMSExt);
    default:
        break;
    }
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMAShr;
    bool needs_bit_64 = opcode == LLVMUDiv || opcode == LLVMURem || opcode == LLVMAShr;
    if (opcode >= LENGTH(operators) || operators[opcode] == NULL ||
        (needs_bit_64 && is_wide(b, constant))) {
        refuse(b, format_text("the constant %s", LLVMPrintValueToString(constant)));
    }
    return format_text("%s %s %s", operand_text(b, constant, 0, is_signed), operators[opcode],
                       operand_text(b, constant, 1, is_signed));
}

const char *constant_text(const struct backend *b, LLVMValueRef constant)
{
    uint64_t mask = 2 * sign_bit(b, constant) - 1;
    if (LLVMIsAConstantInt(constant) != NULL) {
        return format_text("%llu", LLVMConstIntGetZExtValue(constant));
    }
    if (LLVMIsNull(constant) || LLVMIsUndef(constant)) {
        return "0";
    }
    if (LLVMIsAGlobalValue(constant) != NULL) {
        return symbol_of(constant);
    }
    if (LLVMIsAConstantExpr(constant) == NULL) {
        refuse(b, "the address of a label");
    }
    return format_text("((%s) & %#" PRIx64 ")", operation_text(b, constant), mask);
}

static void emit_padding(struct backend *b, uint64_t size)
{
    if (size > 0) {
        emit(b, ".space %" PRIu64, size);
    }
}

static LLVMValueRef packed_element(LLVMValueRef array, uint32_t index)
{
#if LLVM_VERSION_MAJOR >= 15
    return LLVMGetAggregateElement(array, index);
#else
    return LLVMGetElementAsConstant(array, index);
#endif
}

static void emit_structure(struct backend *b, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    uint64_t end = 0;
    for (uint32_t i = 0; i < LLVMCountStructElementTypes(type); i++) {
        uint64_t offset = LLVMOffsetOfElement(b->layout, type, i);
        emit_padding(b, offset - end);
        emit_data(b, LLVMGetOperand(constant, i));
        end = offset + size_of(b, LLVMStructGetTypeAtIndex(type, i));
    }
    emit_padding(b, size_of(b, type) - end);
}

void emit_data(struct backend *b, LLVMValueRef constant)
{
    static const char *const directives[] = {
        [1] = "byte", [2] = "short", [4] = "long", [8] = "quad"};
    LLVMTypeRef type = LLVMTypeOf(constant);
    bool packed = LLVMIsAConstantDataArray(constant) != NULL;
    if (LLVMIsNull(constant) || LLVMIsUndef(constant)) {
        emit_padding(b, size_of(b, type));
    } else if (packed && LLVMIsConstantString(constant)) {
        size_t size = 0;
        const char *bytes = LLVMGetAsString(constant, &size);
        emit_string(b, ".ascii", bytes, size);
    } else if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
        for (uint32_t i = 0; i < LLVMGetArrayLength(type); i++) {
            emit_data(b, packed ? packed_element(constant, i) : LLVMGetOperand(constant, i));
        }
    } else if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
        emit_structure(b, constant);
    } else {
        const char *text = constant_text(b, constant);
        uint64_t unused = size_of(b, type) - LLVMStoreSizeOfType(b->layout, type);
        emit(b, ".%s %s", directives[size_of(b, type)],
             unused == 0 ? text : format_text("%s << %" PRIu64, text, 8 * unused));
    }
}

/* NOLINTEND(misc-no-recursion) */
