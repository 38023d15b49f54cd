/* A function, instruction by instruction. */
#include "tools/avr32cc/compiler/backend.h"

#include <string.h>

static void emit_load(struct backend *b, LLVMValueRef instruction)
{
    uint32_t bits = bits_of(b, instruction);
    enum reg to = target(b, instruction, R10);
    emit(b, "ld.%s %s, %s",
         bits <= 8    ? "ub"
         : bits <= 16 ? "uh"
         : bits <= 32 ? "w"
                      : "d",
         reg(to), use_address(b, LLVMGetOperand(instruction, 0), R8));
    if (bits % 8 != 0) {
        store_truncated(b, instruction, to);
    } else {
        store(b, instruction, to);
    }
}

static void emit_store(struct backend *b, LLVMValueRef instruction)
{
    uint32_t bits = bits_of(b, LLVMGetOperand(instruction, 0));
    enum reg from = use(b, LLVMGetOperand(instruction, 0), R10);
    emit(b, "st.%c %s, %s",
         bits <= 8    ? 'b'
         : bits <= 16 ? 'h'
         : bits <= 32 ? 'w'
                      : 'd',
         use_address(b, LLVMGetOperand(instruction, 1), R8), reg(from));
}

static void emit_variable_array(struct backend *b, LLVMValueRef instruction)
{
    uint32_t alignment = LLVMGetAlignment(instruction);
    load_number(b, R9, size_of(b, LLVMGetAllocatedType(instruction)));
    emit(b, "mul r9, %s", reg(use(b, LLVMGetOperand(instruction, 0), R10)));
    emit(b, "rsub r9, sp");
    load_number(b, R8, 0 - (alignment > 4 ? alignment : 4));
    emit(b, "and sp, r8, r9 << 0");
    store(b, instruction, SP);
}

static void emit_output(struct backend *b, LLVMValueRef extraction)
{
    const struct home *outputs = home_of(b, LLVMGetOperand(extraction, 0));
    emit(b, "ld.w r8, r7[%d]", outputs->offset + 4 * (int32_t)LLVMGetIndices(extraction)[0]);
    store_truncated(b, extraction, R8);
}

static _Noreturn void refuse_instruction(const struct backend *b, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg) {
        refuse(b, "an atomic read-modify-write");
    }
    if (opcode == LLVMIndirectBr || opcode == LLVMCallBr) {
        refuse(b, "a computed goto or an asm goto");
    }
    if (LLVMGetNumOperands(instruction) > 0) {
        bits_of(b, LLVMGetOperand(instruction, 0)); /* which names an unsupported type */
    }
    const char *text = LLVMPrintValueToString(instruction);
    refuse(b, format_text("the LLVM instruction '%s'", text + strspn(text, " ")));
}

static void emit_instruction(struct backend *b, LLVMValueRef instruction)
{
    static void (*const emitters[])(struct backend *, LLVMValueRef) = {
        [LLVMRet] = emit_return,
        [LLVMBr] = emit_branch,
        [LLVMSwitch] = emit_switch,
        [LLVMAlloca] = emit_variable_array,
        [LLVMLoad] = emit_load,
        [LLVMStore] = emit_store,
        [LLVMGetElementPtr] = emit_element,
        [LLVMICmp] = emit_comparison,
        [LLVMCall] = emit_call,
        [LLVMSelect] = emit_select,
        [LLVMVAArg] = emit_va_arg,
        [LLVMExtractValue] = emit_output,
        [LLVMFreeze] = emit_cast,
    };
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode < LENGTH(emitters) && emitters[opcode] != NULL) {
        emitters[opcode](b, instruction);
    } else if (LLVMIsABinaryOperator(instruction) != NULL) {
        emit_binary(b, instruction);
    } else if (LLVMIsACastInst(instruction) != NULL) {
        emit_cast(b, instruction);
    } else if (opcode == LLVMUnreachable) {
        /* It keeps the return address of a call that never returns inside this function. */
        emit(b, "rjmp .");
    } else if (opcode == LLVMPHI) {
        bits_of(b, instruction);
    } else if (opcode != LLVMFence) {
        refuse_instruction(b, instruction);
    }
}

void emit_function(struct backend *b)
{
    uint32_t naked = LLVMGetEnumAttributeKindForName("naked", strlen("naked"));
    if (LLVMGetEnumAttributeAtIndex(b->global, (uint32_t)LLVMAttributeFunctionIndex, naked)) {
        refuse(b, "a naked function; write it in an assembly file");
    }
    b->homes = (struct map){0};
    b->saved = b->frame_size = 0;
    b->moves_sp = false;
    lower_function(b);
    place_parameters(b);
    assign_homes(b);
    emit_prologue(b);
    EACH_BLOCK (block, b->global) {
        if (LLVMGetPreviousBasicBlock(block) != NULL) {
            place_label(b, block_label(b, block));
        }
        EACH_INSTRUCTION (value, block) {
            b->instruction = value;
            if (resolve(b, value).base == value && !is_fused_comparison(value) &&
                home_of(b, value)->kind != HOME_OBJECT) {
                emit_location(b, value);
                emit_instruction(b, value);
            }
        }
    }
    b->instruction = NULL;
}
