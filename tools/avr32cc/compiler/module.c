/* A module's functions, variables and aliases, with their sections and symbols. */
#include "tools/avr32cc/compiler/backend.h"
#include "tools/avr32cc/compiler/compiler.h"

#include <ctype.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdarg.h>
#include <string.h>

const char *name_of(LLVMValueRef value)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return name[0] == '\1' ? name + 1 : name; /* the mark of a name given with __asm__ */
}

void refuse(const struct backend *b, const char *what)
{
    const char *place = b->file;
    if (b->instruction != NULL && LLVMGetDebugLocLine(b->instruction) != 0) {
        unsigned length = 0;
        const char *file = LLVMGetDebugLocFilename(b->instruction, &length);
        place = format_text("%.*s:%u", (int)length, file, LLVMGetDebugLocLine(b->instruction));
    }
    fatal("%s: in '%s': cannot compile %s", place, name_of(b->global), what);
}

void emit(struct backend *b, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputc('\t', b->out);
    (void)vfprintf(b->out, format, arguments);
    (void)fputc('\n', b->out);
    va_end(arguments);
}

void emit_string(struct backend *b, const char *directive, const char *bytes, size_t size)
{
    (void)fprintf(b->out, "\t%s \"", directive);
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        bool plain = isprint(byte) && byte != '"' && byte != '\\';
        (void)fprintf(b->out, plain ? "%c" : "\\%03o", byte);
    }
    (void)fputs("\"\n", b->out);
}

void emit_location(struct backend *b, LLVMValueRef value)
{
    uint32_t line = LLVMGetDebugLocLine(value);
    if (line == 0 && LLVMIsAInstruction(value) != NULL) {
        return;
    }
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(value, &length);
    if (length == 0) {
        file = b->file;
        length = (unsigned)strlen(file);
    }
    if (file != b->source_file) {
        emit_string(b, ".file 1", file, length);
    }
    if (file != b->source_file || line != b->source_line) {
        emit(b, ".loc 1 %u", line);
    }
    b->source_file = file;
    b->source_line = line;
}

const char *new_label(struct backend *b)
{
    return format_text(".LB%u", b->labels++);
}

void place_label(struct backend *b, const char *label)
{
    (void)fprintf(b->out, "%s:\n", label);
}

static void emit_binding(struct backend *b)
{
    LLVMLinkage linkage = LLVMGetLinkage(b->global);
    if (linkage == LLVMExternalLinkage) {
        emit(b, ".globl %s", symbol_of(b->global));
    } else if (linkage == LLVMAppendingLinkage) {
        refuse(b, "constructors and destructors");
    } else if (linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage) {
        emit(b, ".weak %s", symbol_of(b->global));
    }
}

static void emit_definition(struct backend *b, const char *section, const char *flags,
                            uint32_t alignment)
{
    const char *symbol = symbol_of(b->global);
    const char *chosen = LLVMGetSection(b->global);
    bool function = LLVMIsAFunction(b->global) != NULL;
    uint32_t wanted = LLVMGetAlignment(b->global);
    (void)fputc('\n', b->out);
    emit(b, ".section %s, \"%s\"", chosen != NULL && chosen[0] != '\0' ? chosen : section, flags);
    emit(b, ".balign %u", wanted > alignment ? wanted : alignment);
    emit_location(b, b->global);
    emit_binding(b);
    emit(b, ".type %s, @%s", symbol, function ? "function" : "object");
    place_label(b, symbol);
    if (function) {
        emit_function(b);
    } else {
        emit_data(b, LLVMGetInitializer(b->global));
    }
    emit(b, ".size %s, . - %s", symbol, symbol);
}

static void emit_variable(struct backend *b)
{
    if (LLVMIsThreadLocal(b->global)) {
        refuse(b, "thread-local storage");
    }
    uint32_t alignment = LLVMPreferredAlignmentOfGlobal(b->layout, b->global);
    if (LLVMIsGlobalConstant(b->global)) {
        emit_definition(b, ".rodata", "a", alignment);
    } else {
        bool zero = LLVMIsNull(LLVMGetInitializer(b->global));
        emit_definition(b, zero ? ".bss" : ".data", "aw", alignment);
    }
}

static void emit_global(struct backend *b, LLVMValueRef global)
{
    b->global = global;
    b->instruction = NULL;
    LLVMLinkage linkage = LLVMGetLinkage(global);
    if (linkage == LLVMExternalWeakLinkage) {
        emit_binding(b);
    } else if (LLVMIsAGlobalAlias(global) != NULL) {
        emit_binding(b);
        emit(b, ".set %s, %s", symbol_of(global), constant_text(b, LLVMAliasGetAliasee(global)));
    } else if (LLVMIsDeclaration(global) || linkage == LLVMAvailableExternallyLinkage) {
        return;
    } else if (LLVMIsAFunction(global) != NULL) {
        emit_definition(b, ".text", "ax", 2);
    } else if (strcmp(name_of(global), "llvm.used") != 0 &&
               strcmp(name_of(global), "llvm.compiler.used") != 0) {
        emit_variable(b);
    }
}

static LLVMModuleRef read_module(const char *name, struct text ir)
{
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (LLVMParseIRInContext(LLVMContextCreate(),
                             LLVMCreateMemoryBufferWithMemoryRangeCopy(ir.data, ir.size, name),
                             &module, &message)) {
        fatal("%s: clang's output is not IR that this LLVM reads: %s", name, message);
    }
    /* Later versions of clang leave the calls of mcount, for -pg, to the back end. */
    LLVMErrorRef error =
        LLVMRunPasses(module, "ee-instrument<post-inline>", NULL, LLVMCreatePassBuilderOptions());
    if (error != NULL) {
        fatal("%s: %s", name, LLVMGetErrorMessage(error));
    }
    return module;
}

struct text compile(const char *name, struct text ir)
{
    LLVMModuleRef module = read_module(name, ir);
    struct buffer out;
    buffer_open(&out);
    struct backend b = {.file = name, .out = out.file, .layout = LLVMGetModuleDataLayout(module)};
    size_t length = 0;
    emit_string(&b, ".file 1", name, strlen(name));
    emit(&b, ".loc 1 0");
    (void)fputs(LLVMGetModuleInlineAsm(module, &length), b.out);
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f != NULL; f = LLVMGetNextFunction(f)) {
        emit_global(&b, f);
    }
    for (LLVMValueRef v = LLVMGetFirstGlobal(module); v != NULL; v = LLVMGetNextGlobal(v)) {
        emit_global(&b, v);
    }
    for (LLVMValueRef a = LLVMGetFirstGlobalAlias(module); a != NULL;
         a = LLVMGetNextGlobalAlias(a)) {
        emit_global(&b, a);
    }
    return buffer_close(&out);
}
