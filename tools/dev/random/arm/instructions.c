/* The ordinary snippets and the constructs. */
#include "tools/dev/random/arm/arm.h"

#include <elf.h>

enum { ALWAYS = 14, NOP = 0xbf00 };

void arm_either(struct generator *generator, uint32_t arm, uint32_t thumb)
{
    if (!in_thumb(generator)) {
        emit(generator, 4, arm);
        return;
    }
    if (thumb >> 16 != 0) {
        emit(generator, 2, thumb >> 16);
    }
    emit(generator, 2, thumb & 0xffff);
}

/* It takes 8 bytes. */
void arm_load(struct generator *generator, uint32_t reg, uint32_t value)
{
    for (uint32_t top = 0; top < 2; top++, value >>= 16) {
        uint32_t high = (value >> 12 & 0xf) << 16;
        arm_either(generator, 0xe3000000 | top << 22 | high | reg << 12 | (value & 0xfff),
                   0xf2400000 | top << 23 | (value >> 11 & 1) << 26 | high |
                       (value >> 8 & 7) << 12 | reg << 8 | (value & 0xff));
    }
}

static uint32_t code_address(const struct generator *generator, uint32_t address)
{
    return address | in_thumb(generator);
}

/* Instructions that may have a condition. ARM's are given without it. */

struct forms {
    struct pattern arm, thumb;
};

static const struct forms computations[] = {
    {{0x00000000, 0x00f77f67}, {0x4000, 0x03ff}}, /* data processing */
    {{0x02000000, 0x00f77fff}, {0x2000, 0x1fff}},
    {{0x01800000, 0x00707f67}, {0x0000, 0x1fff}},
    {{0x03500000, 0x002700ff}, {0xf1100000, 0x000707ff}}, /* comparisons */
    {{0x00000090, 0x00170707}, {0xfb00f000, 0x00070707}}, /* mul */
    {{0x06ef0070, 0x00007007}, {0xb200, 0x00ff}},         /* extensions */
    {{0x0e000a10, 0x00137000}, {0xee000a10, 0x00137000}}, /* vmov */
    {{0x0e300a00, 0x00033043}, {0xee300a00, 0x00033043}}, /* vadd and vsub */
    {{0x010f0000, 0x00007000}, {0xf3ef8000, 0x00000700}}, /* mrs */
    {{0x0128f000, 0x00000007}, {0xf3808800, 0x00070000}}, /* msr to the flags */
};

static const struct forms transfers[] = {
    {{0x05080000, 0x00d0701f}, {0xf8880000, 0x0030701f}}, /* words, bytes and halfwords */
    {{0x04080000, 0x00f0700c}, {0xf8480900, 0x0010760c}}, /* with write-back, or unprivileged */
    {{0x01d800b0, 0x0000704f}, {0xf8480e00, 0x0010700c}},
    {{0x01c800d0, 0x00006028}, {0xe9c80100, 0x00100007}}, /* doublewords */
    {{0x08080003, 0x01b000fc}, {0xe8880003, 0x003000fc}}, /* lists */
    {{0x01980f9f, 0x00007000}, {0xe8580f00, 0x00007000}}, /* ldrex */
    {{0x01881f90, 0x00006000}, {0xe8480100, 0x00000600}}, /* strex */
    {{0x0d880b00, 0x00103003}, {0xed880b00, 0x00103003}}, /* vldr and vstr */
};

static void emit_form(struct generator *generator, const struct forms *forms, uint32_t condition)
{
    uint32_t encoding =
        random_pattern(generator, in_thumb(generator) ? &forms->thumb : &forms->arm, 1);
    arm_either(generator, condition << 28 | encoding, encoding);
}

static void compute(struct generator *generator)
{
    emit_form(generator, &RANDOM_ELEMENT(generator, computations), ALWAYS);
}

static void load_value(struct generator *generator)
{
    uint32_t reg = random_below(generator, 8);
    arm_load(generator, reg, random_value(generator));
}

