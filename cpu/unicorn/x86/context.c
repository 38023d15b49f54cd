#include "cpu/unicorn/x86/context.h"

#include "cpu/unicorn/internals.h"

#include <string.h>

/* Offsets from DR0. */
enum { ERROR_CODE_BEFORE = 16, LAST_EXCEPTION_AFTER = 96 };

#define NO_EXCEPTION (-1)

/* The blob begins with the number of bytes that Unicorn copies. Copying only the registers is
 * about ten times faster than copying it all. */
static void set_copied_size(struct x86_context *context, size_t size)
{
    memcpy(context->blob, &size, sizeof size);
}

void context_load(struct x86_context *context)
{
    uc_context_save(context->uc, context->blob);
}

void context_store(struct x86_context *context)
{
    uc_context_restore(context->uc, context->blob);
}

static uint8_t *load_whole(struct x86_context *context)
{
    context_store(context);
    set_copied_size(context, context->whole_size);
    context_load(context);
    set_copied_size(context, sizeof(struct x86_registers));
    return (uint8_t *)context->registers;
}

static void store_whole(struct x86_context *context)
{
    set_copied_size(context, context->whole_size);
    context_store(context);
    set_copied_size(context, sizeof(struct x86_registers));
}

uint32_t context_take_error_code(struct x86_context *context)
{
    uint8_t *dr0 = load_whole(context) + context->dr0_offset;
    uint32_t error_code = 0;
    const int32_t none = NO_EXCEPTION;
    memcpy(&error_code, dr0 - ERROR_CODE_BEFORE, sizeof error_code);
    memcpy(dr0 + LAST_EXCEPTION_AFTER, &none, sizeof none);
    store_whole(context);
    return error_code;
}

void context_save_whole(struct x86_context *context, void *bytes)
{
    memcpy(bytes, load_whole(context), context->whole_size);
}

void context_restore_whole(struct x86_context *context, const void *bytes)
{
    memcpy(context->registers, bytes, context->whole_size);
    store_whole(context);
}

uint64_t context_read_msr(struct x86_context *context, uint32_t number)
{
    uc_x86_msr msr = {number, 0};
    uc_reg_read(context->uc, UC_X86_REG_MSR, &msr);
    return msr.value;
}

void context_write_msr(struct x86_context *context, uint32_t number, uint64_t value)
{
    uc_x86_msr msr = {number, value};
    uc_reg_write(context->uc, UC_X86_REG_MSR, &msr);
}

/* Writes marks through the API, and looks for them in the blob. */
static bool find_layout(struct x86_context *context)
{
    const uint64_t rax = 0x7261782072617820;
    const uint64_t dr0 = 0x6472302064723020;
    const uint64_t cr2 = 0x6372322063723220;
    const uint64_t flags = FLAG_ALWAYS | FLAG_CF | FLAG_ZF | FLAG_DF;
    const uc_x86_mmr idt = {.base = 0x69647420, .limit = 0x1234};
    uc_reg_write(context->uc, UC_X86_REG_RAX, &rax);
    uc_reg_write(context->uc, UC_X86_REG_DR0, &dr0);
    uc_reg_write(context->uc, UC_X86_REG_CR2, &cr2);
    uc_reg_write(context->uc, UC_X86_REG_RFLAGS, &flags);
    uc_reg_write(context->uc, UC_X86_REG_IDTR, &idt);
    context_load(context);

    uint8_t *start = (uint8_t *)context->blob;
    size_t size = uc_context_size(context->uc);
    uint8_t *at_rax = memmem(start, size, &rax, sizeof rax);
    uint8_t *at_dr0 = memmem(start, size, &dr0, sizeof dr0);
    memcpy(&context->whole_size, start, sizeof context->whole_size);
    if (at_rax == NULL || at_dr0 == NULL || at_rax + context->whole_size != start + size ||
        at_dr0 < at_rax + sizeof(struct x86_registers) ||
        at_dr0 + LAST_EXCEPTION_AFTER + sizeof(int32_t) > start + size) {
        return false;
    }
    context->registers = (struct x86_registers *)at_rax;
    context->dr0_offset = (size_t)(at_dr0 - at_rax);

    const struct x86_registers *found = context->registers;
    int32_t last_exception = 0;
    memcpy(&last_exception, at_dr0 + LAST_EXCEPTION_AFTER, sizeof last_exception);
    return found->flags_source == (FLAG_CF | FLAG_ZF) && found->flags_operation == FLAGS_COMPUTED &&
           found->direction == -1 && (found->mode & MODE_CODE_64) != 0 &&
           found->idt.base == idt.base && found->idt.limit == idt.limit && found->cr[2] == cr2 &&
           found->efer == (EFER_LME | EFER_LMA) && last_exception == NO_EXCEPTION;
}

bool context_open(struct x86_context *context, uc_engine *uc, struct pmusim_error *error)
{
    context->uc = uc;
    if (uc_context_alloc(uc, &context->blob) != UC_ERR_OK) {
        return pmusim_fail(error, "out of memory");
    }
    if (!find_layout(context)) {
        return fail_unknown_layout(error, "x86 registers");
    }
    set_copied_size(context, sizeof(struct x86_registers));
    return true;
}

void context_close(struct x86_context *context)
{
    if (context->blob != NULL) {
        uc_context_free(context->blob);
    }
}
