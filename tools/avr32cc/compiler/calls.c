/* GCC's calling convention and frames, and the intrinsics that touch them.
 *
 * clang hands over every structure by its address, marked byval or sret. Those that GCC passes and
 * returns like integers are loaded and stored here. */
#include "tools/avr32cc/compiler/backend.h"

#include <string.h>

enum { ARGUMENT_REGISTERS = 0x1F << R8, RETURN_INDEX = LLVMAttributeReturnIndex };

struct argument {
    bool structure;
    bool like_integer;
    bool result; /* it points to where a structure is returned */
    uint32_t size, alignment;
    enum reg reg;    /* or NO_REGISTER */
    uint32_t offset; /* on the stack */
};

/* Of a function or of a call. */
struct signature {
    uint32_t count;
    struct argument *arguments;
    uint32_t stack_size;
};

static LLVMAttributeRef attribute(LLVMValueRef holder, uint32_t index, const char *name)
{
    uint32_t kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    return LLVMIsAFunction(holder) != NULL ? LLVMGetEnumAttributeAtIndex(holder, index, kind)
                                           : LLVMGetCallSiteEnumAttribute(holder, index, kind);
}

static struct argument describe(const struct backend *b, LLVMValueRef holder, uint32_t index)
{
    LLVMAttributeRef result = attribute(holder, index + 1, "sret");
    LLVMAttributeRef structure = result != NULL ? result : attribute(holder, index + 1, "byval");
    if (structure == NULL) {
        LLVMValueRef value = LLVMIsAFunction(holder) != NULL ? LLVMGetParam(holder, index)
                                                             : LLVMGetOperand(holder, index);
        return (struct argument){.like_integer = true, .size = is_wide(b, value) ? 8 : 4};
    }
    LLVMAttributeRef aligned = attribute(holder, index + 1, "align");
    uint32_t alignment = aligned != NULL ? (uint32_t)LLVMGetEnumAttributeValue(aligned) : 1;
    uint32_t size = size_of(b, LLVMGetTypeAttributeValue(structure));
    bool small = size == 1 || (size == 2 && alignment >= 2) || size == 4 || size == 8;
    if (result != NULL && !small) {
        return (struct argument){.like_integer = true, .size = 4};
    }
    return (struct argument){true, small, result != NULL, size, alignment, NO_REGISTER, 0};
}

/* Takes the highest free register, or the highest free pair. */
static enum reg take_registers(uint32_t *free, bool pair)
{
    for (enum reg number = pair ? R10 : R12; number >= R8; number -= pair ? 2 : 1) {
        uint32_t wanted = (pair ? 3U : 1U) << number;
        if ((*free & wanted) == wanted) {
            *free &= ~wanted;
            return number;
        }
    }
    return NO_REGISTER;
}

static struct signature signature_of(const struct backend *b, LLVMValueRef holder)
{
    bool function = LLVMIsAFunction(holder) != NULL;
    uint32_t named =
        function ? LLVMCountParams(holder) : LLVMCountParamTypes(LLVMGetCalledFunctionType(holder));
    struct signature signature = {.count = function ? named : LLVMGetNumArgOperands(holder)};
    signature.arguments = allocate(signature.count, sizeof *signature.arguments);
    uint32_t free = ARGUMENT_REGISTERS;
    for (uint32_t i = 0; i < signature.count; i++) {
        struct argument *argument = &signature.arguments[i];
        *argument = describe(b, holder, i);
        if (i >= named && argument->structure) {
            refuse(b, "a structure as a variable argument; pass its address");
        }
        if (argument->result) {
            argument->reg = argument->size == 8 ? R10 : R12;
            continue;
        }
        argument->reg = i < named && argument->like_integer
                            ? take_registers(&free, argument->size == 8)
                            : NO_REGISTER;
        if (argument->reg == NO_REGISTER) {
            argument->offset = signature.stack_size;
            signature.stack_size += (uint32_t)align_up(argument->size, 4);
        }
    }
    if (signature.stack_size > INT16_MAX / 2) {
        refuse(b, "more than 16 KiB of arguments");
    }
    return signature;
}

/* Small structures. They may be misaligned, which ld.w and st.w allow. Both of these use LR. */

static void load_structure(struct backend *b, enum reg to, LLVMValueRef pointer, uint32_t size)
{
    const char *base = reg(use(b, pointer, LR));
    if (size == 8) {
        emit(b, "ld.w %s, %s[0]", reg(to + 1), base);
    }
    emit(b, "ld.%s %s, %s[%d]",
         size == 1   ? "ub"
         : size == 2 ? "uh"
                     : "w",
         reg(to), base, size == 8 ? 4 : 0);
}

