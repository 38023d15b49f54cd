/* Single x86 instructions with random operands. */
#include "tools/dev/random/x86/internal.h"

enum {
    SIZED = 1 << 0,     /* bit 0 of the opcode chooses a byte or a word */
    NO_MEMORY = 1 << 1, /* the ModRM operand is a register */
    NO_REGISTER = 1 << 2,
    LOCKABLE = 1 << 3,
    IMMEDIATE = 1 << 4, /* of the operand's size */
    IMMEDIATE_8 = 1 << 5,
    FIXED_SIZE = 1 << 6,
};

/* `count` opcodes, `stride` apart. With no `groups`, the reg field is a register. */
struct form {
    uint32_t opcode;
    uint8_t count;
    uint8_t stride;
    uint8_t groups;
    uint8_t traits;
};

static const struct form integer_forms[] = {
    {0x00, 8, 8, 0, SIZED | LOCKABLE}, /* add, or, adc, sbb, and, sub, xor, cmp */
    {0x02, 8, 8, 0, SIZED},
    {0x80, 1, 0, 0xff, SIZED | LOCKABLE | IMMEDIATE},
    {0x83, 1, 0, 0xff, LOCKABLE | IMMEDIATE_8},
    {0x84, 1, 0, 0, SIZED},                  /* test */
    {0x86, 1, 0, 0, SIZED | LOCKABLE},       /* xchg */
    {0x88, 2, 2, 0, SIZED},                  /* mov */
    {0x88, 2, 2, 0, SIZED},                  /* twice as often */
    {0xc6, 1, 0, 0x01, SIZED | IMMEDIATE},   /* mov */
    {0x8d, 1, 0, 0, NO_REGISTER},            /* lea */
    {0x69, 1, 0, 0, IMMEDIATE},              /* imul */
    {0xc0, 1, 0, 0xbf, SIZED | IMMEDIATE_8}, /* rotates and shifts */
    {0xd0, 2, 2, 0xbf, SIZED},
    {0xf6, 1, 0, 0x01, SIZED | IMMEDIATE}, /* test */
    {0xf6, 1, 0, 0x0c, SIZED | LOCKABLE},  /* not, neg */
    {0xf6, 1, 0, 0xf0, SIZED},             /* mul, imul, div, idiv */
    {0xfe, 1, 0, 0x03, SIZED | LOCKABLE},  /* inc, dec */
    {0x0f1f, 1, 0, 0x01, 0},               /* nop */
    {0x0f40, 16, 1, 0, 0},                 /* cmov */
    {0x0f90, 16, 1, 0x01, FIXED_SIZE},     /* setcc */
    {0x0fa3, 4, 8, 0, NO_MEMORY},          /* bt, bts, btr, btc */
    {0x0fba, 1, 0, 0xf0, IMMEDIATE_8},
    {0x0fa4, 2, 8, 0, IMMEDIATE_8}, /* shld, shrd */
    {0x0fa5, 2, 8, 0, 0},
    {0x0faf, 1, 0, 0, 0},                 /* imul */
    {0x0fb0, 2, 16, 0, SIZED | LOCKABLE}, /* cmpxchg, xadd */
    {0x0fb6, 2, 8, 0, SIZED},             /* movzx, movsx */
    {0x0fbc, 2, 1, 0, 0},                 /* bsf, bsr */
};

static const struct form float_forms[] = {
    {0xd8, 2, 4, 0xff, 0},             /* x87 arithmetic */
    {0xda, 2, 4, 0xff, NO_REGISTER},   /* on integers */
    {0xd9, 4, 2, 0xff, NO_REGISTER},   /* loads and stores, of the control state too */
    {0xdb, 1, 0, 0xa0, NO_REGISTER},   /* of 80 bits */
    {0xdb, 1, 0, 0x6f, NO_MEMORY},     /* fcmov, fcomi */
    {0x0f10, 2, 1, 0, 0},              /* movups */
    {0x0f2e, 2, 1, 0, 0},              /* comiss */
    {0x0f54, 6, 1, 0, NO_MEMORY},      /* packed logic and arithmetic */
    {0xf30f58, 2, 1, 0, 0},            /* addss, mulss */
    {0x0f6f, 2, 16, 0, 0},             /* movq */
    {0x0ffc, 3, 1, 0, 0},              /* padd */
    {0x0f18, 1, 0, 0x0f, NO_REGISTER}, /* prefetch */
    {0x0fc7, 1, 0, 0x02, NO_REGISTER}, /* cmpxchg8b */
};

