/* The handlers, the start-up code and the privileged snippets. */
#include "tools/dev/random/aarch64/aarch64.h"

enum { DISTRIBUTOR = 0x08000000, INTERFACE = 0x08010000, PRIVATE_INTERRUPTS = 0x080b0000 };
enum { UART = 0x09000000 };
enum { INTERRUPT_PMU = 23, INTERRUPT_TIMER = 27, COUNTERS_USED = 4 };
enum { IS_TABLE = 3, DEVICES = 0x405, KERNEL_PAGE = 0x403, USER_PAGE = 0x443, READ_ONLY = 0x80 };
enum { SPACE_BYTES = 3 * PAGE };

/* System registers, as they lie in an instruction. */
#define SYSTEM(op1, crn, crm, op2) (3 << 19 | (op1) << 16 | (crn) << 12 | (crm) << 8 | (op2) << 5)
enum {
    PFR0 = SYSTEM(0, 0, 4, 0),
    SCTLR = SYSTEM(0, 1, 0, 0),
    CPACR = SYSTEM(0, 1, 0, 2),
    TTBR0 = SYSTEM(0, 2, 0, 0),
    TCR = SYSTEM(0, 2, 0, 2),
    SPSR = SYSTEM(0, 4, 0, 0),
    ELR = SYSTEM(0, 4, 0, 1),
    SP_EL0 = SYSTEM(0, 4, 1, 0),
    DAIF = SYSTEM(3, 4, 2, 1),
    NZCV = SYSTEM(3, 4, 2, 0),
    FPCR = SYSTEM(3, 4, 4, 0),
    FPSR = SYSTEM(3, 4, 4, 1),
    ICC_PMR = SYSTEM(0, 4, 6, 0),
    ESR = SYSTEM(0, 5, 2, 0),
    PMCR = SYSTEM(3, 9, 12, 0),
    PMCNTENSET = SYSTEM(3, 9, 12, 1),
    PMOVSCLR = SYSTEM(3, 9, 12, 3),
    PMSWINC = SYSTEM(3, 9, 12, 4),
    PMCCNTR = SYSTEM(3, 9, 13, 0),
    PMUSERENR = SYSTEM(3, 9, 14, 0),
    PMINTENSET = SYSTEM(0, 9, 14, 1),
    PMOVSSET = SYSTEM(3, 9, 14, 3),
    MAIR = SYSTEM(0, 10, 2, 0),
    VBAR = SYSTEM(0, 12, 0, 0),
    ICC_IAR0 = SYSTEM(0, 12, 8, 0),
    ICC_IAR1 = SYSTEM(0, 12, 12, 0),
    ICC_IGRPEN0 = SYSTEM(0, 12, 12, 6),
    ICC_IGRPEN1 = SYSTEM(0, 12, 12, 7),
    CONTEXTIDR = SYSTEM(0, 13, 0, 1),
    TPIDRRO = SYSTEM(3, 13, 0, 3),
    CNTVCT = SYSTEM(3, 14, 0, 2),
    CNTV_TVAL = SYSTEM(3, 14, 3, 0),
    CNTV_CTL = SYSTEM(3, 14, 3, 1),
    PMEVCNTR0 = SYSTEM(3, 14, 8, 0),
    PMEVTYPER0 = SYSTEM(3, 14, 12, 0),
    NEXT_REGISTER = 1 << 5,
};
#define ERET 0xd69f03e0U
#define TLBI_VMALLE1 0xd508871fU
#define ISB 0xd5033fdfU

static void read_system(struct generator *generator, uint32_t reg, uint32_t name)
{
    a64(generator, 0xd5200000 | name | reg);
}

static void write_system(struct generator *generator, uint32_t reg, uint32_t name)
{
    a64(generator, 0xd5000000 | name | reg);
}

static void set_system(struct generator *generator, uint32_t reg, uint32_t name, uint64_t value)
{
    a64_load(generator, reg, value);
    write_system(generator, reg, name);
}

/* By way of `reg` and the register after it. */
static void set_word(struct generator *generator, uint32_t reg, uint32_t address, uint32_t value)
{
    a64_load(generator, reg, address);
    a64_load(generator, reg + 1, value);
    a64(generator, 0xb9000000 | reg << 5 | (reg + 1));
}

