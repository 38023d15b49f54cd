/* Random MIPS guests, in both byte orders. $8 to $15 hold data, a0 is a pointer and a1 a scratch
 * register, and the handlers have k0 and k1 to themselves. The program runs mapped, in kuseg. */
#include "tools/dev/random/backends.h"

#include <elf.h>

#define KSEG0 0x80000000U
#define BASE (KSEG0 + 0x10000) /* also EBase */
#define START (BASE + 0x300)
#define FUNCTIONS (BASE + 0xe00) /* so that the program runs over the end of a page */
#define CODE_LIMIT (BASE + 0x3800)
#define DATA (BASE + 0x4000) /* pointers aim at the middle of its 4 KiB */
#define STACK (BASE + 0x6000)
#define CODE_COPY STACK
#define END (CODE_COPY + (DATA - BASE))
#define ALIAS 0x50000000U  /* of all RAM, in a guest that remaps freely */
#define WINDOW 0x40000000U /* the refill handler maps each even page from here to DATA */

enum { ZERO = 0, A0 = 4, A1, FIRST_DATA = 8, T9 = 25, K0, K1, SP = 29, RA = 31 };
enum { JAL = 3, BNE = 5, ADDIU = 9, ORI = 13, XORI, LUI, BNEL = 21, LW = 35, SB = 40, SW = 43 };
enum {
    INDEX = 0,
    ENTRYLO0 = 2,
    PAGEMASK = 5,
    WIRED,
    COUNT = 9,
    ENTRYHI,
    COMPARE,
    STATUS,
    CAUSE,
    EPC,
    EBASE,
    PERFORMANCE = 25
};
enum { NOP = 0, SYSCALL = 0xc, TLBWI = 0x42000002, TLBWR = 0x42000006, ERET = 0x42000018 };
enum { STATUS_USER = 0x10, KERNEL_STATUS = 0x21008001, VALID_PAGE = 0x1e, LEAVE = 0x5ca1 };
enum { PAGE = 0x1000 };

/* Wired entries. Of two that match, the lower wins. */
enum { ENTRY_CODE, ENTRY_WINDOW, ENTRY_ALIAS, ENTRY_RAM };

static uint32_t low(uint32_t address)
{
    return address - KSEG0;
}

static void word(struct generator *generator, uint32_t value)
{
    emit(generator, 4, value);
}

static void immediate(struct generator *generator, uint32_t opcode, uint32_t rt, uint32_t rs,
                      uint32_t value)
{
    word(generator, opcode << 26 | rs << 21 | rt << 16 | (value & 0xffff));
}

static void load(struct generator *generator, uint32_t reg, uint32_t value)
{
    immediate(generator, LUI, reg, ZERO, value >> 16);
    immediate(generator, ORI, reg, reg, value);
}

static void from_cp0(struct generator *generator, uint32_t reg, uint32_t number, uint32_t select)
{
    word(generator, 0x40000000 | reg << 16 | number << 11 | select);
}

static void to_cp0(struct generator *generator, uint32_t reg, uint32_t number, uint32_t select)
{
    word(generator, 0x40800000 | reg << 16 | number << 11 | select);
}

static void set_cp0(struct generator *generator, uint32_t reg, uint32_t number, uint32_t select,
                    uint32_t value)
{
    load(generator, reg, value);
    to_cp0(generator, reg, number, select);
}

static void jump_to_register(struct generator *generator, uint32_t target, uint32_t link)
{
    word(generator, target << 21 | link << 11 | (link != ZERO ? 9 : 8));
}

static void arm_counter(struct generator *generator, uint32_t reg, uint32_t counter, uint32_t least)
{
    set_cp0(generator, reg, PERFORMANCE, 2 * counter + 1, KSEG0 - least - random_period(generator));
}

static void program_counter(struct generator *generator, uint32_t counter)
{
    uint32_t event =
        one_in(generator, 2) ? random_between(generator, 1, 2) : random_event(generator);
    uint32_t modes = random_bits(generator) & 0x1f;
    arm_counter(generator, A1, counter, 0);
    set_cp0(generator, A1, PERFORMANCE, 2 * counter,
            event << 5 | modes | (one_in(generator, 2) ? 0x1a : 0));
}

