/* Backtraces on Blackfin.
 *
 * LINK chains the frames through FP. Before it, after UNLINK, and in assembly functions that have
 * neither, the return address is in RETS or was pushed. So the unwinder runs the code ahead of the
 * PC, for its effect on SP and RETS alone, until it meets LINK, UNLINK or RTS. */
#include "profilers/backtrace.h"

#include "runtime/bfin/bfin.h"

enum {
    MOST_INSTRUCTIONS = 400,
    MOST_BRANCHES = 24,

    RTS = 0x0010,
    PUSH_RETS = 0x0167,
    POP_RETS = 0x0127,
    LINK = 0xE800,
    UNLINK = 0xE801,
};

struct position {
    uintptr_t pc, sp;
    uintptr_t rets;        /* 0 once a call has overwritten it */
    uintptr_t pushed_rets; /* what the code ahead has pushed, or 0 */
};

struct search {
    const struct backtrace_bounds *bounds;
    uintptr_t stack_start;
    struct position at;

    /* Where the branches met so far lead. Those from `next` on are still to be followed. */
    struct position targets[MOST_BRANCHES];
    uint32_t count, next;
};

enum verdict { UNDECIDED, DEAD_END, HAS_FRAME, HAS_NO_FRAME };

/* NOLINTBEGIN(performance-no-int-to-ptr) */
static uint32_t code_at(const struct backtrace_bounds *bounds, uintptr_t address)
{
    bool inside = address >= bounds->code_start && address < bounds->code_end && address % 2 == 0;
    return inside ? *(const uint16_t *)address : 0;
}

static uintptr_t stack_at(const struct search *search, uintptr_t address)
{
    bool inside =
        address >= search->stack_start && address < search->bounds->stack_end && address % 4 == 0;
    return inside && address != 0 ? *(const uintptr_t *)address : 0;
}
/* NOLINTEND(performance-no-int-to-ptr) */

static uintptr_t sign_extend(uint32_t value, uint32_t bits)
{
    uint32_t sign = 1U << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

static uint32_t length_of(uint32_t word)
{
    if (word < 0xC000 || (word & 0xFF00) == 0xF800) {
        return 2;
    }
    return (word & 0xF800) == 0xC800 ? 8 : 4;
}

static bool is_pop(uint32_t word)
{
    bool into_register = (word & 0xFFB8) == 0x9030; /* Rn = [SP++], or with bit 6, Pn */
    return (word & 0xFFC0) == 0x0100 || (word & 0xFC40) == 0x0400 || into_register ||
           (word & 0xFFF8) == 0x9070;
}

static uintptr_t stack_change(uint32_t word)
{
    if ((word & 0xFC07) == 0x6C06) { /* SP += n */
        return sign_extend(word >> 3, 7);
    }
    uintptr_t words = 1;
    bool is_multiple = (word & 0xFE00) == 0x0400;
    if (is_multiple) {
        words = ((word & 0x100) != 0 ? 8 - (word >> 3 & 7) : 0) +
                ((word & 0x80) != 0 ? 6 - (word & 7) : 0);
    }
    if (is_pop(word)) {
        return 4 * words;
    }
    return is_multiple || (word & 0xFFC0) == 0x0140 ? 0 - 4 * words : 0;
}

static void note_target(struct search *search, uintptr_t target)
{
    for (uint32_t i = 0; i < search->count; i++) {
        if (search->targets[i].pc == target) {
            return;
        }
    }
    if (search->count < MOST_BRANCHES) {
        search->targets[search->count] = search->at;
        search->targets[search->count++].pc = target;
    }
}

/* A jump through a register is a tail call if an epilogue comes before it, and else a switch. */
static enum verdict jump_indirectly(const struct search *search, uintptr_t pc)
{
    bool after_epilogue =
        is_pop(code_at(search->bounds, pc - 2)) || code_at(search->bounds, pc - 4) == UNLINK;
    return after_epilogue && search->at.rets != 0 ? HAS_NO_FRAME : DEAD_END;
}

static enum verdict step(struct search *search)
{
    struct position *at = &search->at;
    uintptr_t pc = at->pc;
    uint32_t word = code_at(search->bounds, pc);
    at->pc += length_of(word);

    if (word == UNLINK) {
        return HAS_FRAME;
    }
    if (word == LINK || word == RTS) { /* after a call that never returns, the next function's */
        return at->rets != 0 ? HAS_NO_FRAME : HAS_FRAME;
    }
    if ((word & 0xFFF8) == 0x0050 || (word & 0xFFF8) == 0x0080) {
        return jump_indirectly(search, pc);
    }
    if ((word & 0xF000) == 0x2000 || (word & 0xFF00) == 0xE200) { /* JUMP.S and JUMP.L */
        uintptr_t offset = word < 0xE200
                               ? sign_extend(word, 12)
                               : sign_extend(word << 16 | code_at(search->bounds, pc + 2), 24);
        note_target(search, pc + 2 * offset);
        return DEAD_END;
    }

    if ((word & 0xF000) == 0x1000) { /* IF CC JUMP */
        note_target(search, pc + 2 * sign_extend(word, 10));
    } else if ((word & 0xFF00) == 0xE300 || (word & 0xFFE8) == 0x0060) { /* CALL */
        at->rets = 0;
    } else if (word == PUSH_RETS) {
        at->pushed_rets = at->rets;
    } else if (word == POP_RETS) {
        at->rets = at->pushed_rets != 0 ? at->pushed_rets : stack_at(search, at->sp);
        at->pushed_rets = 0;
    }
    at->sp += stack_change(word);
    return UNDECIDED;
}

/* If the function has no frame, leaves its return address and its caller's SP in `at`. */
static bool has_frame(struct search *search)
{
    search->count = 0;
    search->next = 0;
    for (uint32_t i = 0; i < MOST_INSTRUCTIONS; i++) {
        enum verdict verdict = step(search);
        if (verdict == DEAD_END && search->next < search->count) {
            search->at = search->targets[search->next++];
        } else if (verdict != UNDECIDED) {
            return verdict != HAS_NO_FRAME;
        }
    }
    return true;
}

uint32_t backtrace(const struct trap *trap, const struct backtrace_bounds *bounds,
                   uintptr_t *frames, uint32_t capacity)
{
    if (capacity == 0) {
        return 0;
    }
    uint32_t depth = 0;
    frames[depth++] = trap->pc;

    struct search search; /* large, and filled only as far as it is used */
    search.bounds = bounds;
    search.stack_start = trap->sp;
    search.at = (struct position){.pc = trap->pc, .sp = trap->sp, .rets = trap->frame->rets};
    while (depth < capacity && !has_frame(&search)) {
        frames[depth++] = search.at.rets;
        search.at = (struct position){.pc = search.at.rets, .sp = search.at.sp};
    }

    /* Frames ascend, so a chain that loops is cut. */
    for (uintptr_t fp = trap->frame->fp; depth < capacity && stack_at(&search, fp + 4) != 0;) {
        frames[depth++] = stack_at(&search, fp + 4);
        uintptr_t outer = stack_at(&search, fp);
        search.stack_start = fp + 8;
        fp = outer;
    }
    return depth;
}
