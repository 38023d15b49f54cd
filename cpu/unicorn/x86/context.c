#include "cpu/unicorn/x86/context.h"

#include "cpu/unicorn/internals.h"

#include <string.h>

/* Offsets from DR0. */
enum { ERROR_CODE_BEFORE = 16, LAST_EXCEPTION_AFTER = 96 };

#define NO_EXCEPTION (-1)

uint32_t context_take_error_code(struct x86_context *context)
{
    uint8_t *dr0 = (uint8_t *)context->registers + context->dr0_offset;
    uint32_t error_code = 0;
    const int32_t none = NO_EXCEPTION;
    memcpy(&error_code, dr0 - ERROR_CODE_BEFORE, sizeof error_code);
    memcpy(dr0 + LAST_EXCEPTION_AFTER, &none, sizeof none);
    return error_code;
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

/* Writes marks through the API, and looks for them. */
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

    uint8_t *start = find_live_registers(context->uc, &context->whole_size);
    uint8_t *at_dr0 = start != NULL ? memmem(start, context->whole_size, &dr0, sizeof dr0) : NULL;
    if (at_dr0 == NULL || at_dr0 < start + sizeof(struct x86_registers) ||
        at_dr0 + LAST_EXCEPTION_AFTER + sizeof(int32_t) > start + context->whole_size) {
        return false;
    }
    context->registers = (struct x86_registers *)start;
    context->dr0_offset = (size_t)(at_dr0 - start);

    const struct x86_registers *found = context->registers;
    int32_t last_exception = 0;
    memcpy(&last_exception, at_dr0 + LAST_EXCEPTION_AFTER, sizeof last_exception);
    return found->general[RAX] == rax && found->flags_source == (FLAG_CF | FLAG_ZF) &&
           found->flags_operation == FLAGS_COMPUTED && found->direction == -1 &&
           (found->mode & MODE_CODE_64) != 0 && found->idt.base == idt.base &&
           found->idt.limit == idt.limit && found->cr[2] == cr2 &&
           found->efer == (EFER_LME | EFER_LMA) && last_exception == NO_EXCEPTION;
}

bool context_open(struct x86_context *context, uc_engine *uc, struct pmusim_error *error)
{
    context->uc = uc;
    return find_layout(context) || fail_unknown_layout(error, "x86 registers");
}