/* A VEX prefix is the start of its opcode. Those that have a register in vvvv have number 1. */
static const struct form vex_forms[] = {
    {0xc5fc10, 2, 1, 0, 0},                /* vmovups */
    {0xc5fc28, 2, 1, 0, 0},                /* vmovaps */
    {0xc5f458, 2, 1, 0, 0},                /* vaddps, vmulps */
    {0xc5f35c, 4, 1, 0, 0},                /* vsubsd to vmaxsd */
    {0xc5f574, 3, 1, 0, 0},                /* vpcmpeq */
    {0xc5f5f8, 7, 1, 0, 0},                /* vpsub, vpadd */
    {0xc5fb2c, 2, 1, 0, 0},                /* vcvtsd2si */
    {0xc4e27596, 10, 1, 0, 0},             /* FMA */
    {0xc4e27d17, 3, 1, 0, 0},              /* vptest, vbroadcast */
    {0xc4e2752c, 4, 1, 0, NO_REGISTER},    /* vmaskmov */
    {0xc4e27590, 4, 1, 0xed, NO_REGISTER}, /* gathers */
    {0xc4e37d1d, 1, 0, 0, IMMEDIATE_8},    /* vcvtps2ph */
    {0xc4e37960, 4, 1, 0, IMMEDIATE_8},    /* vpcmpestrm to vpcmpistri */
    {0xc4e270f5, 2, 2, 0, 0},              /* bzhi, bextr */
    {0x660f38f6, 1, 0, 0, 0},              /* adcx */
    {0xc5f8ae, 1, 0, 0x08, NO_REGISTER},   /* vstmxcsr */
};

uint32_t x86_data_address(struct generator *generator)
{
    static const uint32_t edges[] = {DEMAND_PAGE, DEMAND_PAGE, GUARDED_PAGE, GUARDED_PAGE};
    if (x86_guest(generator)->paging != PAGING_OFF && one_in(generator, 8)) {
        return one_in(generator, 2) ? UNMAPPED : WINDOW + random_below(generator, DATA_REACH);
    }
    uint32_t reach = one_in(generator, 3) ? 4 : DATA_REACH / 2;
    uint32_t edge = RANDOM_ELEMENT(generator, edges);
    return random_between(generator, edge - reach, edge + reach);
}

static uint32_t choose_reg(struct generator *generator, const struct form *form)
{
    if (form->groups == 0) {
        return x86_free_register(generator);
    }
    uint32_t group = 0;
    do {
        group = random_below(generator, 8);
    } while ((form->groups >> group & 1) == 0);
    return group;
}

static uint32_t choose_opcode(struct generator *generator, const struct form *form)
{
    uint32_t opcode = form->opcode + form->stride * random_below(generator, form->count);
    return opcode | ((form->traits & SIZED) != 0 && !one_in(generator, 4));
}

/* With `address` 0, the operand is chosen here. */
static void emit_form(struct generator *generator, const struct form *form, uint32_t address)
{
    uint32_t opcode = choose_opcode(generator, form);
    uint32_t reg = choose_reg(generator, form);
    bool in_memory = address != 0 || (form->traits & NO_REGISTER) != 0 ||
                     ((form->traits & NO_MEMORY) == 0 && !one_in(generator, 3));
    uint32_t size = (form->traits & SIZED) != 0 && (opcode & 1) == 0 ? 1 : 4;
    if ((form->traits & LOCKABLE) != 0 && in_memory && one_in(generator, 8)) {
        emit(generator, 1, 0xf0);
    }
    if ((form->traits & FIXED_SIZE) == 0 && size == 4) {
        if (one_in(generator, 8)) {
            emit(generator, 1, 0x66);
            size = 2;
        } else if (address == 0 && one_in(generator, 2)) {
            x86_emit_wide(generator);
        }
    }

    if (!in_memory) {
        x86_emit_on_register(generator, opcode, reg, x86_free_register(generator));
    } else if (address != 0 || !one_in(generator, 3)) {
        x86_emit_on_address(generator, opcode, reg,
                            address != 0 ? address : x86_data_address(generator));
    } else {
        x86_emit_on_offset(generator, opcode, reg, EBP, (int32_t)random_below(generator, 128) - 64);
    }
    if (form->traits & (IMMEDIATE | IMMEDIATE_8)) {
        emit(generator, (form->traits & IMMEDIATE) ? size : 1, random_value(generator));
    }
}

void x86_integer_instruction(struct generator *generator)
{
    emit_form(generator, &RANDOM_ELEMENT(generator, integer_forms), 0);
}

void x86_instruction_on(struct generator *generator, uint32_t address)
{
    const struct form *form = NULL;
    do {
        form = &RANDOM_ELEMENT(generator, integer_forms);
    } while (form->traits & NO_MEMORY);
    emit_form(generator, form, address);
}

static void emit_vex_instructions(struct generator *generator)
{
    BYTES(generator, 0xc5, 0xdd, 0x72, 0xd0, 26); /* vpsrld $26, %ymm0, %ymm4, for a gather */
    for (uint32_t count = random_between(generator, 1, 4); count != 0; count--) {
        struct form form = RANDOM_ELEMENT(generator, vex_forms);
        form.traits |= FIXED_SIZE;
        emit_form(generator, &form, 0);
    }
}

void x86_float_instruction(struct generator *generator)
{
    if (x86_has_avx(generator) && !one_in(generator, 4)) {
        emit_vex_instructions(generator);
        return;
    }
    struct form form = RANDOM_ELEMENT(generator, float_forms);
    form.traits |= FIXED_SIZE;
    emit_form(generator, &form, 0);
}