static void emit_handlers(struct generator *generator)
{
    generator->here = BASE;
    set_cp0(generator, K0, ENTRYLO0, 0, low(DATA) >> 6 | VALID_PAGE);
    word(generator, TLBWR);
    word(generator, ERET);

    /* Skips the instruction, with its branch if it has one. Stays in kernel mode if a1 asks. */
    generator->here = BASE + 0x180;
    from_cp0(generator, K0, CAUSE, 0);
    from_cp0(generator, K1, EPC, 0);
    immediate(generator, 1, 2, K0, 1); /* bltzl */
    immediate(generator, ADDIU, K1, K1, 4);
    immediate(generator, ADDIU, K1, K1, 4);
    to_cp0(generator, K1, EPC, 0);
    immediate(generator, XORI, K0, A1, LEAVE);
    immediate(generator, BNE, K0, ZERO, 5);
    word(generator, NOP);
    immediate(generator, ORI, A1, ZERO, 0);
    set_cp0(generator, K0, STATUS, 0, KERNEL_STATUS | 2);
    word(generator, ERET);

    generator->here = BASE + 0x200;
    to_cp0(generator, ZERO, COMPARE, 0);
    for (uint32_t counter = 0; counter < 4; counter++) {
        arm_counter(generator, K0, counter, 30);
    }
    word(generator, ERET);
}

static void write_entry(struct generator *generator, uint32_t index, uint32_t high)
{
    set_cp0(generator, A1, INDEX, 0, index);
    set_cp0(generator, A1, ENTRYHI, 0, high);
    word(generator, TLBWI);
}

static void set_up(struct generator *generator)
{
    put_random(generator, DATA + 0x700, 0x200);
    emit_handlers(generator);
    generator->here = START;
    load(generator, SP, low(STACK));
    set_cp0(generator, A1, EBASE, 1, BASE);
    set_cp0(generator, A1, CAUSE, 0, 1 << 23);
    set_cp0(generator, A1, PAGEMASK, 0, 0x1fe000);
    set_cp0(generator, A1, ENTRYLO0, 0, VALID_PAGE | 1);
    set_cp0(generator, A1, ENTRYLO0 + 1, 0, 1);
    if (generator->remaps_freely) {
        write_entry(generator, ENTRY_ALIAS, ALIAS);
        write_entry(generator, ENTRY_RAM, 0);
    } else {
        word(generator, TLBWI);
    }
    to_cp0(generator, ZERO, PAGEMASK, 0);
    set_cp0(generator, A1, WIRED, 0, 62);
    set_cp0(generator, A1, STATUS, 0, KERNEL_STATUS);
    for (uint32_t counter = 0; counter < 4; counter++) {
        program_counter(generator, counter);
    }
    *(uint32_t *)generator->state = generator->here; /* where the jump to the program goes */
    generator->here = FUNCTIONS;
}

static void begin_program(struct generator *generator)
{
    uint32_t target = generator->here;
    generator->here = *(uint32_t *)generator->state;
    load(generator, A1, low(target));
    jump_to_register(generator, A1, ZERO);
    generator->here = target;
}

static void end_program(struct generator *generator)
{
    immediate(generator, ORI, A0, ZERO, 0);
    immediate(generator, ORI, T9, ZERO, 1);
    word(generator, 0x7000007f); /* sdbbp 1 */
    put_copy(generator, CODE_COPY, BASE, DATA - BASE);
}

/* Snippets. A pattern's register fields have bit 3 set, and their low bits left to chance. */

enum {
    RS = 8 << 21,
    RT = 8 << 16,
    RD = 8 << 11,
    ANY_RS = 7 << 21,
    ANY_RT = 7 << 16,
    ANY_RD = 7 << 11
};
enum { THREE = RS | RT | RD, ANY_THREE = ANY_RS | ANY_RT | ANY_RD, AT_A0 = A0 << 21 };

static const struct pattern computations[] = {
    {THREE | 0x20, ANY_THREE | 7},                        /* add to nor */
    {THREE | 0x2a, ANY_THREE | 1},                        /* slt */
    {THREE | 0x0a, ANY_THREE | 1},                        /* movz */
    {RT | RD | 0x02, ANY_RT | ANY_RD | 0x7c1},            /* shifts */
    {0x20000000 | RS | RT, 0x1800ffff | ANY_RS | ANY_RT}, /* addi to xori */
    {RS | RT | 0x18, ANY_RS | ANY_RT | 3},                /* mult and div */
    {RD | 0x10, ANY_RD | 2},                              /* mfhi and mflo */
    {0x70000002 | THREE, ANY_THREE},                      /* mul */
    {0x70000000 | RS | RT, ANY_RS | ANY_RT | 5},          /* madd and msub */
    {0x7c000010 | THREE, ANY_THREE | 0x40},               /* addu.qb and subu.qb */
    {0x44000000 | RT, 0x00803000 | ANY_RT},               /* mfc1 and mtc1 */
    {0x46000000, 0x00063183},                             /* add.s to div.s */
    {0x46000030, 0x0006300f},                             /* c.cond.s */
    {NOP, 0x40},
};