static void aim(struct generator *generator)
{
    uint32_t offset = 0x7e0 + 8 * random_below(generator, 8);
    offset += one_in(generator, 8) ? random_below(generator, 4) : 0;
    arm_load(generator, POINTER, offset + (one_in(generator, 3) ? WINDOW + (DATA - BASE) : DATA));
}

static void transfer(struct generator *generator)
{
    aim(generator);
    emit_form(generator, &RANDOM_ELEMENT(generator, transfers), ALWAYS);
}

/* Gives the next instruction a random condition, which it returns. */
static uint32_t open_condition(struct generator *generator)
{
    uint32_t condition = random_below(generator, ALWAYS);
    if (in_thumb(generator)) {
        emit(generator, 2, NOP | condition << 4 | 8);
    }
    return condition;
}

/* An IT block, or its like in ARM code. */
static void predicate(struct generator *generator)
{
    aim(generator);
    uint32_t state = random_below(generator, ALWAYS) << 4;
    state |= random_between(generator, 1, 15);
    if (in_thumb(generator)) {
        emit(generator, 2, NOP | state);
    }
    for (; state % 16 != 0; state = (state & 0xe0) | (state << 1 & 0x1f)) {
        if (state % 8 == 0 && one_in(generator, 6)) { /* to the next instruction */
            arm_either(generator, state >> 4 << 28 | 0x0affffff, 0xe7ff);
        } else {
            emit_form(generator,
                      one_in(generator, 2) ? &RANDOM_ELEMENT(generator, transfers)
                                           : &RANDOM_ELEMENT(generator, computations),
                      state >> 4);
        }
    }
}

static void write_pc(struct generator *generator)
{
    arm_load(generator, SCRATCH, code_address(generator, generator->here + 12));
    uint32_t condition = open_condition(generator);
    bool exchanges = one_in(generator, 2);
    arm_either(generator, condition << 28 | (exchanges ? 0x012fff10 : 0x01a0f000) | SCRATCH,
               (exchanges ? 0x4700 : 0x4687) | SCRATCH << 3);
    if (in_thumb(generator)) {
        emit(generator, 2, 0xb100 | (random_bits(generator) & 0x807)); /* cbz or cbnz, over a nop */
        emit(generator, 2, NOP);
    }
}

static void rewrite(struct generator *generator)
{
    uint32_t mapping = one_in(generator, 2) ? WINDOW : BASE;
    arm_load(generator, POINTER, mapping + (generator->here + 12 - BASE));
    arm_either(generator, 0xe5c80000, 0xf8880000); /* strb r0, [r8] */
    arm_either(generator, 0xe2811000, 0x3100);     /* add r1, #0 */
}

static void trap(struct generator *generator)
{
    uint32_t choice = random_below(generator, 3);
    if (choice == 0) {
        uint32_t condition = open_condition(generator);
        arm_either(generator, condition << 28 | 0x0f000000, 0xdf00); /* svc */
    } else if (choice == 1) {
        arm_either(generator, 0xe7f000f0, 0xde00); /* udf */
    } else {
        arm_either(generator, 0xe1200070, 0xbe000000 | NOP); /* bkpt */
    }
}

static const struct snippet snippets[] = {
    {10, false, compute}, {4, false, load_value}, {6, false, transfer}, {8, false, predicate},
    {2, false, write_pc}, {1, false, rewrite},    {2, false, trap},     {5, true, arm_use_system},
};

/* Constructs. A loop's count is on the stack. */

static void begin_program(struct generator *generator)
{
    struct arm_generator *state = generator->state;
    struct arm_generator kept = *state;
    uint32_t target = generator->here;
    generator->here = state->jump_to_program;
    state->in_thumb = false;
    arm_load(generator, SCRATCH, target | kept.in_thumb);
    emit(generator, 4, 0xe12fff10 | SCRATCH);
    *state = kept;
    generator->here = target;
}

static void end_program(struct generator *generator)
{
    arm_load(generator, 0, 0x18);
    arm_load(generator, 1, 0x20026);
    arm_either(generator, 0xef123456, 0xdfab);
    put_copy(generator, CODE_COPY, BASE, DATA - BASE);
}

