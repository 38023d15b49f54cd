/* ARM and Thumb code, for the unwinder. A Thumb instruction is first put in ARM's terms. */
#include "profilers/risc/walk.h"

#include "profilers/arcs.h"
#include "runtime/arm/arm.h"

enum {
    FP = CODE_BIT ? 7 : 11,
    R4 = 4 /* by way of which Thumb code sets SP */,
    IP = 12,
    SP,
    LR,
    PC,
    ALWAYS = 14
};

/* A walk's notes: the IT state, and the flags that it goes by until an instruction has no
 * condition. */
enum { IF_THEN = 0xff, HAS_FLAGS = 0x100, FLAGS_SHIFT = 28 };

enum kind { OTHER, ADD, PUSH, POP, BRANCH, COMPARE_AND_BRANCH, CALL, EXCHANGE, LOST, IT };

struct action {
    enum kind kind;
    uint32_t to, from; /* registers */
    uintptr_t amount;  /* an addend, a list of registers, or a distance from the instruction */
};

static uint32_t field(uint32_t word, uint32_t high, uint32_t low)
{
    return word << (31 - high) >> (31 - high + low);
}

static uintptr_t extend(uint32_t value, uint32_t width)
{
    return (uintptr_t)((int32_t)(value << (32 - width)) >> (32 - width));
}

static uint32_t rotate(uint32_t value, uint32_t amount)
{
    return value >> amount | value << (-amount % 32);
}

static struct action add(uint32_t to, uint32_t from, uint32_t amount, bool subtracts)
{
    return (struct action){ADD, to, from, subtracts ? -amount : amount};
}

/* What both instruction sets encode alike. */
static struct action read_shared(uint32_t word)
{
    switch (word & 0x0fbf0e00) {
    case 0x0d2d0a00: /* vpush */
    case 0x0cbd0a00: /* vpop */
        return add(SP, SP, 4 * field(word, 7, 0), field(word, 24, 24));
    default:
        break;
    }
    uint32_t form = field(word, 27, 16);
    return (struct action){form == 0x92d   ? PUSH
                           : form == 0x8bd ? POP
                                           : OTHER,
                           .amount = field(word, 15, 0)};
}

#ifdef __thumb__

static struct action read_narrow(uint32_t half, uint32_t *condition)
{
    uint32_t to = field(half, 7, 7) << 3 | field(half, 2, 0);
    switch (half >> 8) {
    case 0x46:
        return to == PC ? (struct action){.kind = field(half, 6, 3) == LR ? EXCHANGE : LOST}
                        : add(to, field(half, 6, 3), 0, false);
    case 0x44:
        return (struct action){.kind = to == PC || to == SP ? LOST : OTHER};
    case 0x47:
        return (struct action){field(half, 7, 7) ? CALL : EXCHANGE, .from = field(half, 6, 3)};
    case 0x1e:
    case 0x1f:
        return add(field(half, 2, 0), field(half, 5, 3), field(half, 8, 6), true);
    case 0xaf:
        return add(FP, SP, 4 * field(half, 7, 0), false);
    case 0xb0:
        return add(SP, SP, 4 * field(half, 6, 0), field(half, 7, 7));
    case 0xb4:
    case 0xb5:
        return (struct action){PUSH, .amount = field(half, 7, 0) | field(half, 8, 8) << LR};
    case 0xbc:
    case 0xbd:
        return (struct action){POP, .amount = field(half, 7, 0) | field(half, 8, 8) << PC};
    case 0xb1:
    case 0xb3:
    case 0xb9:
    case 0xbb:
        return (struct action){COMPARE_AND_BRANCH,
                               .amount = 4 + (field(half, 9, 9) << 6 | field(half, 7, 3) << 1)};
    case 0xbf:
        return (struct action){half % 16 != 0 ? IT : OTHER, .amount = field(half, 7, 0)};
    case 0xde:
        return (struct action){.kind = LOST};
    default:
        break;
    }
    if (half >> 12 == 0xd && field(half, 11, 8) < ALWAYS) {
        *condition = field(half, 11, 8);
        return (struct action){BRANCH, .amount = 4 + 2 * extend(half, 8)};
    }
    return (struct action){half >> 12 == 0xe ? BRANCH : OTHER, .amount = 4 + 2 * extend(half, 11)};
}

