/* The ordinary snippets and the control structures. */
#include "tools/dev/random/aarch64/aarch64.h"

#include <elf.h>
#include <string.h>

/* The fields of the data registers, and of any vector register. */
enum { RD = 0xf, RN = 0xf << 5, RA = 0xf << 10, RM = 0xf << 16, R3 = RD | RN | RM };
enum { VD = 0x1f, V2 = 0x3ff, V3 = V2 | 0x1f << 16 };

void a64_load(struct generator *generator, uint32_t reg, uint64_t value)
{
    a64(generator, 0xd2800000 | (uint32_t)(value & 0xffff) << 5 | reg);
    for (uint32_t half = 1; half < 4; half++) {
        uint32_t part = value >> 16 * half & 0xffff;
        if (part != 0) {
            a64(generator, 0xf2800000 | half << 21 | part << 5 | reg);
        }
    }
}

uint32_t a64_begin_skip(struct generator *generator, uint32_t word)
{
    a64(generator, word);
    return generator->here - 4;
}

void a64_end_skip(struct generator *generator, uint32_t mark)
{
    uint32_t word = 0;
    memcpy(&word, generator->image + (mark - BASE), sizeof word);
    put(generator, mark, 4, word | (generator->here - mark) / 4 << 5);
}

/* Snippets. Some of what the patterns give is undefined, and the handler skips it. */

static const struct pattern comparisons[] = {
    {0x71000000, 0x80401c00 | RD | RN}, /* subs, with an immediate */
    {0x7100001f, 0x80001c00 | RN},      /* cmp */
    {0x6b00001f, 0x80000000 | RN | RM},
    {0x6b000000, 0x80c0fc00 | R3},      /* subs, shifted */
    {0x2b000000, 0x80c07c00 | R3},      /* adds */
    {0x2b200000, 0xc000fc00 | R3},      /* extended */
    {0x72000000, 0x807ffc00 | RD | RN}, /* ands */
    {0x6a000000, 0x80e07c00 | R3},
    {0x3a400000, 0xc000f80f | RN | RM},    /* ccmn and ccmp */
    {0x1e202000, 0x00400018 | (V3 & ~VD)}, /* fcmp */
    {0x1e200400, 0x0040f000 | V3},         /* fccmp */
    {0xd51b4200, RD},                      /* msr nzcv */
};

static const struct pattern flag_readers[] = {
    {0x1a800000, 0xc000f400 | R3}, /* csel and its like */
    {0x1a9f07e0, 0x8000f000 | RD}, /* cset */
    {0x1a000000, 0xe0000000 | R3}, /* adc and sbc */
    {0x1e200c00, 0x0040f000 | V3}, /* fcsel */
    {0xd53b4200, RD},              /* mrs nzcv */
};

static void compute(struct generator *generator)
{
    static const struct pattern patterns[] = {
        {0x11000000, 0xc07ffc00 | RD | RN},                                /* add and sub */
        {0x12000000, 0xa07ffc00 | RD | RN},                                /* logic */
        {0x12800000, 0xe07fffe0 | RD},                                     /* wide moves */
        {0x93400000, 0x603ffc00 | RD | RN},                                /* bit fields */
        {0x13000000, 0x601f7c00 | RD | RN}, {0x93c00000, 0x0000fc00 | R3}, /* extr */
        {0x0a000000, 0xa0e07c00 | R3},                                     /* logic, shifted */
        {0x0b000000, 0xc0c07c00 | R3},      {0x0b200000, 0xc000ec00 | R3},
        {0x1ac00800, 0x80000400 | R3},      /* division */
        {0x1ac02000, 0x80000c00 | R3},      /* shifts */
        {0x1ac04000, 0x80001c00 | R3},      /* crc32 */
        {0x5ac00000, 0x80001c00 | RD | RN}, /* rbit, rev and clz */
        {0x1b000000, 0x80e08000 | R3 | RA}, /* multiplication */
        {0x10000000, 0xe00fffe0 | RD},      /* adr and adrp */
        {0xd503201f, 0x000000a0},           /* nop, yield, sev and sevl */
        {0xd50330df, 0x00000f00},           /* isb */
        {0xd51bd040, 0x00200000 | RD},      /* TPIDR_EL0 */
    };
    for (uint32_t left = random_between(generator, 1, 5); left != 0; left--) {
        a64(generator, RANDOM_PATTERN(generator, patterns));
    }
}

static void use_flags(struct generator *generator)
{
    for (uint32_t left = random_between(generator, 1, 4); left != 0; left--) {
        a64(generator, one_in(generator, 2) ? RANDOM_PATTERN(generator, comparisons)
                                            : RANDOM_PATTERN(generator, flag_readers));
    }
}

