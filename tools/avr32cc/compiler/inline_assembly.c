/* GCC's extended asm, with register and immediate operands. Each register operand gets one of
 * r8-r12 to itself, so an early clobber needs no care. */
#include "tools/avr32cc/compiler/backend.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct statement {
    char *template;
    struct list constraints;
};

/* Reads the next quoted string of LLVM's own syntax. */
static char *read_string(const char **cursor)
{
    const char *at = strchr(*cursor, '"') + 1;
    char *text = allocate(strlen(at), 1);
    for (char *end = text; *at != '"'; end++) {
        if (at[0] == '\\' && at[1] != '\\') {
            *end = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 3;
        } else {
            *end = *at;
            at += at[0] == '\\' ? 2 : 1;
        }
    }
    *cursor = at + 1;
    return text;
}

/* LLVM 14's C interface gives the statement only as printed text. */
static struct statement read_statement(LLVMValueRef call)
{
    const char *cursor = strstr(LLVMPrintValueToString(LLVMGetCalledValue(call)), "asm ");
    struct statement statement = {.template = read_string(&cursor)};
    char *rest = read_string(&cursor);
    while (rest != NULL && rest[0] != '\0') {
        list_add(&statement.constraints, strsep(&rest, ","));
    }
    return statement;
}

static uint32_t clobbers_of(const struct backend *b, const struct statement *statement)
{
    uint32_t registers = 0;
    for (size_t i = 0; i < statement->constraints.count; i++) {
        const char *constraint = statement->constraints.items[i];
        if (starts_with(constraint, "~{r")) {
            registers |= 1U << (strtoul(constraint + strlen("~{r"), NULL, 10) & 31);
        }
    }
    if ((registers & (1U << R7 | 1U << SP | ~0U << PC)) != 0) {
        refuse(b, "inline assembly that clobbers r7, SP, PC or a register that AVR32 lacks");
    }
    return registers;
}

/* Those of r0-r6 only. */
uint32_t clobbered_registers(const struct backend *b, LLVMValueRef call)
{
    if (LLVMIsACallInst(call) == NULL || LLVMIsAInlineAsm(LLVMGetCalledValue(call)) == NULL) {
        return 0;
    }
    struct statement statement = read_statement(call);
    return clobbers_of(b, &statement) & ((1U << R7) - 1);
}

static enum reg take_register(const struct backend *b, uint32_t *taken)
{
    for (enum reg number = R12; number >= R8; number--) {
        if ((*taken >> number & 1) == 0) {
            *taken |= 1U << number;
            return number;
        }
    }
    refuse(b, "inline assembly with more register operands than r8-r12 can hold");
}

static void emit_template(struct backend *b, const char *template, const char *const *operands)
{
    const char *unique = format_text("%u", b->labels++);
    (void)fputc('\t', b->out);
    while (*template != '\0') {
        char *end = NULL;
        if (template[0] != '$' || template[1] == '$') {
            (void)fputc(*template, b->out);
            template += template[0] == '$' ? 2 : 1;
        } else if (starts_with(template, "${:uid}")) {
            (void)fputs(unique, b->out);
            template += strlen("${:uid}");
        } else if (isdigit((unsigned char)template[1])) {
            (void)fputs(operands[strtoul(template + 1, &end, 10)], b->out);
            template = end;
        } else {
            refuse(b, "an operand modifier in inline assembly");
        }
    }
    (void)fputc('\n', b->out);
}

static void check_width(const struct backend *b, LLVMValueRef value)
{
    if (is_wide(b, value)) {
        refuse(b, "a 64-bit operand of inline assembly");
    }
}

static void store_outputs(struct backend *b, LLVMValueRef call, const enum reg *outputs,
                          uint32_t count)
{
    const struct home *home = home_of(b, call);
    if (count == 1) {
        check_width(b, call);
        store_truncated(b, call, outputs[0]);
    }
    for (uint32_t i = 0; count > 1 && home->kind == HOME_SLOT && i < count; i++) {
        check_width(b, LLVMGetUndef(LLVMStructGetTypeAtIndex(LLVMTypeOf(call), i)));
        emit(b, "st.w r7[%d], %s", home->offset + 4 * (int32_t)i, reg(outputs[i]));
    }
}

void emit_inline_assembly(struct backend *b, LLVMValueRef call)
{
    struct statement statement = read_statement(call);
    uint32_t taken = clobbers_of(b, &statement);
    const char **operands = allocate(statement.constraints.count, sizeof *operands);
    enum reg *outputs = allocate(statement.constraints.count, sizeof *outputs);
    uint32_t output_count = 0;
    uint32_t input_count = 0;
    for (size_t i = 0; i < statement.constraints.count; i++) {
        const char *constraint = statement.constraints.items[i];
        if (constraint[0] == '~') {
            continue;
        }
        bool tied = isdigit((unsigned char)constraint[0]);
        if (strpbrk(constraint, "*{") != NULL || (!tied && strpbrk(constraint, "rin") == NULL)) {
            refuse(b, "an operand of inline assembly that is not \"r\", \"i\" or \"n\"");
        }
        if (constraint[0] == '=') {
            outputs[output_count] = take_register(b, &taken);
            operands[i] = reg(outputs[output_count++]);
            continue;
        }
        LLVMValueRef input = LLVMGetOperand(call, input_count++);
        check_width(b, input);
        if (strpbrk(constraint, "in") != NULL && LLVMIsAConstant(input) != NULL) {
            operands[i] = LLVMIsAConstantInt(input) != NULL
                              ? format_text("%lld", LLVMConstIntGetSExtValue(input))
                              : constant_text(b, input);
        } else if (tied || strchr(constraint, 'r') != NULL) {
            enum reg to = tied ? outputs[strtoul(constraint, NULL, 10)] : take_register(b, &taken);
            load(b, to, input);
            operands[i] = reg(to);
        } else {
            refuse(b, "an immediate operand of inline assembly that is not a constant");
        }
    }
    emit_template(b, statement.template, operands);
    store_outputs(b, call, outputs, output_count);
}