static struct action read_wide_branch(uint32_t word, uint32_t *condition)
{
    uint32_t sign = field(word, 26, 26);
    if (field(word, 14, 14) | field(word, 12, 12)) {
        uint32_t high =
            sign << 2 | ((field(word, 13, 13) << 1 | field(word, 11, 11)) ^ (sign != 0 ? 0 : 3));
        return (struct action){
            field(word, 14, 14) ? CALL : BRANCH,
            .amount =
                4 + 2 * extend(high << 21 | field(word, 25, 16) << 11 | field(word, 10, 0), 24)};
    }
    if (field(word, 25, 22) >= ALWAYS) { /* of which subs pc ends a handler */
        return (struct action){.kind = word >> 16 == 0xf3de ? LOST : OTHER};
    }
    *condition = field(word, 25, 22);
    uint32_t high = sign << 2 | field(word, 11, 11) << 1 | field(word, 13, 13);
    return (struct action){
        BRANCH,
        .amount = 4 + 2 * extend(high << 17 | field(word, 21, 16) << 11 | field(word, 10, 0), 20)};
}

static struct action read_wide(uint32_t word, uint32_t *condition)
{
    uint32_t immediate = field(word, 26, 26) << 11 | field(word, 14, 12) << 8 | field(word, 7, 0);
    if ((word & 0xf8008000) == 0xf0008000) {
        return read_wide_branch(word, condition);
    }
    switch (word & 0xfbe08000) {
    case 0xf1000000:
    case 0xf1a00000:
        immediate =
            immediate < 0x100 ? immediate : rotate(0x80 | (immediate & 0x7f), immediate >> 7);
        /* fall through */
    case 0xf2000000:
    case 0xf2a00000:
        return field(word, 11, 8) == PC
                   ? (struct action){.kind = OTHER}
                   : add(field(word, 11, 8), field(word, 19, 16), immediate, field(word, 23, 23));
    default:
        break;
    }
    if ((word & 0xffff0fff) == 0xf84d0d04 || (word & 0xffff0fff) == 0xf85d0b04) {
        return (struct action){field(word, 20, 20) ? POP : PUSH,
                               .amount = 1U << field(word, 15, 12)};
    }
    if (word == 0xe9bdc000) { /* rfe */
        return (struct action){.kind = LOST};
    }
    return word >> 28 == 0xe ? read_shared(word) : (struct action){.kind = OTHER};
}

static struct action read_next(struct walk *walk, uint32_t *condition)
{
    const volatile uint16_t *halves = (const volatile uint16_t *)word_at(walk->pc);
    uint32_t if_then = walk->notes & IF_THEN;
    *condition = if_then != 0 ? if_then >> 4 : ALWAYS;
    walk->notes ^= if_then ^ (if_then % 8 == 0 ? 0 : (if_then & 0xe0) | (if_then << 1 & 0x1f));
    walk->pc += halves[0] < 0xe800 ? 2 : 4;
    if (halves[0] == 0xe8df && (halves[1] & 0xffe0) == 0xf000) { /* tbb or tbh: to its first case */
        return (struct action){
            BRANCH, .amount = 4 + 2U * (halves[1] & 0x10 ? halves[2] : halves[2] & 0xff)};
    }
    return halves[0] < 0xe800 ? read_narrow(halves[0], condition)
                              : read_wide((uint32_t)halves[0] << 16 | halves[1], condition);
}

#else