static void set_register(struct generator *generator)
{
    uint64_t high = one_in(generator, 2) ? random_value(generator) : 0;
    uint64_t value = high << 32 | random_value(generator);
    a64_load(generator, random_below(generator, RD + 1), value);
}

static void use_vectors(struct generator *generator)
{
    static const struct pattern patterns[] = {
        {0x1e200800, 0x00c0f000 | V3},      /* floating point, with two operands */
        {0x1e204000, 0x00c78000 | V2},      /* with one */
        {0x1f000000, 0x00607c00 | V3},      /* fused */
        {0x1e200000, 0x805f0000 | RD | RN}, /* conversions */
        {0x9e670000, RN | VD},              /* fmov */
        {0x0e200400, 0x60c0f800 | V3},      /* vectors, with three operands */
        {0x0e200000, 0x60c0f000 | V3},      /* widening */
        {0x0e200800, 0x60c1f000 | V2},      /* with two */
        {0x0e300800, 0x60c1f000 | V2},      /* across the lanes */
        {0x0f000400, 0x607ff800 | V2},      /* shifts and immediates */
        {0x0f000000, 0x60fff800 | V2},      /* by element */
        {0x0e000800, 0x40c07000 | V3},      /* permutations */
        {0x0e000000, 0x40007000 | V3},      /* tables */
        {0x5e200400, 0x20c0f800 | V3},      /* scalars */
        {0x4e284800, 0x00003000 | V2},      /* AES */
        {0xd53b4420, RD},                   /* mrs fpsr */
    };
    for (uint32_t left = random_between(generator, 1, 3); left != 0; left--) {
        a64(generator, RANDOM_PATTERN(generator, patterns));
    }
}

static void aim(struct generator *generator, uint32_t alignment)
{
    uint32_t middle = one_in(generator, 6) ? WINDOW + PAGE / 2 : DATA + PAGE;
    a64_load(generator, POINTER, (middle - 0x20 + random_below(generator, 0x40)) & -alignment);
}

static void transfer(struct generator *generator)
{
    static const struct pattern patterns[] = {
        {0x38000000, 0xc4c7fc00 | RD}, /* one register, in every indexing mode */
        {0x39000000, 0xc4c07c00 | RD}, /* scaled */
        {0x28000000, 0xc5c39c07},      /* pairs */
        {0x0c000000, 0x4040fc00 | VD}, /* structures */
        {0x0d000000, 0x4060fc00 | VD},
    };
    aim(generator, one_in(generator, 4) ? 1 : 16);
    for (uint32_t left = random_between(generator, 1, 3); left != 0; left--) {
        uint32_t word = RANDOM_PATTERN(generator, patterns);
        a64(generator, word | ((word & 0x38000000) == 0x28000000 ? 8 << 10 : 0) | POINTER << 5);
    }
}

static void synchronise(struct generator *generator)
{
    static const struct pattern atomics[] = {
        {0x38200000, 0xc0c07000 | RD | RM}, /* ldadd and its like */
        {0x38208000, 0xc0c00000 | RD | RM}, /* swp */
        {0x08a07c00, 0xc0408000 | RD | RM}, /* cas */
        {0x08207c00, 0x404e800e},           /* casp */
        {0x089ffc00, 0xc0400000 | RD},      /* ldar and stlr */
    };
    aim(generator, 16);
    if (one_in(generator, 2)) {
        a64(generator, RANDOM_PATTERN(generator, atomics) | POINTER << 5);
        return;
    }
    uint32_t size = random_below(generator, 4) << 30;
    bool is_pair = size >> 31 != 0 && one_in(generator, 3);
    uint32_t fields = size | (is_pair ? 1 << 21 | 2 << 10 : 31 << 10) | POINTER << 5 | 1;
    a64(generator, 0x085f0000 | fields);                            /* ldxr */
    a64(generator, one_in(generator, 4) ? 0xd5033f5f : 0x91000421); /* clrex, or add x1, x1, #1 */
    a64(generator, 0x08030000 | fields);                            /* stxr w3 */
}

static void trap(struct generator *generator)
{
    static const struct pattern patterns[] = {
        {0xd4000001, 0x1fffe0}, /* svc */
        {0xd4200000, 0x1fffe0}, /* brk */
        {0x00000000, 0xffff},   /* udf */
    };
    a64(generator, RANDOM_PATTERN(generator, patterns));
}

static void jump_by_register(struct generator *generator)
{
    a64(generator, 0x10000060 | SCRATCH); /* adr, past the next two */
    a64(generator, (one_in(generator, 2) ? 0xd61f0000 : 0xd65f0000) | SCRATCH << 5); /* br or ret */
    a64(generator, 0x91000400); /* add x0, x0, #1 */
}

/* Control structures. */