static uint32_t entry_for(uint32_t space, uint32_t address)
{
    return TABLES + space * SPACE_BYTES + 2 * PAGE + address / PAGE % 512 * 8;
}

static void arm_counter(struct generator *generator, uint32_t reg, uint32_t counter, uint32_t least)
{
    set_system(generator, reg, PMEVCNTR0 + counter * NEXT_REGISTER,
               UINT32_MAX - least - random_period(generator) + 1);
}

static void program_counter(struct generator *generator, uint32_t counter)
{
    enum { INSTRUCTIONS = 0x08, CHAIN = 0x1e };
    uint32_t filter = one_in(generator, 2) ? 0 : random_bits(generator) & 0xc0000000;
    uint32_t event = one_in(generator, 3)                       ? INSTRUCTIONS
                     : counter % 2 == 1 && one_in(generator, 6) ? CHAIN
                                                                : random_event(generator);
    arm_counter(generator, SCRATCH, counter, 0);
    set_system(generator, SCRATCH, PMEVTYPER0 + counter * NEXT_REGISTER, filter | event);
}

/* Begins code that only a GIC of one version runs. */
static uint32_t begin_for_gic(struct generator *generator, uint32_t reg, uint32_t version)
{
    read_system(generator, reg, PFR0);
    return a64_begin_skip(generator, (version == 3 ? 0x36000000 : 0x37000000) | 24 << 19 | reg);
}

/* Handlers. They lie in the room of the vectors that are never used. */

static void begin_handler(struct generator *generator, uint32_t offset)
{
    for (uint32_t vector = BASE + 0x200 + offset; vector < BASE + 0x600; vector += 0x200) {
        put(generator, vector, 4, 0x14000000 | ((generator->here - vector) / 4 & 0x3ffffff));
    }
}

/* It stays at EL1 after an svc if x17 asks for that. It tries a fault again if the window was
 * closed, and otherwise skips it. x28 sums up the syndromes. */
static void handle_exceptions(struct generator *generator)
{
    begin_handler(generator, 0);
    read_system(generator, 24, ESR);
    a64(generator, 0xcadc071c); /* eor x28, x24, x28, ror #1 */
    a64(generator, 0xd35aff18); /* lsr x24, x24, #26 */
    a64(generator, 0xf100571f); /* cmp x24, #0x15 */
    uint32_t is_fault = a64_begin_skip(generator, 0x54000001);
    a64(generator, 0xf100001f | LEAVE << 10 | SCRATCH << 5);
    uint32_t returns = a64_begin_skip(generator, 0x54000001);
    set_system(generator, SCRATCH, SPSR, 5);
    a64_end_skip(generator, returns);
    a64(generator, ERET);

    a64_end_skip(generator, is_fault);
    a64_load(generator, 24, entry_for(0, WINDOW));
    a64(generator, 0xf940031a); /* ldr x26, [x24] */
    set_word(generator, 24, entry_for(0, WINDOW), (DATA + PAGE) | USER_PAGE);
    uint32_t retries = a64_begin_skip(generator, 0xb400001a); /* cbz x26 */
    read_system(generator, 24, ELR);
    a64(generator, 0x91001318); /* add x24, x24, #4 */
    write_system(generator, 24, ELR);
    a64_end_skip(generator, retries);
    a64(generator, ERET);
}

static void handle_interrupts(struct generator *generator, bool is_fast)
{
    uint32_t acknowledge = is_fast ? ICC_IAR0 : ICC_IAR1;
    begin_handler(generator, is_fast ? 0x100 : 0x80);
    write_system(generator, 31, CNTV_CTL);
    read_system(generator, 24, PMOVSCLR);
    write_system(generator, 24, PMOVSCLR);
    arm_counter(generator, 24, random_below(generator, COUNTERS_USED), 40);
    uint32_t mark = begin_for_gic(generator, 24, 3);
    read_system(generator, 25, acknowledge);
    write_system(generator, 25, acknowledge + NEXT_REGISTER);
    a64(generator, ERET);
    a64_end_skip(generator, mark);
    a64_load(generator, 24, INTERFACE);
    a64(generator, 0xb9400f19); /* ldr w25, [x24, #12] */
    a64(generator, 0xb9001319); /* str w25, [x24, #16] */
    a64(generator, ERET);
}