static const struct pattern transfers[] = {
    {0x80000000 | AT_A0 | RT, 0x0c00001c | ANY_RT}, /* lb, lh, lwl and lw */
    {0x90000000 | AT_A0 | RT, 0x0400001c | ANY_RT}, /* lbu and lhu */
    {0xa0000000 | AT_A0 | RT, 0x0c00001c | ANY_RT}, /* sb, sh, swl and sw */
    {0x98000000 | AT_A0 | RT, 0x2000001f | ANY_RT}, /* lwr and swr */
    {0xc0000000 | AT_A0 | RT, 0x2000001c | ANY_RT}, /* ll and sc */
    {0xc4000000 | AT_A0, 0x30060018},               /* the FPU's */
    {0xcc000000 | AT_A0, 0x1c},                     /* pref */
};

static const struct pattern traps[] = {
    {SYSCALL, 1},         {RS | RT | 0x30, ANY_RS | ANY_RT | 3}, {0xffffffff, 0}, {0x48000000, 0},
    {0x7c00103b | RT, 0},
};

static const struct pattern conditions[] = {
    {0x10000000 | RS | RT, 0x44000000 | ANY_RS | ANY_RT}, /* beq, bne and their likely forms */
    {0x18000000 | RS, 0x44000000 | ANY_RS},               /* blez and bgtz */
    {0x04000000 | RS, 0x00030000 | ANY_RS},               /* bltz and bgez */
    {0x10000000, 0x4c000000},                             /* the same with $0 */
    {0x45000000, 0x00030000},                             /* bc1f and bc1t */
};

static void compute(struct generator *generator)
{
    word(generator, RANDOM_PATTERN(generator, computations));
}

static void load_value(struct generator *generator)
{
    uint32_t reg = FIRST_DATA + random_below(generator, 8);
    load(generator, reg, random_value(generator));
}

static void aim(struct generator *generator)
{
    uint32_t offset = 0x7e0 + 8 * random_below(generator, 8);
    offset += one_in(generator, 8) ? random_below(generator, 4) : 0;
    load(generator, A0,
         offset +
             (one_in(generator, 3) ? WINDOW + 0x2000 * random_below(generator, 4) : low(DATA)));
}

static void transfer(struct generator *generator)
{
    aim(generator);
    word(generator, RANDOM_PATTERN(generator, transfers));
}

static void trap(struct generator *generator)
{
    word(generator, RANDOM_PATTERN(generator, traps));
}

/* Any one instruction, for a delay slot. */
static void fill_slot(struct generator *generator)
{
    uint32_t choice = random_below(generator, 16);
    if (choice == 0) {
        trap(generator);
    } else if (choice == 1) {
        from_cp0(generator, FIRST_DATA, PERFORMANCE, 1);
    } else {
        word(generator, choice < 8 ? RANDOM_PATTERN(generator, transfers)
                                   : RANDOM_PATTERN(generator, computations));
    }
}

/* One that goes just past its slot, or one further. */
static void hop(struct generator *generator)
{
    aim(generator);
    uint32_t branch = RANDOM_PATTERN(generator, conditions);
    word(generator, branch | random_between(generator, 1, 2));
    fill_slot(generator);
    compute(generator);
}

static void rewrite(struct generator *generator)
{
    if (generator->remaps_freely) {
        load(generator, A0, ALIAS + low(generator->here) + 12);
    } else {
        load(generator, A0, low(generator->here) + 16);
    }
    immediate(generator, SB, FIRST_DATA, A0, generator->target->backend->is_big_endian ? 3 : 0);
    if (!generator->remaps_freely) {
        immediate(generator, 1, 31, A0, 0); /* synci */
    }
    immediate(generator, ADDIU, FIRST_DATA, FIRST_DATA, 0);
}

/* The window or the pages that are running, in one of two address spaces, which it enters. */
static void remap(struct generator *generator)
{
    bool is_code = !one_in(generator, 3);
    uint32_t pair = generator->here & ~(2U * PAGE - 1);
    for (uint32_t half = 0; half < 2; half++) {
        uint32_t frame = is_code ? pair + half * PAGE : DATA;
        frame += one_in(generator, 2) ? 0 : is_code ? CODE_COPY - BASE : PAGE;
        set_cp0(generator, A1, ENTRYLO0 + half, 0, low(frame) >> 6 | VALID_PAGE);
    }
    write_entry(generator, is_code ? ENTRY_CODE : ENTRY_WINDOW,
                (is_code ? low(pair) : WINDOW) | random_below(generator, 2));
    put(generator, generator->here - BASE + CODE_COPY, 4, 0xff); /* the next one's immediate */
    immediate(generator, ADDIU, FIRST_DATA, FIRST_DATA, 0);
}