static uint32_t begin_if(struct generator *generator)
{
    static const struct pattern branches[] = {
        {0x54000000, 0xf}, /* b.cond */
        {0x54000000, 0xf},
        {0x34000000, 0x81000000 | RD}, /* cbz and cbnz */
        {0x36000000, 0x81f80000 | RD}, /* tbz and tbnz */
    };
    if (!one_in(generator, 3)) {
        a64(generator, RANDOM_PATTERN(generator, comparisons));
    }
    return a64_begin_skip(generator, RANDOM_PATTERN(generator, branches));
}

static void branch_to_next(struct generator *generator)
{
    a64_end_skip(generator, begin_if(generator));
}

static uint32_t begin_loop(struct generator *generator, uint32_t turns)
{
    a64_load(generator, FIRST_COUNTER + generator->loop_depth, turns);
    return generator->here;
}

static void end_loop(struct generator *generator, uint32_t mark)
{
    uint32_t counter = FIRST_COUNTER + generator->loop_depth;
    bool uses_flags = one_in(generator, 2);
    a64(generator, (uses_flags ? 0x71000400 : 0x51000400) | counter << 5 | counter);
    a64(generator, (uses_flags ? 0x54000001 : 0x35000000 | counter) |
                       ((mark - generator->here) / 4 & 0x7ffff) << 5);
}

static uint32_t begin_function(struct generator *generator)
{
    a64(generator, 0xa9bf7bfd); /* stp x29, x30, [sp, #-16]! */
    return 0;
}

static void end_function(struct generator *generator, uint32_t mark)
{
    (void)mark;
    a64(generator, 0xa8c17bfd);
    a64(generator, 0xd65f03c0);
}

static void call(struct generator *generator, uint32_t address)
{
    if (one_in(generator, 2)) {
        a64_load(generator, SCRATCH, address);
        a64(generator, 0xd63f0000 | SCRATCH << 5);
    } else {
        a64(generator, 0x94000000 | ((address - generator->here) / 4 & 0x3ffffff));
    }
}

static void enter_user_mode(struct generator *generator)
{
    a64(generator, 0xd50343df);           /* msr daifset, #3 */
    a64(generator, 0xd518401f);           /* msr spsr_el1, xzr */
    a64(generator, 0x10000060 | SCRATCH); /* adr */
    a64(generator, 0xd5184020 | SCRATCH); /* msr elr_el1 */
    a64(generator, 0xd69f03e0);
}

static void leave_user_mode(struct generator *generator)
{
    a64(generator, 0xd2800000 | LEAVE << 5 | SCRATCH);
    a64(generator, 0xd4000001);
}

static void begin_program(struct generator *generator)
{
    uint32_t jump = ((const struct aarch64_generator *)generator->state)->jump_to_program;
    put(generator, jump, 4, 0x14000000 | (generator->here - jump) / 4);
}

static void end_program(struct generator *generator)
{
    enum { SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026, BLOCK = START - 16 };
    if (generator->is_chained) {
        a64_print_result(generator);
        a64_chain_to_next(generator);
    }
    put(generator, BLOCK, 8, APPLICATION_EXIT);
    a64_load(generator, 0, SYS_EXIT);
    a64_load(generator, 1, BLOCK);
    a64(generator, 0xd45e0000); /* hlt #0xf000 */
    put_copy(generator, CODE_COPY, BASE, DATA - BASE);
}

static const struct snippet snippets[] = {
    {10, false, compute},      {8, false, use_flags},       {4, false, set_register},
    {5, false, use_vectors},   {8, false, transfer},        {3, false, synchronise},
    {1, false, trap},          {1, false, branch_to_next},  {1, false, jump_by_register},
    {3, true, a64_use_system}, {3, true, a64_use_counters}, {1, true, a64_rewrite_code},
};

const struct backend aarch64_backend = {
    .elf_machine = EM_AARCH64,
    .is_64_bit = true,
    .address = BASE,
    .physical = BASE,
    .size = END - BASE,
    .entry = START,
    .code_limit = CODE_LIMIT,
    .memory = 1 << 20,
    .state_size = sizeof(struct aarch64_generator),
    .set_up = a64_set_up,
    .begin_program = begin_program,
    .end_program = end_program,
    .snippets = snippets,
    .snippet_count = LENGTH(snippets),
    .begin_loop = begin_loop,
    .end_loop = end_loop,
    .begin_if = begin_if,
    .end_if = a64_end_skip,
    .begin_function = begin_function,
    .end_function = end_function,
    .call = call,
    .enter_user_mode = enter_user_mode,
    .leave_user_mode = leave_user_mode,
    .qemu = "qemu-system-aarch64 -M virt -cpu $machine -nic none -nodefaults -display none "
            "-serial stdio -semihosting -kernel",
    .chains_by_copying = true,
};