/* Start-up. */

/* The second space runs the copy of the code. EL0 may only execute the code. */
static void put_tables(struct generator *generator)
{
    for (uint32_t space = 0; space < 2; space++) {
        uint32_t root = TABLES + space * SPACE_BYTES;
        put(generator, root, 8, DEVICES);
        put(generator, root + 8, 8, (root + PAGE) | IS_TABLE);
        put(generator, root + PAGE, 8, (root + 2 * PAGE) | IS_TABLE);
        for (uint32_t page = BASE; page < END; page += PAGE) {
            uint32_t frame = space == 1 && page < DATA ? page - BASE + CODE_COPY : page;
            put(generator, entry_for(space, page), 8,
                frame | (page >= DATA && page < TABLES ? USER_PAGE : KERNEL_PAGE));
        }
    }
    put(generator, entry_for(1, WINDOW), 8, DATA | USER_PAGE | READ_ONLY);
}

static void start_gic(struct generator *generator)
{
    const uint32_t both = 1 << INTERRUPT_TIMER | 1 << INTERRUPT_PMU;
    uint32_t group_1 = one_in(generator, 2) ? both : 1 << INTERRUPT_TIMER;
    set_word(generator, POINTER, DISTRIBUTOR, 0x13);
    for (uint32_t version = 2; version <= 3; version++) {
        uint32_t base = version == 3 ? PRIVATE_INTERRUPTS : DISTRIBUTOR;
        uint32_t mark = begin_for_gic(generator, SCRATCH, version);
        set_word(generator, POINTER, base + 0x80, group_1);
        set_word(generator, POINTER, base + 0x100, both);
        if (version == 3) {
            set_system(generator, SCRATCH, ICC_PMR, 0xf0);
            set_system(generator, SCRATCH, ICC_IGRPEN0, 1);
            write_system(generator, SCRATCH, ICC_IGRPEN1);
        } else {
            set_word(generator, POINTER, INTERFACE + 4, 0xf0);
            set_word(generator, POINTER, INTERFACE, 0xf);
        }
        a64_end_skip(generator, mark);
    }
}

static void start_counters(struct generator *generator)
{
    static const uint32_t controls[] = {0x01, 0x01, 0x09, 0x41};
    for (uint32_t counter = 0; counter < COUNTERS_USED; counter++) {
        program_counter(generator, counter);
    }
    set_system(generator, SCRATCH, PMCCNTR, -(uint64_t)random_period(generator));
    set_system(generator, SCRATCH, PMUSERENR, random_below(generator, 16));
    set_system(generator, SCRATCH, PMINTENSET, (random_bits(generator) & 0x8000000f) | 1);
    set_system(generator, SCRATCH, PMCNTENSET, 0x8000000f);
    set_system(generator, SCRATCH, PMCR, RANDOM_ELEMENT(generator, controls));
}