static void store_structure(struct backend *b, LLVMValueRef pointer, enum reg from, uint32_t size)
{
    const char *base = reg(use(b, pointer, LR));
    if (size == 8) {
        emit(b, "st.w %s[0], %s", base, reg(from + 1));
    }
    emit(b, "st.%c %s[%d], %s",
         size == 1   ? 'b'
         : size == 2 ? 'h'
                     : 'w',
         base, size == 8 ? 4 : 0, reg(from));
}

static void load_extended(struct backend *b, enum reg to, LLVMValueRef value, LLVMValueRef holder,
                          uint32_t index)
{
    if (attribute(holder, index, "signext") != NULL) {
        load_signed(b, to, value);
    } else {
        load(b, to, value);
    }
}

/* Functions. */

/* Structures only. The offset of one that stays in the caller's frame follows in the prologue. */
void place_parameters(struct backend *b)
{
    struct signature signature = signature_of(b, b->global);
    for (uint32_t i = 0; i < signature.count; i++) {
        const struct argument *argument = &signature.arguments[i];
        struct home *home = home_of(b, LLVMGetParam(b->global, i));
        if (argument->structure && (argument->like_integer || argument->alignment > 4)) {
            reserve_object(b, home, argument->size, argument->alignment);
        } else if (argument->structure) {
            home->kind = HOME_OBJECT;
        }
    }
}

static const char *saved_list(const struct backend *b)
{
    enum reg lowest = (enum reg)__builtin_ctz(b->saved | 1U << R7);
    return lowest == R7 ? "r7" : format_text("%s-r7", reg(lowest));
}

/* From r9 to r8, through r10. */
static void copy_bytes(struct backend *b, uint32_t size)
{
    const char *loop = new_label(b);
    if (size > 0) {
        load_number(b, R11, size);
        place_label(b, loop);
        emit(b, "ld.ub r10, r9++");
        emit(b, "st.b r8++, r10");
        emit(b, "sub r11, 1");
        emit(b, "brne %s", loop);
    }
}

static void receive(struct backend *b, LLVMValueRef parameter, const struct argument *argument,
                    enum reg from)
{
    if (argument->structure) {
        store_structure(b, parameter, from, argument->size);
    } else {
        store_truncated(b, parameter, from);
    }
}

static void receive_from_stack(struct backend *b, LLVMValueRef parameter,
                               const struct argument *argument, int32_t offset)
{
    if (argument->like_integer) {
        emit(b, "ld.%c r8, r7[%d]", argument->size == 8 ? 'd' : 'w', offset);
        receive(b, parameter, argument, R8);
    } else if (argument->alignment > 4) {
        load(b, R8, parameter);
        add_number(b, R9, R7, offset);
        copy_bytes(b, argument->size);
    } else {
        home_of(b, parameter)->offset = offset;
    }
}

void emit_prologue(struct backend *b)
{
    emit(b, "stm --sp, %s, lr", saved_list(b));
    emit(b, "mov r7, sp");
    if (b->frame_size >= 1U << 20) {
        load_number(b, LR, b->frame_size);
        emit(b, "sub sp, lr");
    } else if (b->frame_size > 0) {
        emit(b, "sub sp, %u", b->frame_size);
    }

    struct signature signature = signature_of(b, b->global);
    int32_t arguments = 4 * (R7 + 2 - __builtin_ctz(b->saved | 1U << R7));
    for (uint32_t i = 0; i < signature.count; i++) {
        const struct argument *argument = &signature.arguments[i];
        if (argument->reg != NO_REGISTER && !argument->result) {
            receive(b, LLVMGetParam(b->global, i), argument, argument->reg);
        }
    }
    for (uint32_t i = 0; i < signature.count; i++) {
        const struct argument *argument = &signature.arguments[i];
        if (argument->reg == NO_REGISTER) {
            receive_from_stack(b, LLVMGetParam(b->global, i), argument,
                               arguments + (int32_t)argument->offset);
        }
    }
    b->unnamed_start = arguments + (int32_t)signature.stack_size;
}

void emit_return(struct backend *b, LLVMValueRef instruction)
{
    struct signature signature = signature_of(b, b->global);
    if (LLVMGetNumOperands(instruction) > 0) {
        LLVMValueRef value = LLVMGetOperand(instruction, 0);
        load_extended(b, is_wide(b, value) ? R10 : R12, value, b->global, RETURN_INDEX);
    } else if (signature.count > 0 && signature.arguments[0].result) {
        load_structure(b, signature.arguments[0].reg, LLVMGetParam(b->global, 0),
                       signature.arguments[0].size);
    }
    if (b->frame_size > 0 || b->moves_sp) {
        emit(b, "mov sp, r7");
    }
    emit(b, "ldm sp++, %s, pc", saved_list(b));
}

