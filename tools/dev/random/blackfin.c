/* Random Blackfin guests. The kernel runs at level 15, and every handler keeps every register. */
#include "tools/dev/random/backends.h"

#include <elf.h>

enum {
    BASE = 0x10000,
    HANDLERS = BASE + 0x200,
    CODE_LIMIT = BASE + 0x3000,
    DATA = BASE + 0x4000, /* pointers aim at the middle of its 4 KiB */
    USER_STACK = BASE + 0x6000,
    KERNEL_STACK = BASE + 0x7000,
};

#define EVT(level) (0xffe02000U + 4 * (level))
#define TCNTL 0xffe03000U
#define TBUFCTL 0xffe06000U
#define PFCTL 0xffe08000U
#define PFCNTR0 0xffe08100U

/* Registers, as a group and a number. */
enum { R0 = 000, R1, P0 = 010, P1, SP = 016, I0 = 020, ASTAT = 046, RETS };
enum { USP = 070, SEQSTAT, SYSCFG, RETI, RETX };

enum { NOP = 0, RTS = 0x10, RTI, RTX, CLI = 0x30, STI = 0x40, RAISE = 0x90, EXCPT = 0xa0 };
enum { JUMP_P0 = 0x50, CALL_P0 = 0x60, JUMP_UNLESS = 0x1000, JUMP_IF = 0x1800, HLT = 0xf8c4 };
enum { LEAVE_USER_MODE = 1, KERNEL_LEVEL = 15 };

static void half(struct generator *generator, uint32_t bits)
{
    emit(generator, 2, bits);
}

static void word(struct generator *generator, uint32_t bits)
{
    half(generator, bits >> 16);
    half(generator, bits);
}

/* For groups 0 to 3. It takes 8 bytes. */
static void load(struct generator *generator, uint32_t reg, uint32_t value)
{
    word(generator, 0xe1000000 | reg << 16 | (value & 0xffff));
    word(generator, 0xe1400000 | reg << 16 | value >> 16);
}

static void move(struct generator *generator, uint32_t to, uint32_t from)
{
    half(generator, 0x3000 | to / 8 << 9 | from / 8 << 6 | to % 8 << 3 | from % 8);
}

static void push(struct generator *generator, uint32_t reg)
{
    half(generator, 0x0140 | reg);
}

static void pop(struct generator *generator, uint32_t reg)
{
    half(generator, reg < I0 ? 0x9030 | reg / 8 << 6 | reg % 8 : 0x0100 | reg);
}

static void store(struct generator *generator, uint32_t address, uint32_t value)
{
    load(generator, P0, address);
    load(generator, R0, value);
    half(generator, 0x9300); /* [P0] = R0 */
}

static uint32_t begin_handler(struct generator *generator)
{
    uint32_t start = generator->here;
    push(generator, ASTAT);
    half(generator, 0x05c0); /* [--SP] = (R7:0, P5:0) */
    return start;
}

static void end_handler(struct generator *generator, uint32_t instruction)
{
    half(generator, 0x0580);
    pop(generator, ASTAT);
    half(generator, instruction);
}

/* Skips an instruction that faulted, and raises the kernel's level for the way out of user mode. */
static uint32_t emit_exception_handler(struct generator *generator)
{
    uint32_t start = begin_handler(generator);
    move(generator, R0, SEQSTAT);
    half(generator, 0x4fd0);                        /* R0 <<= 26 */
    half(generator, 0x4ed0);                        /* R0 >>= 26 */
    half(generator, 0x0c00 | LEAVE_USER_MODE << 3); /* CC = R0 == it */
    half(generator, JUMP_UNLESS | 2);
    half(generator, RAISE | KERNEL_LEVEL);
    half(generator, 0x4928); /* CC = BITTST (R0, 5), which is set for a fault */
    half(generator, JUMP_UNLESS | 9);
    move(generator, P0, RETX);
    half(generator, 0x9400); /* R0 = W[P0++] (Z) */
    half(generator, 0x4e70); /* R0 >>= 14 */
    half(generator, 0x0c18); /* CC = R0 == 3, for a long one */
    half(generator, JUMP_UNLESS | 2);
    half(generator, 0x6c10); /* P0 += 2 */
    move(generator, RETX, P0);
    half(generator, NOP);
    end_handler(generator, RTX);
    return start;
}

static void arm_counter(struct generator *generator, uint32_t counter, uint32_t least)
{
    store(generator, PFCNTR0 + 4 * counter, -(least + random_period(generator)));
}

static void program_counters(struct generator *generator)
{
    uint32_t control = random_below(generator, 4) << 24;
    control |= one_in(generator, 16) ? 0 : 1;
    for (uint32_t counter = 0; counter < 2; counter++) {
        uint32_t event = one_in(generator, 2) ? 0x0d : random_event(generator);
        control |= (event << 5 | random_between(generator, 1, 3) << 3) << 11 * counter;
        arm_counter(generator, counter, 0);
    }
    store(generator, PFCTL, control);
}

