/* What the files of the back end share.
 *
 * Each value has one home for its whole live range: one of r0-r6, or a slot below r7. An
 * instruction works in r8-r12 and LR, and reads all its operands before it writes its own home,
 * which may be that of an operand. An integer is kept zero-extended to one word or to two. */
#ifndef AVR32CC_COMPILER_BACKEND_H
#define AVR32CC_COMPILER_BACKEND_H

#include "tools/avr32cc/support/support.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdio.h>

enum reg { R0, R7 = 7, R8, R9, R10, R11, R12, SP, LR, PC, NO_REGISTER };

enum home_kind {
    HOME_NONE, /* nothing uses the value */
    HOME_REGISTER,
    HOME_SLOT,
    HOME_OBJECT, /* the value is the address of memory in the frame */
};

struct home {
    enum home_kind kind;
    enum reg reg;
    int32_t offset;     /* from r7 */
    uint32_t alignment; /* of an object, whose address is rounded down to it */
};

struct backend {
    const char *file;
    FILE *out;
    LLVMTargetDataRef layout;
    LLVMValueRef global;      /* the function or variable being compiled */
    LLVMValueRef instruction; /* or NULL */
    uint32_t labels;          /* made so far */
    const char *source_file;  /* of the last .loc */
    uint32_t source_line;
    struct map block_labels;
    struct map homes;

    /* These describe the current function. */
    uint32_t saved;        /* a bit for each of r0-r6 that it changes */
    uint32_t frame_size;   /* below r7 */
    int32_t unnamed_start; /* the offset from r7 of its variable arguments */
    bool moves_sp;
};

#define EACH_BLOCK(block, function)                                                   \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); (block) != NULL; \
         (block) = LLVMGetNextBasicBlock(block))
#define EACH_INSTRUCTION(value, block)                                         \
    for (LLVMValueRef value = LLVMGetFirstInstruction(block); (value) != NULL; \
         (value) = LLVMGetNextInstruction(value))

/* module.c */

_Noreturn void refuse(const struct backend *b, const char *what);
void emit(struct backend *b, const char *format, ...) PMUSIM_PRINTF(2);
const char *new_label(struct backend *b);
void place_label(struct backend *b, const char *label);
void emit_string(struct backend *b, const char *directive, const char *bytes, size_t size);

/* Gives the source line of an instruction or a global to what follows. */
void emit_location(struct backend *b, LLVMValueRef value);
const char *name_of(LLVMValueRef value);

/* constants.c */

/* The width of an integer or a pointer. Any other type is refused. */
uint32_t bits_of(const struct backend *b, LLVMValueRef value);
bool is_wide(const struct backend *b, LLVMValueRef value);
uint32_t size_of(const struct backend *b, LLVMTypeRef type);
const char *symbol_of(LLVMValueRef global);
const char *constant_text(const struct backend *b, LLVMValueRef constant);
void emit_data(struct backend *b, LLVMValueRef constant);

/* Adds up the constant indices of a getelementptr. Unless it is NULL, `strides` receives for each
 * operand the bytes that it counts in, or 0 if it is constant. */
int32_t element_offset(const struct backend *b, LLVMValueRef element, uint32_t *strides);

/* lower.c: rewrites the IR to use only instructions that the back end supports. */

void lower_function(struct backend *b);

/* homes.c */

/* Casts that change no bit, and constant offsets from a pointer, are worked out where they are
 * used. So is a comparison that only a branch or a select uses. */
struct sum {
    LLVMValueRef base;
    int32_t offset;
};

struct sum resolve(const struct backend *b, LLVMValueRef value);
bool is_fused_comparison(LLVMValueRef value);
struct home *home_of(struct backend *b, LLVMValueRef value);
void reserve_object(struct backend *b, struct home *home, uint64_t size, uint32_t alignment);
void assign_homes(struct backend *b);

/* operands.c. Loading may change the flags, and storing does not. A pair goes by its even
 * register, which holds the low word. */

const char *reg(enum reg number);
void move(struct backend *b, enum reg to, enum reg from);
void load_number(struct backend *b, enum reg to, uint32_t number);
void add_number(struct backend *b, enum reg to, enum reg from, int32_t number);
bool is_small_number(LLVMValueRef value, uint32_t signed_bits, int32_t *number);

/* Loads a word, or a pair for a wide value. */
void load(struct backend *b, enum reg to, LLVMValueRef value);
void load_signed(struct backend *b, enum reg to, LLVMValueRef value);

/* These return the value's own register if they can, and else load `scratch`. */
enum reg use(struct backend *b, LLVMValueRef value, enum reg scratch);
enum reg use_signed(struct backend *b, LLVMValueRef value, enum reg scratch);
const char *use_address(struct backend *b, LLVMValueRef pointer, enum reg scratch);

/* Where to compute a value: its own register, or else `scratch`. */
enum reg target(struct backend *b, LLVMValueRef value, enum reg scratch);
void store(struct backend *b, LLVMValueRef value, enum reg from);

/* The same, after clearing the bits of `from` that are beyond the value's width. */
void store_truncated(struct backend *b, LLVMValueRef value, enum reg from);

/* arithmetic.c */

struct condition {
    const char *holds, *fails;
};

struct condition emit_condition(struct backend *b, LLVMValueRef value);
void emit_comparison(struct backend *b, LLVMValueRef comparison);
void emit_binary(struct backend *b, LLVMValueRef instruction);
void emit_cast(struct backend *b, LLVMValueRef cast);
void emit_select(struct backend *b, LLVMValueRef select);
void emit_element(struct backend *b, LLVMValueRef element);

/* calls.c */

void place_parameters(struct backend *b);
void emit_prologue(struct backend *b);
void emit_return(struct backend *b, LLVMValueRef instruction);
void emit_call(struct backend *b, LLVMValueRef call);
void emit_va_arg(struct backend *b, LLVMValueRef instruction);

/* inline_assembly.c */

uint32_t clobbered_registers(const struct backend *b, LLVMValueRef call);
void emit_inline_assembly(struct backend *b, LLVMValueRef call);

/* branches.c */

const char *block_label(struct backend *b, LLVMBasicBlockRef block);
void emit_branch(struct backend *b, LLVMValueRef branch);
void emit_switch(struct backend *b, LLVMValueRef instruction);

/* function.c */

void emit_function(struct backend *b);

#endif