void emit_va_arg(struct backend *b, LLVMValueRef instruction)
{
    const char *list = use_address(b, LLVMGetOperand(instruction, 0), R8);
    emit(b, "ld.w r9, %s", list);
    emit(b, "ld.%c r10, r9++", is_wide(b, instruction) ? 'd' : 'w');
    emit(b, "st.w %s, r9", list);
    store_truncated(b, instruction, R10);
}

/* Calls. */

static void pass(struct backend *b, enum reg to, LLVMValueRef call, uint32_t index,
                 const struct argument *argument)
{
    if (argument->structure) {
        load_structure(b, to, LLVMGetOperand(call, index), argument->size);
    } else {
        load_extended(b, to, LLVMGetOperand(call, index), call, index + 1);
    }
}

static void pass_arguments(struct backend *b, LLVMValueRef call, const struct signature *signature)
{
    add_number(b, SP, SP, -(int32_t)signature->stack_size);
    for (uint32_t i = 0; i < signature->count; i++) {
        const struct argument *argument = &signature->arguments[i];
        if (!argument->like_integer) {
            load(b, R9, LLVMGetOperand(call, i));
            add_number(b, R8, SP, (int32_t)argument->offset);
            copy_bytes(b, argument->size);
        } else if (argument->reg == NO_REGISTER) {
            pass(b, R8, call, i, argument);
            emit(b, "st.%c sp[%u], r8", argument->size == 8 ? 'd' : 'w', argument->offset);
        }
    }
    for (uint32_t i = 0; i < signature->count; i++) {
        const struct argument *argument = &signature->arguments[i];
        if (argument->reg != NO_REGISTER && !argument->result) {
            pass(b, argument->reg, call, i, argument);
        }
    }
}

static void emit_frame_query(struct backend *b, LLVMValueRef call, bool return_address)
{
    emit(b, "mov r8, r7");
    for (uint64_t up = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0)); up > 0; up--) {
        emit(b, "ld.w r8, r8[4]");
    }
    if (return_address) {
        emit(b, "ld.w r8, r8[0]");
    }
    store(b, call, R8);
}

static void emit_intrinsic(struct backend *b, LLVMValueRef call, const char *name)
{
    if (starts_with(name, "memcpy.") || starts_with(name, "memmove.") ||
        starts_with(name, "memset.")) {
        move(b, R12, use(b, LLVMGetOperand(call, 0), R12));
        load(b, R10, LLVMGetOperand(call, 2)); /* before r11, since the size may be wide */
        load(b, R11, LLVMGetOperand(call, 1));
        emit(b, "rcall %.*s", (int)strcspn(name, "."), name);
    } else if (starts_with(name, "va_start")) {
        add_number(b, R9, R7, b->unnamed_start);
        emit(b, "st.w %s, r9", use_address(b, LLVMGetOperand(call, 0), R8));
    } else if (starts_with(name, "va_copy")) {
        emit(b, "ld.w r9, %s", use_address(b, LLVMGetOperand(call, 1), R8));
        emit(b, "st.w %s, r9", use_address(b, LLVMGetOperand(call, 0), R8));
    } else if (starts_with(name, "returnaddress") || starts_with(name, "frameaddress")) {
        emit_frame_query(b, call, name[0] == 'r');
    } else if (starts_with(name, "stacksave")) {
        store(b, call, SP);
    } else if (starts_with(name, "stackrestore")) {
        move(b, SP, use(b, LLVMGetOperand(call, 0), R8));
    } else if (strcmp(name, "trap") == 0) {
        emit(b, ".short 0xd7f3 /* no instruction */");
    } else {
        refuse(b, format_text("the built-in llvm.%s", name));
    }
}

void emit_call(struct backend *b, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee) != NULL) {
        emit_inline_assembly(b, call);
        return;
    }
    struct signature signature = signature_of(b, call);
    if (LLVMIsAIntrinsicInst(call) != NULL) {
        emit_intrinsic(b, call, name_of(callee) + strlen("llvm."));
        return;
    }
    if (attribute(call, (uint32_t)LLVMAttributeFunctionIndex, "returns_twice") != NULL) {
        refuse(b, "a call of setjmp, or of another function that returns twice");
    }
    pass_arguments(b, call, &signature);
    if (LLVMIsAFunction(callee) != NULL && LLVMGetLinkage(callee) != LLVMExternalWeakLinkage) {
        emit(b, "rcall %s", symbol_of(callee));
    } else {
        emit(b, "icall %s", reg(use(b, callee, LR)));
    }
    add_number(b, SP, SP, (int32_t)signature.stack_size);
    if (signature.count > 0 && signature.arguments[0].result) {
        store_structure(b, LLVMGetOperand(call, 0), signature.arguments[0].reg,
                        signature.arguments[0].size);
    } else if (LLVMGetFirstUse(call) != NULL) {
        store_truncated(b, call, is_wide(b, call) ? R10 : R12);
    }
}