static void enable_caches(struct generator *generator)
{
    const uint32_t sides[] = {0xffe00000, 0xffe01000};
    for (size_t i = 0; i < LENGTH(sides); i++) {
        uint32_t writes = random_below(generator, 4) << 14;
        store(generator, sides[i] + 0x200, 0x3109d | writes); /* the first 4 MiB, cacheable */
        store(generator, sides[i] + 4, 0x2 | (i == 0 ? 0xc : 0x4));
    }
}

static void set_up(struct generator *generator)
{
    put_random(generator, DATA + 0x700, 0x200);
    generator->here = HANDLERS;
    uint32_t exception = emit_exception_handler(generator);
    uint32_t overflow = begin_handler(generator);
    arm_counter(generator, random_below(generator, 2), 30);
    end_handler(generator, RTI);
    uint32_t other = generator->here;
    half(generator, RTI);
    uint32_t kernel = generator->here; /* lets interrupts in, and goes on where it was raised */
    push(generator, RETI);
    pop(generator, P0);
    half(generator, JUMP_P0);
    uint32_t functions = generator->here;

    generator->here = BASE;
    load(generator, SP, KERNEL_STACK);
    const uint32_t vectors[][2] = {
        {3, exception}, {5, overflow}, {6, other}, {7, other}, {15, kernel}};
    for (size_t i = 0; i < LENGTH(vectors); i++) {
        store(generator, EVT(vectors[i][0]), vectors[i][1]);
    }
    load(generator, R0, 0x80ff);
    half(generator, STI);
    half(generator, RAISE | KERNEL_LEVEL);
    load(generator, P0, generator->here + 12);
    move(generator, RETI, P0);
    half(generator, RTI);
    if (one_in(generator, 2)) {
        enable_caches(generator);
    }
    program_counters(generator);
    *(uint32_t *)generator->state = generator->here; /* where the jump to the program goes */
    generator->here = functions;
}

static void jump_from(struct generator *generator, uint32_t address)
{
    uint32_t target = generator->here;
    generator->here = address;
    word(generator, 0xe2000000 | ((target - address) / 2 & 0xffffff));
    generator->here = target;
}

static void begin_program(struct generator *generator)
{
    jump_from(generator, *(uint32_t *)generator->state);
}

static void end_program(struct generator *generator)
{
    half(generator, HLT);
}

/* Snippets. */

static void compute(struct generator *generator)
{
    static const struct pattern shorts[] = {
        {0x0200, 0x001f}, {0x0300, 0x00ff}, {0x0600, 0x013f}, {0x0800, 0x07bf},
        {0x4000, 0x03ff}, {0x4800, 0x07ff}, {0x5000, 0x07ff}, {0x6000, 0x07ff},
    };
    half(generator, RANDOM_PATTERN(generator, shorts));
}

static uint32_t random_dsp(struct generator *generator)
{
    static const struct pattern longs[] = {
        {0xc0000000, 0x01ffffff}, {0xc2000000, 0x01fce7ff}, {0xc4000000, 0x003fffff},
        {0xc6000000, 0x000fce3f}, {0xc6800000, 0x0003cfff},
    };
    return RANDOM_PATTERN(generator, longs);
}

static void process_signal(struct generator *generator)
{
    word(generator, random_dsp(generator));
}

static void load_value(struct generator *generator)
{
    uint32_t reg = random_below(generator, 8);
    load(generator, reg, random_value(generator));
}

static void aim(struct generator *generator, uint32_t reg)
{
    uint32_t misalignment = one_in(generator, 6) ? random_below(generator, 4) : 0;
    load(generator, reg, DATA + 0x7e0 + 4 * random_below(generator, 16) + misalignment);
}

static void transfer(struct generator *generator)
{
    static const struct pattern forms[] = {{0x9000, 0x0387}, {0x9400, 0x03c7}, {0x9800, 0x03c7},
                                           {0xa000, 0x17c7}, {0x9c00, 0x03e7}, {0x00b0, 0}};
    aim(generator, P0);
    aim(generator, I0);
    for (uint32_t left = random_between(generator, 1, 3); left != 0; left--) {
        half(generator, RANDOM_PATTERN(generator, forms));
    }
}

static void bundle(struct generator *generator)
{
    aim(generator, P0);
    aim(generator, I0);
    word(generator, random_dsp(generator) | 0x08000000);
    half(generator, 0x9000 | (random_bits(generator) & 0x0207));
    half(generator, 0x9c00 | (random_bits(generator) & 0x0067));
}

static void push_and_pop(struct generator *generator)
{
    uint32_t registers = random_below(generator, 8) << 3 | random_below(generator, 6);
    half(generator, 0x05c0 | registers);
    compute(generator);
    half(generator, 0x0580 | registers);
}