static void use_system(struct generator *generator)
{
    if (generator->remaps_freely && one_in(generator, 3)) {
        remap(generator);
        return;
    }
    switch (random_below(generator, 5)) {
    case 0:
        from_cp0(generator, A1, COUNT, 0);
        immediate(generator, ADDIU, A1, A1, 2 + random_period(generator) % 1000);
        to_cp0(generator, A1, COMPARE, 0);
        break;
    case 1:
        from_cp0(generator, FIRST_DATA, PERFORMANCE, random_below(generator, 8));
        break;
    case 2:
        word(generator, 0x41606000);                                  /* di */
        immediate(generator, 47, random_below(generator, 22), SP, 0); /* cache */
        word(generator, 0x41606020);                                  /* ei */
        break;
    case 3:
        set_cp0(generator, A1, ENTRYHI, 0, random_below(generator, 2));
        break;
    default:
        program_counter(generator, random_below(generator, 4));
        break;
    }
}

static const struct snippet snippets[] = {
    {12, false, compute}, {4, false, load_value}, {7, false, transfer},  {6, false, hop},
    {1, false, rewrite},  {2, false, trap},       {4, true, use_system},
};

/* Constructs. A loop's count is on the stack. */

static void push(struct generator *generator, uint32_t reg)
{
    immediate(generator, ADDIU, SP, SP, (uint32_t)-8);
    immediate(generator, SW, reg, SP, 0);
}

static uint32_t begin_loop(struct generator *generator, uint32_t turns)
{
    immediate(generator, ORI, A1, ZERO, turns);
    push(generator, A1);
    return generator->here;
}

static void end_loop(struct generator *generator, uint32_t top)
{
    immediate(generator, LW, A1, SP, 0);
    immediate(generator, ADDIU, A1, A1, UINT32_MAX);
    immediate(generator, one_in(generator, 4) ? BNEL : BNE, A1, ZERO,
              (top - generator->here - 4) / 4);
    immediate(generator, SW, A1, SP, 0);
    immediate(generator, ADDIU, SP, SP, 8);
}

static uint32_t begin_if(struct generator *generator)
{
    aim(generator);
    word(generator, NOP);
    fill_slot(generator);
    return generator->here - 8;
}

static void end_if(struct generator *generator, uint32_t mark)
{
    put(generator, mark, 4,
        RANDOM_PATTERN(generator, conditions) | (generator->here - mark - 4) / 4);
}

static uint32_t begin_function(struct generator *generator)
{
    push(generator, RA);
    return 0;
}

static void end_function(struct generator *generator, uint32_t mark)
{
    (void)mark;
    uint32_t reg = one_in(generator, 4) ? T9 : RA;
    immediate(generator, LW, reg, SP, 0);
    jump_to_register(generator, reg, ZERO);
    immediate(generator, ADDIU, SP, SP, 8);
}

static void call(struct generator *generator, uint32_t address)
{
    aim(generator);
    uint32_t choice = random_below(generator, 3);
    if (choice == 0) {
        word(generator, JAL << 26 | low(address) / 4);
    } else if (choice == 1) {
        load(generator, T9, low(address));
        jump_to_register(generator, T9, RA);
    } else { /* bltzal, bgezal or one of their likely forms */
        uint32_t form = 16 + random_below(generator, 4);
        immediate(generator, 1, form, one_in(generator, 2) ? ZERO : FIRST_DATA,
                  (address - generator->here - 4) / 4);
    }
    fill_slot(generator);
}

static void enter_user_mode(struct generator *generator)
{
    set_cp0(generator, A1, STATUS, 0,
            KERNEL_STATUS | (one_in(generator, 4) ? STATUS_USER / 2 : STATUS_USER));
}

static void leave_user_mode(struct generator *generator)
{
    immediate(generator, ORI, A1, ZERO, LEAVE);
    word(generator, SYSCALL);
}

#define BACKEND(big_endian)                                                                     \
    {                                                                                           \
        .elf_machine = EM_MIPS, .is_big_endian = (big_endian), .address = BASE,                 \
        .physical = BASE - KSEG0, .size = END - BASE, .entry = START, .code_limit = CODE_LIMIT, \
        .memory = 1 << 20, .state_size = sizeof(uint32_t), .set_up = set_up,                    \
        .begin_program = begin_program, .end_program = end_program, .snippets = snippets,       \
        .snippet_count = LENGTH(snippets), .begin_loop = begin_loop, .end_loop = end_loop,      \
        .begin_if = begin_if, .end_if = end_if, .begin_function = begin_function,               \
        .end_function = end_function, .call = call, .enter_user_mode = enter_user_mode,         \
        .leave_user_mode = leave_user_mode,                                                     \
    }

const struct backend mips_backend = BACKEND(true);
const struct backend mipsel_backend = BACKEND(false);