void a64_set_up(struct generator *generator)
{
    put_random(generator, DATA + PAGE - 0x100, 0x200);
    put_tables(generator);
    generator->here = BASE;
    handle_exceptions(generator);
    handle_interrupts(generator, false);
    handle_interrupts(generator, true);

    generator->here = START;
    set_system(generator, SCRATCH, VBAR, BASE);
    set_system(generator, SCRATCH, MAIR, 0x00ff);
    set_system(generator, SCRATCH, TCR, UINT64_C(1) << 37 | 0x800020); /* 4 GiB, with tags */
    set_system(generator, SCRATCH, TTBR0, TABLES);
    /* QEMU 7.2 swaps two fields of the syndrome when it traps EL0's msr daifset. */
    uint32_t user_masks = generator->is_chained ? 1 << 9 : 0;
    set_system(generator, SCRATCH, SCTLR,
               (one_in(generator, 2) ? 0x34d1c801 : 0x30500801) | user_masks);
    set_system(generator, SCRATCH, CPACR, one_in(generator, 8) ? 1 << 20 : 3 << 20);
    a64(generator, ISB);
    set_system(generator, SCRATCH, FPCR,
               one_in(generator, 2) ? 0 : random_bits(generator) & 0x03c00000);
    set_system(generator, SCRATCH, SP_EL0, USER_STACK);
    a64_load(generator, SCRATCH, STACK);
    a64(generator, 0x91000000 | SCRATCH << 5 | SP);
    a64_load(generator, POINTER, DATA + PAGE - 0x100);
    for (uint32_t reg = 0; reg < 32; reg += 4) {
        a64(generator, 0x4cdf2c00 | POINTER << 5 | reg); /* ld1, of four vectors */
    }
    a64_load(generator, POINTER, DATA + PAGE - 0x100);
    for (uint32_t reg = 0; reg < POINTER; reg += 2) {
        a64(generator, 0xa8c10000 | (reg + 1) << 10 | POINTER << 5 | reg); /* ldp */
    }
    if (generator->is_chained) {
        write_system(generator, 31, FPSR);
        write_system(generator, 31, NZCV);
        a64_load(generator, 28, 0);
    } else {
        start_gic(generator);
        start_counters(generator);
    }
    write_system(generator, 31, DAIF);

    ((struct aarch64_generator *)generator->state)->jump_to_program = generator->here;
    generator->here = FUNCTIONS;
}

/* Snippets. */

static void remap_freely(struct generator *generator)
{
    uint32_t page = (generator->here + 24) / PAGE * PAGE;
    bool either = one_in(generator, 2);
    if (one_in(generator, 3)) {
        set_system(generator, SCRATCH, TTBR0, TABLES + (either ? SPACE_BYTES : 0));
    } else { /* the page that is running */
        set_word(generator, POINTER, entry_for(one_in(generator, 4), page),
                 (either ? page : page - BASE + CODE_COPY) | KERNEL_PAGE);
    }
    put(generator, generator->here - BASE + CODE_COPY + 1, 1, 0xfc); /* the next one's immediate */
    a64(generator, 0x91000021);                                      /* add x1, x1, #0 */
}

void a64_use_system(struct generator *generator)
{
    static const struct pattern patterns[] = {
        {0xd50b7420 | POINTER, 0}, /* dc zva */
        {0xd50b7e20 | POINTER, 0}, /* dc civac */
        {0xd500409f, 0x100},       /* msr pan */
        {0xd500407f, 0x100},       /* msr uao */
        {0xd518d080, 0x0020000f},  /* TPIDR_EL1 */
        {0xd5000000 | CONTEXTIDR | 31, 0},
    };
    switch (random_below(generator, 4)) {
    case 0:
        a64(generator, 0xd50343df); /* msr daifset, #3 */
        a64_load(generator, POINTER, DATA + PAGE);
        a64(generator, RANDOM_PATTERN(generator, patterns));
        a64(generator, 0xd500409f); /* msr pan, #0 */
        a64(generator, one_in(generator, 2) ? 0xd50343ff : 0xd500001f | DAIF);
        break;
    case 1: /* a tagged pointer */
        a64_load(generator, POINTER, (uint64_t)random_below(generator, 256) << 56 | (DATA + PAGE));
        a64(generator, (one_in(generator, 2) ? 0xf9000000 : 0xf9400000) | POINTER << 5);
        break;
    default:
        if (generator->remaps_freely && one_in(generator, 2)) {
            remap_freely(generator);
        } else {
            set_word(generator, POINTER, entry_for(0, WINDOW), 0);
            a64(generator, generator->remaps_freely ? ISB : TLBI_VMALLE1);
        }
        break;
    }
}

void a64_use_counters(struct generator *generator)
{
    static const uint32_t readable[] = {PMCCNTR, PMEVCNTR0, PMOVSSET, CNTVCT};
    if (generator->is_chained) {
        return;
    }
    switch (random_below(generator, 5)) {
    case 0:
        set_system(generator, SCRATCH, CNTV_TVAL, random_below(generator, 8));
        set_system(generator, SCRATCH, CNTV_CTL, 1);
        break;
    case 1:
        read_system(generator, 0, RANDOM_ELEMENT(generator, readable));
        break;
    case 2:
        write_system(generator, 1, one_in(generator, 4) ? PMOVSSET : PMSWINC);
        break;
    default:
        program_counter(generator, random_below(generator, COUNTERS_USED));
        break;
    }
}

