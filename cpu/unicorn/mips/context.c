#include "cpu/unicorn/mips/context.h"

#include <stddef.h>
#include <string.h>

#define EXTENSION_MIPS16 (UINT64_C(1) << 32)
#define EXTENSION_THREADS (UINT64_C(1) << 38)

enum { FIRST_INTERNAL_EXCEPTION = 0x100, MODE_BEFORE_LANDMARK = 3, LANDMARK_TO_EXTENSIONS = 4 };

/* The hook for exceptions loses the PC, and the one for invalid instructions has no number. So the
 * number goes by way of a register that the 34K lacks. */
static bool note_exception(uc_engine *uc, int number)
{
    bool is_guests = number >= 0 && number < FIRST_INTERNAL_EXCEPTION;
    if (is_guests) {
        uc_reg_write(uc, UC_MIPS_REG_CP0_USERLOCAL, &number);
    }
    return is_guests;
}

uint32_t mips_context_exception(const struct risc *risc)
{
    uint32_t number = 0;
    uc_reg_read(risc->engine.uc, UC_MIPS_REG_CP0_USERLOCAL, &number);
    return number;
}

bool mips_context_open(struct mips_context *context, struct risc *risc, struct pmusim_error *error)
{
    /* Constants of Unicorn's 34Kf, which lie beside what is wanted. */
    static const uint32_t fpu_landmark[] = {0x739500, 0xff83ffff};
    static const uint32_t mode_landmark[] = {32, 2, 0x3778ff1f};
    const uint32_t mark = 0x6c6f206c;
    uc_engine *uc = risc->engine.uc;
    uint8_t *fpu = memmem(risc->registers, risc->registers_size, fpu_landmark, sizeof fpu_landmark);
    uint32_t *mode =
        memmem(risc->registers, risc->registers_size, mode_landmark, sizeof mode_landmark);
    context->thread = risc->registers;
    uc_reg_write(uc, UC_MIPS_REG_LO, &mark);
    if (fpu == NULL || mode == NULL || context->thread->low[0] != mark ||
        !divert_exceptions(uc, note_exception)) {
        return fail_unknown_layout(error, "MIPS registers");
    }
    context->thread->low[0] = 0;
    context->fpu = (struct mips_fpu *)(fpu - offsetof(struct mips_fpu, implementation));
    context->mode = mode - MODE_BEFORE_LANDMARK;

    uint8_t *place = (uint8_t *)(mode + LANDMARK_TO_EXTENSIONS);
    place += (uintptr_t)place % sizeof(uint64_t);
    uint64_t extensions = 0;
    memcpy(&extensions, place, sizeof extensions);
    if ((~extensions & (EXTENSION_MIPS16 | EXTENSION_THREADS)) != 0) {
        return fail_unknown_layout(error, "MIPS extensions");
    }
    extensions &= ~(EXTENSION_MIPS16 | EXTENSION_THREADS);
    memcpy(place, &extensions, sizeof extensions);
    return true;
}