static struct action read_next(struct walk *walk, uint32_t *condition)
{
    uint32_t word = *word_at(walk->pc);
    uint32_t to = field(word, 15, 12);
    walk->pc += 4;
    *condition = word >> 28;
    if (*condition > ALWAYS) { /* of which rfe ends a handler */
        return (struct action){.kind = word == 0xf8bd0a00 ? LOST : OTHER};
    }
    if (field(word, 27, 25) == 5) {
        return (struct action){field(word, 24, 24) ? CALL : BRANCH,
                               .amount = 8 + 4 * extend(word, 24)};
    }
    if ((word & 0x0fffffd0) == 0x012fff10 || (word & 0x0fffffff) == 0x01a0f00e) {
        return (struct action){field(word, 5, 5) ? CALL : EXCHANGE, .from = field(word, 3, 0)};
    }
    if ((word & 0x0fff0fff) == 0x052d0004 || (word & 0x0fff0fff) == 0x049d0004) {
        return (struct action){field(word, 20, 20) ? POP : PUSH, .amount = 1U << to};
    }
    if ((word & 0x0ff0fff0) ==
        0x0790f100) { /* ldr pc, by a table that follows: to its first case */
        return (struct action){BRANCH, .amount = *word_at(walk->pc) - walk->pc + 4};
    }
    bool is_system = (word & 0x0d900000) == 0x01000000;
    if ((field(word, 27, 27) == 0 && to == PC && !is_system && (word & 0x0e000010) != 0x06000010) ||
        (word & 0x0ff000f0) == 0x07f000f0) {
        return (struct action){.kind = LOST};
    }
    if ((word & 0x0fff0ff0) == 0x01a00000) {
        return add(to, field(word, 3, 0), 0, false);
    }
    if ((word & 0x0fe00000) == 0x02800000 || (word & 0x0fe00000) == 0x02400000) {
        return add(to, field(word, 19, 16), rotate(field(word, 7, 0), 2 * field(word, 11, 8)),
                   field(word, 22, 22));
    }
    return read_shared(word);
}

#endif

/* For each condition, a bit for each value of NZCV that meets it. Its inverse follows it. */
static uint32_t flags_meeting(uint32_t condition)
{
    static const uint16_t meeting[] = {0xf0f0, 0xcccc, 0xff00, 0xaaaa, 0x0c0c, 0xaa55, 0x0a05};
    return meeting[condition / 2] ^ (condition % 2 != 0 ? 0xffffU : 0);
}

static void assume(struct walk *walk, uint32_t condition)
{
    walk->notes = (walk->notes & IF_THEN) | HAS_FLAGS |
                  (uint32_t)__builtin_ctz(flags_meeting(condition)) << FLAGS_SHIFT;
}

struct walk walk_begin(const struct trap *trap)
{
    const struct machine_frame *frame = trap->frame;
    return (struct walk){
        .pc = trap->pc,
        .sp = trap->sp,
        .values = {frame->registers[FP], trap->user ? frame->user_lr : frame->kernel_lr},
        .scratch = frame->registers[R4],
        .notes = frame->cpsr >> FLAGS_SHIFT << FLAGS_SHIFT | HAS_FLAGS |
                 field(frame->cpsr, 15, 10) << 2 | field(frame->cpsr, 26, 25),
    };
}

static enum step go_back(struct walk *walk, uintptr_t address)
{
    walk->pc = address & ~1U;
    walk->notes = 0;
    return STEP_RETURNS;
}

/* Where a register is tracked, or NULL. */
static uintptr_t *place_of(struct walk *walk, uint32_t number)
{
    return number == SP   ? &walk->sp
           : number == FP ? &walk->values[FRAME_POINTER]
           : number == LR ? &walk->values[LINK]
           : number == R4 ? &walk->scratch
                          : 0;
}

static void push(struct walk *walk, uint32_t list)
{
    for (uint32_t number = PC + 1; number-- > 0;) {
        walk->sp -= 4 * (list >> number & 1);
        if ((list >> number & 1) != 0 && (number == FP || number == LR)) {
            walk_store(walk, number == FP ? FRAME_POINTER : LINK, walk->sp);
        }
    }
}