/* It takes 4 bytes, and reaches 256 KiB. */
static void branch(struct generator *generator, uint32_t condition, uint32_t target)
{
    uint32_t halves = (target - generator->here - 4) >> 1;
    uint32_t thumb = 0xf0008000 | condition << 22 | (halves >> 11 & 0x3f) << 16 | (halves & 0x7ff);
    arm_either(generator,
               condition << 28 | 0x0a000000 | ((target - generator->here - 8) >> 2 & 0xffffff),
               thumb | (target <= generator->here ? 0x04002800 : 0));
}

static uint32_t begin_loop(struct generator *generator, uint32_t turns)
{
    arm_load(generator, SCRATCH, turns);
    arm_either(generator, 0xe52d9004, 0xf84d9d04); /* push {r9} */
    return generator->here - 4;
}

static void end_loop(struct generator *generator, uint32_t top)
{
    arm_either(generator, 0xe49d9004, 0xf85d9b04); /* pop {r9} */
    arm_either(generator, 0xe2599001, 0xf1b90901); /* subs r9, #1 */
    branch(generator, 1, top);
}

static uint32_t begin_if(struct generator *generator)
{
    emit(generator, 4, 0);
    return generator->here - 4;
}

static void end_if(struct generator *generator, uint32_t mark)
{
    uint32_t end = generator->here;
    generator->here = mark;
    branch(generator, random_below(generator, ALWAYS), end);
    generator->here = end;
}

static uint32_t begin_function(struct generator *generator)
{
    if (one_in(generator, 2)) {
        uint32_t condition = open_condition(generator);
        arm_either(generator, condition << 28 | 0x012fff1e, 0x4770); /* bx lr */
    }
    arm_either(generator, 0xe92d4010, 0xb510); /* push {r4, lr} */
    return 0;
}

static void end_function(struct generator *generator, uint32_t mark)
{
    (void)mark;
    uint32_t condition = open_condition(generator);
    arm_either(generator, condition << 28 | 0x08bd8010, 0xbd10); /* pop {r4, pc} */
    arm_either(generator, 0xe8bd4010, 0xe8bd4010);               /* pop {r4, lr} */
    arm_either(generator, 0xe1a0f00e, 0x46f7);                   /* mov pc, lr */
}

static void call(struct generator *generator, uint32_t address)
{
    arm_load(generator, SCRATCH, code_address(generator, address));
    uint32_t condition = one_in(generator, 3) ? open_condition(generator) : ALWAYS;
    uint32_t halves = (address - generator->here - 4) >> 1;
    if (one_in(generator, 2)) {
        arm_either(generator, condition << 28 | 0x012fff30 | SCRATCH, 0x4780 | SCRATCH << 3);
    } else {
        arm_either(generator,
                   condition << 28 | 0x0b000000 | ((address - generator->here - 8) >> 2 & 0xffffff),
                   0xf400f800 | (halves >> 11 & 0x3ff) << 16 | (halves & 0x7ff));
    }
}

static void enter_user_mode(struct generator *generator)
{
    arm_either(generator, 0xf1020010, 0xf3af8110); /* cps #0x10 */
}

static void leave_user_mode(struct generator *generator)
{
    arm_load(generator, SCRATCH, LEAVE);
    arm_either(generator, 0xef000000, 0xdf00);
}

#define BACKEND                                                                            \
    {                                                                                      \
        .elf_machine = EM_ARM, .address = BASE, .physical = BASE, .size = END - BASE,      \
        .entry = START, .code_limit = CODE_LIMIT, .memory = 1 << 20,                       \
        .state_size = sizeof(struct arm_generator), .set_up = arm_set_up,                  \
        .begin_program = begin_program, .end_program = end_program, .snippets = snippets,  \
        .snippet_count = LENGTH(snippets), .begin_loop = begin_loop, .end_loop = end_loop, \
        .begin_if = begin_if, .end_if = end_if, .begin_function = begin_function,          \
        .end_function = end_function, .call = call, .enter_user_mode = enter_user_mode,    \
        .leave_user_mode = leave_user_mode,                                                \
    }

const struct backend arm_backend = BACKEND;
const struct backend thumb_backend = BACKEND;