/* Changes the immediate of an instruction in the same block. */
void a64_rewrite_code(struct generator *generator)
{
    a64(generator, 0x10000080 | POINTER); /* adr, of the last of these */
    a64(generator, 0x121e1451);           /* and w17, w2, #0xfc */
    a64(generator, 0x39000611);           /* strb w17, [x16, #1] */
    a64(generator, generator->remaps_freely ? 0xd503201f : 0x14000001);
    a64(generator, 0x91000021); /* add x1, x1, #0 */
}

/* Chains. */

static void repeat_while_below(struct generator *generator, uint32_t top, uint32_t limit)
{
    a64(generator, 0xeb00001f | limit << 16 | POINTER << 5); /* cmp */
    a64(generator, 0x54000003 | ((top - generator->here) / 4 & 0x7ffff) << 5);
}

void a64_print_result(struct generator *generator)
{
    set_system(generator, SCRATCH, SCTLR, 0x30d00800);
    a64(generator, TLBI_VMALLE1);
    a64(generator, ISB);
    a64_load(generator, POINTER, STACK);
    for (uint32_t reg = 0; reg < POINTER; reg += 2) {
        a64(generator, 0xa8810000 | (reg + 1) << 10 | POINTER << 5 | reg); /* stp */
    }
    for (uint32_t reg = 0; reg < 32; reg += 4) {
        a64(generator, 0x4c9f2c00 | POINTER << 5 | reg); /* st1 */
    }
    read_system(generator, 0, NZCV);
    read_system(generator, 1, FPSR);
    a64(generator, 0xa8810400 | POINTER << 5);

    a64_load(generator, POINTER, DATA);
    a64_load(generator, SCRATCH, TABLES);
    a64_load(generator, 1, 0x9e3779b97f4a7c15);
    uint32_t top = generator->here;
    a64(generator, 0xf8408400 | POINTER << 5); /* ldr x0, [x16], #8 */
    a64(generator, 0xcadc7400);                /* eor x0, x0, x28, ror #29 */
    a64(generator, 0x9b017c1c);                /* mul x28, x0, x1 */
    repeat_while_below(generator, top, SCRATCH);

    a64_load(generator, POINTER, UART);
    for (uint32_t shift = 28; shift < 64; shift += 6) {
        a64(generator, 0xd3400380 | shift << 16 | (shift + 5) << 10); /* ubfx x0, x28 */
        a64(generator, 0x1100c000);                                   /* add w0, w0, #'0' */
        a64(generator, 0xb9000000 | POINTER << 5);
    }
    set_word(generator, POINTER, UART, '\n');
}

/* Every guest has the code that copies it to BASE. TPIDRRO_EL0 holds how far away the last was. */
void a64_chain_to_next(struct generator *generator)
{
    enum { COPIER = START - 0x80 };
    if (!generator->ends_chain) {
        read_system(generator, 0, TPIDRRO);
        a64(generator, 0x91400000 | (END - BASE) / PAGE << 10); /* add x0, x0 */
        write_system(generator, 0, TPIDRRO);
        a64_load(generator, 1, COPIER);
        a64(generator, 0x8b000021); /* add x1, x1, x0 */
        a64(generator, 0xd61f0020); /* br x1 */
    }
    uint32_t end = generator->here;
    generator->here = COPIER;
    a64_load(generator, POINTER, BASE);
    a64_load(generator, SCRATCH, CODE_COPY);
    uint32_t top = generator->here;
    a64(generator, 0x3ce06800 | POINTER << 5); /* ldr q0, [x16, x0] */
    a64(generator, 0x3c810400 | POINTER << 5); /* str q0, [x16], #16 */
    repeat_while_below(generator, top, SCRATCH);
    a64_load(generator, 0, START);
    a64(generator, 0xd61f0000); /* br x0 */
    generator->here = end;
}