static enum step pop(struct walk *walk, uint32_t list, const struct backtrace_bounds *bounds)
{
    /* mcount has its return address in IP's place before it copies that to the PC's. */
    uint32_t returning = list == (0xf | 1 << IP | 1 << PC) ? IP : PC;
    uintptr_t value = UNKNOWN;
    for (; list != 0; list &= list - 1, walk->sp += 4) {
        uint32_t number = (uint32_t)__builtin_ctz(list);
        if (number == FP || number == LR) {
            *place_of(walk, number) = walk_load(walk, walk->sp, bounds);
        } else if (number == returning) {
            value = walk_load(walk, walk->sp, bounds);
        }
    }
    return value != UNKNOWN ? go_back(walk, value) : STEP_ON;
}

static enum step act(struct walk *walk, struct action action, uintptr_t pc,
                     const struct backtrace_bounds *bounds)
{
    switch (action.kind) {
    case ADD: {
        const uintptr_t *from = place_of(walk, action.from);
        *place_of(walk, action.to) =
            from != 0 && *from != UNKNOWN ? *from + action.amount : UNKNOWN;
        return walk->sp != UNKNOWN ? STEP_ON : STEP_LOST;
    }
    case PUSH:
        push(walk, action.amount);
        return STEP_ON;
    case POP:
        return pop(walk, action.amount, bounds) == STEP_RETURNS ? STEP_RETURNS
               : action.amount >> PC                            ? STEP_LOST
                                                                : STEP_ON;
    case BRANCH:
        walk->pc = pc + action.amount;
        return STEP_ON;
    case CALL:
        walk->values[LINK] = UNKNOWN;
        return pc + action.amount == ((uintptr_t)mcount & ~1U) ? pop(walk, 1 << LR, bounds)
                                                               : STEP_ON;
    case EXCHANGE:
        return go_back(walk, walk->values[LINK]); /* itself, or at the end of a tail call */
    default:
        return STEP_LOST;
    }
}

enum step walk_step(struct walk *walk, struct walk *other, const struct backtrace_bounds *bounds)
{
    uintptr_t pc = walk->pc;
    uint32_t condition = ALWAYS;
    *other = *walk;
    struct action action = read_next(walk, &condition);
    if (action.kind == IT) {
        walk->notes |= action.amount;
        return STEP_ON;
    }
    walk->notes &= condition >= ALWAYS ? IF_THEN : UINT32_MAX;
    if (action.kind == OTHER || (action.kind == ADD && place_of(walk, action.to) == 0)) {
        return STEP_ON;
    }
    if (action.kind == COMPARE_AND_BRANCH) {
        *other = *walk;
        other->pc = pc + action.amount;
        return STEP_FORKS;
    }
    if (condition < ALWAYS && (walk->notes & HAS_FLAGS) == 0) {
        /* The other way comes to this instruction again, with flags. It is tried first. */
        bool goes_back = action.kind == BRANCH && (int32_t)action.amount <= 0;
        *walk = *other;
        assume(walk, condition ^ !goes_back);
        assume(other, condition ^ goes_back);
        return STEP_FORKS;
    }
    if (condition < ALWAYS && (flags_meeting(condition) >> (walk->notes >> FLAGS_SHIFT) & 1) == 0) {
        return STEP_ON;
    }
    return act(walk, action, pc, bounds);
}

/* By the chain of frames: the frame pointer points to the caller's, with the return address above.
 */
bool walk_guess(struct walk *walk, const struct backtrace_bounds *bounds)
{
    walk->sp = walk->values[FRAME_POINTER] >= walk->sp ? walk->values[FRAME_POINTER] : UNKNOWN;
    return pop(walk, 1 << FP | 1 << PC, bounds) == STEP_RETURNS && walk_is_code(walk->pc, bounds);
}