static void hardware_loop(struct generator *generator)
{
    uint32_t counter = random_below(generator, 2);
    uint32_t length = random_between(generator, 1, 4);
    load(generator, P1, random_below(generator, 9));
    word(generator, 0xe0a21000 | counter << 20 | (1 + length));
    for (; length != 0; length--) {
        compute(generator);
    }
}

static void rewrite(struct generator *generator)
{
    load(generator, P0, generator->here + 12);
    half(generator, 0x6408); /* R0 += 1 */
    half(generator, 0x9b00); /* B[P0] = R0, into the next one's operands */
    half(generator, 0x6000);
}

static void ask_for_exception(struct generator *generator)
{
    half(generator, EXCPT | random_between(generator, 2, 15));
}

static void synchronise(struct generator *generator)
{
    static const struct pattern forms[] = {{0x0023, 0}, {0x0024, 0}, {0x0240, 0x0038}, {0x3186, 0}};
    aim(generator, P0);
    half(generator, RANDOM_PATTERN(generator, forms));
}

static void mask_briefly(struct generator *generator)
{
    half(generator, CLI);
    half(generator, one_in(generator, 2) ? RAISE | 7 : NOP);
    half(generator, generator->in_user_mode ? NOP : STI);
}

static void use_registers(struct generator *generator)
{
    switch (random_below(generator, 4)) {
    case 0:
        store(generator, TCNTL + 4, 20 + random_period(generator));
        store(generator, TCNTL, 7);
        break;
    case 1:
        store(generator, TBUFCTL, 3 | random_below(generator, 3) << 3);
        break;
    case 2:
        load(generator, P0, PFCNTR0 + 4 * random_below(generator, 2));
        half(generator, 0x9101); /* R1 = [P0] */
        break;
    default:
        program_counters(generator);
        break;
    }
}

static const struct snippet snippets[] = {
    {8, false, compute},       {6, false, process_signal}, {4, false, load_value},
    {6, false, transfer},      {3, false, bundle},         {2, false, push_and_pop},
    {4, false, hardware_loop}, {1, false, rewrite},        {1, false, ask_for_exception},
    {2, false, synchronise},   {1, true, mask_briefly},    {3, true, use_registers},
};

/* Constructs. A loop's count is on the stack. */

static uint32_t begin_loop(struct generator *generator, uint32_t turns)
{
    load(generator, R0, turns);
    uint32_t top = generator->here;
    push(generator, R0);
    return top;
}

static void end_loop(struct generator *generator, uint32_t top)
{
    pop(generator, R0);
    half(generator, 0x67f8); /* R0 += -1 */
    half(generator, 0x0c00); /* CC = R0 == 0 */
    half(generator, JUMP_IF | random_below(generator, 2) << 10 | 3);
    word(generator, 0xe2000000 | ((top - generator->here) / 2 & 0xffffff));
}

static uint32_t begin_if(struct generator *generator)
{
    half(generator, JUMP_UNLESS | random_below(generator, 4) << 10 | 3);
    word(generator, NOP);
    return generator->here - 4;
}

static uint32_t begin_function(struct generator *generator)
{
    word(generator, 0xe8000000); /* LINK 0 */
    return 0;
}

static void end_function(struct generator *generator, uint32_t mark)
{
    (void)mark;
    word(generator, 0xe8010000); /* UNLINK */
    half(generator, RTS);
}

static void call(struct generator *generator, uint32_t address)
{
    if (one_in(generator, 2)) {
        word(generator, 0xe3000000 | ((address - generator->here) / 2 & 0xffffff));
    } else {
        load(generator, P0, address);
        half(generator, CALL_P0);
    }
}

static void enter_user_mode(struct generator *generator)
{
    load(generator, P0, USER_STACK);
    move(generator, USP, P0);
    load(generator, P0, generator->here + 14);
    push(generator, P0);
    pop(generator, RETI); /* which holds interrupts off */
    half(generator, RTI);
}

static void leave_user_mode(struct generator *generator)
{
    half(generator, EXCPT | LEAVE_USER_MODE);
}

const struct backend blackfin_backend = {
    .elf_machine = EM_BLACKFIN,
    .address = BASE,
    .physical = BASE,
    .size = KERNEL_STACK - BASE,
    .entry = BASE,
    .code_limit = CODE_LIMIT,
    .memory = 1 << 20,
    .state_size = sizeof(uint32_t),
    .set_up = set_up,
    .begin_program = begin_program,
    .end_program = end_program,
    .snippets = snippets,
    .snippet_count = LENGTH(snippets),
    .begin_loop = begin_loop,
    .end_loop = end_loop,
    .begin_if = begin_if,
    .end_if = jump_from,
    .begin_function = begin_function,
    .end_function = end_function,
    .call = call,
    .enter_user_mode = enter_user_mode,
    .leave_user_mode = leave_user_mode,
};
