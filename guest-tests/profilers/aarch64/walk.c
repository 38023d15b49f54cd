/* What AArch64 instructions do to the stack pointer, the frame pointer and the link register. */
#include "profilers/risc/walk.h"

#include "runtime/aarch64/aarch64.h"

#include <stddef.h>

enum { FP = 29, LR = 30, SP = 31 };

static uint32_t field(uint32_t word, uint32_t start, uint32_t length)
{
    return word >> start & ((1U << length) - 1);
}

static uintptr_t signed_field(uint32_t word, uint32_t start, uint32_t length)
{
    return (uintptr_t)((int32_t)(word << (32 - start - length)) >> (32 - length));
}

static uint32_t word_of(uintptr_t pc)
{
    return *word_at(pc);
}

/* `notes` is the number of a register that holds a copy of the link register, and `scratch` is that
 * copy. Until there is one, they are SP and the address of the interrupted registers. */
struct walk walk_begin(const struct trap *trap)
{
    const struct machine_frame *frame = trap->frame;
    return (struct walk){.pc = trap->pc,
                         .sp = trap->sp,
                         .values = {[FRAME_POINTER] = frame->x[FP], [LINK] = frame->x[LR]},
                         .notes = SP,
                         .scratch = (uintptr_t)frame};
}

static uintptr_t *base_of(struct walk *walk, uint32_t number)
{
    return number == SP ? &walk->sp : number == FP ? &walk->values[FRAME_POINTER] : NULL;
}

static void move(struct walk *walk, uint32_t number, bool is_load, uintptr_t address,
                 const struct backtrace_bounds *bounds)
{
    enum tracked which = number == FP ? FRAME_POINTER : LINK;
    if ((number == FP || number == LR) && is_load) {
        walk->values[which] = walk_load(walk, address, bounds);
    } else if (number == FP || number == LR) {
        walk_store(walk, which, address);
    }
}

static void access(struct walk *walk, uint32_t word, const struct backtrace_bounds *bounds)
{
    uintptr_t *base = base_of(walk, field(word, 5, 5));
    bool is_pair = field(word, 28, 2) == 2;
    bool is_scaled = !is_pair && field(word, 24, 1) != 0;
    bool is_vector = field(word, 26, 1) != 0;
    if (base == NULL || field(word, 29, 1) == 0 ||
        (!is_pair && !is_scaled && field(word, 21, 1) != 0)) {
        return;
    }
    uint32_t size = field(word, 30, 2);
    uintptr_t offset = is_pair ? signed_field(word, 15, 7) << (2 + (is_vector ? size : size / 2))
                       : is_scaled ? (uintptr_t)field(word, 10, 12) << size
                                   : signed_field(word, 12, 9);
    uint32_t indexing = is_pair ? field(word, 23, 2) : is_scaled ? 0 : field(word, 10, 2);
    uintptr_t address = *base + (indexing == 1 ? 0 : offset);
    *base += indexing % 2 == 1 ? offset : 0;
    if (!is_vector && size == (is_pair ? 2 : 3)) {
        move(walk, field(word, 0, 5), field(word, 22, 1) != 0, address, bounds);
        move(walk, is_pair ? field(word, 10, 5) : 0, field(word, 22, 1) != 0, address + 8, bounds);
    }
}

static void add_immediate(struct walk *walk, uint32_t word)
{
    uintptr_t *to = base_of(walk, field(word, 0, 5));
    const uintptr_t *from = base_of(walk, field(word, 5, 5));
    uintptr_t amount = (uintptr_t)field(word, 10, 12) << 12 * field(word, 22, 1);
    if (to != NULL && from != NULL) {
        *to = field(word, 30, 1) != 0 ? *from - amount : *from + amount;
    }
}

/* Around a call of an outlined sequence, a function may keep its link register in another. */
static void copy(struct walk *walk, uint32_t to, uint32_t from)
{
    if (from == LR) {
        walk->notes = to;
        walk->scratch = walk->values[LINK];
    } else if (to == LR && walk->notes == SP) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        walk->values[LINK] = ((const struct machine_frame *)walk->scratch)->x[from % SP];
    } else if (to == LR) {
        walk->values[LINK] = from == walk->notes ? walk->scratch : UNKNOWN;
    }
}

/* A jump through a table follows the addition of its offset. Any other is a tail call. */
static bool is_tail_call(uintptr_t pc, const struct backtrace_bounds *bounds)
{
    for (uintptr_t before = pc - 4; pc - before <= 16 && walk_is_code(before, bounds);
         before -= 4) {
        uint32_t word = word_of(before);
        if ((word & 0xff000000) == 0x8b000000 && field(word, 0, 5) == field(word_of(pc), 5, 5)) {
            return false;
        }
    }
    return true;
}

enum step walk_step(struct walk *walk, struct walk *other, const struct backtrace_bounds *bounds)
{
    uintptr_t pc = walk->pc;
    uint32_t word = word_of(pc);
    walk->pc += 4;
    if (word == 0xd65f03c0 || ((word & 0xfffffc1f) == 0xd61f0000 && is_tail_call(pc, bounds))) {
        walk->pc = walk->values[LINK];
        return STEP_RETURNS;
    }
    if ((word & 0xfc000000) == 0x94000000 || (word & 0xfffffc1f) == 0xd63f0000) { /* a call */
        walk->values[LINK] = UNKNOWN;
    } else if ((word & 0xfc000000) == 0x14000000) {
        walk->pc = pc + 4 * signed_field(word, 0, 26);
    } else if ((word & 0xff000000) == 0x54000000 || (word & 0x7c000000) == 0x34000000) {
        *other = *walk;
        other->pc = pc + 4 * signed_field(word, 5, field(word, 25, 1) != 0 ? 14 : 19);
        return STEP_FORKS;
    } else if ((word & 0xfe000000) == 0xd6000000 || word >> 16 == 0 || word >> 21 == 0x6a1) {
        return STEP_LOST; /* any other jump, udf or brk */
    } else if ((word & 0x0a000000) == 0x08000000) {
        access(walk, word, bounds);
    } else if ((word & 0xbf800000) == 0x91000000) {
        add_immediate(walk, word);
    } else if ((word & 0xffe0ffe0) == 0xaa0003e0) {
        copy(walk, field(word, 0, 5), field(word, 16, 5));
    }
    return STEP_ON;
}

bool walk_guess(struct walk *walk, const struct backtrace_bounds *bounds)
{
    uintptr_t record = walk->values[FRAME_POINTER];
    bool is_above = record >= walk->sp;
    walk->pc = walk_load(walk, record + 8, bounds);
    walk->values[FRAME_POINTER] = walk_load(walk, record, bounds);
    walk->sp = record + 16;
    return is_above && walk_is_code(walk->pc, bounds);
}
