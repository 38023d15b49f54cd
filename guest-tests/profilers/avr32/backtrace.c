/* The chain of frames: r7 points to the return address, and to the caller's r7 above it.
 *
 * That leaves out the caller of a function that has not yet set r7, or that never does. So the code
 * ahead of the PC is read first, up to an instruction that tells which is the case. */
#include "profilers/backtrace.h"

#include "runtime/avr32/avr32.h"

enum { LONGEST_SCAN = 200, LR_BIT = 1 << 14, PC_BIT = 1 << 15 };

/* Where the interrupted function's return address is. */
enum place { IN_FRAME, IN_LR, ON_STACK, NOWHERE };

/* A 2-byte instruction is in the upper half of a word. */
static const struct {
    uint32_t mask, bits;
    enum place place;
} signs[] = {
    {0xffff0000 | LR_BIT, 0xebcd0000 | LR_BIT, IN_LR},    /* stm --sp, ..., lr */
    {0xf40f0000, 0xd4010000, IN_LR},                      /* pushm ..., lr */
    {0xfff00000, 0x5ef00000, IN_LR},                      /* retal */
    {0xffff0000, 0x1c9f0000, IN_LR},                      /* mov pc, lr */
    {0xffff0000, 0x1a970000, ON_STACK},                   /* mov r7, sp */
    {0xfff00000 | PC_BIT, 0xe3c00000 | PC_BIT, IN_FRAME}, /* ldm ++, ..., pc */
    {0xfff00000 | LR_BIT, 0xe3c00000 | LR_BIT, IN_FRAME},
    {0xf8070000, 0xd8020000, IN_FRAME}, /* popm ..., pc */
    {0xf4070000, 0xd4020000, IN_FRAME}, /* popm ..., lr */
    {0xf00c0000, 0xc00c0000, IN_FRAME}, /* rcall */
    {0xe1ef0000, 0xe0a00000, IN_FRAME},
    {0xfff00000, 0x5d100000, IN_FRAME}, /* icall */
    {0xfff00000, 0xf0100000, IN_FRAME}, /* mcall */
    {0xffef0000, 0xd6030000, NOWHERE},  /* rete, rets */
};

static int32_t extend_sign(uint32_t value, uint32_t width)
{
    return (int32_t)(value << (32 - width)) >> (32 - width);
}

/* Follows a jump, and falls through a conditional branch. A jump back leaves its loop instead, by
 * the furthest branch that has been passed. */
static uintptr_t next_instruction(uintptr_t pc, uint32_t word, uintptr_t *way_out)
{
    uintptr_t target = pc;
    bool is_jump = (word & 0xf00c0000) == 0xc0080000 || (word & 0xe1ef0000) == 0xe08f0000;
    if ((word & 0xf00c0000) == 0xc0080000) {
        target += (uintptr_t)extend_sign((word >> 8 & 0x300) | (word >> 20 & 0xff), 10) * 2;
    } else if ((word & 0xf0080000) == 0xc0000000) {
        target += (uintptr_t)extend_sign(word >> 20 & 0xff, 8) * 2;
    } else if ((word & 0xe1e00000) == 0xe0800000) {
        target += (uintptr_t)extend_sign(
                      (word >> 8 & 0x1e0000) | (word >> 4 & 0x10000) | (word & 0xffff), 21) *
                  2;
    }
    if (is_jump) {
        return target <= pc && *way_out > pc ? *way_out : target;
    }
    *way_out = target > *way_out ? target : *way_out;
    return pc + (word >> 29 == 7 ? 4 : 2);
}

static enum place find_return_address(uintptr_t pc, const struct backtrace_bounds *bounds)
{
    uintptr_t way_out = 0;
    for (uint32_t i = 0; i < LONGEST_SCAN && pc >= bounds->code_start && pc < bounds->code_end;
         i++) {
        uint32_t word = *word_at(pc);
        for (uint32_t j = 0; j < sizeof signs / sizeof *signs; j++) {
            if ((word & signs[j].mask) == signs[j].bits) {
                return signs[j].place;
            }
        }
        pc = next_instruction(pc, word, &way_out);
    }
    return IN_FRAME;
}

uint32_t backtrace(const struct trap *trap, const struct backtrace_bounds *bounds,
                   uintptr_t *frames, uint32_t capacity)
{
    uint32_t depth = 0;
    if (capacity > 0) {
        frames[depth++] = trap->pc;
    }
    enum place place = capacity > 1 ? find_return_address(trap->pc, bounds) : NOWHERE;
    if (place == IN_LR) {
        frames[depth++] = trap->frame->lr;
    } else if (place == ON_STACK && trap->sp < bounds->stack_end) {
        frames[depth++] = *word_at(trap->sp);
    }
    uintptr_t lowest = trap->sp;
    for (uintptr_t frame = trap->frame->r7; place != NOWHERE && depth < capacity;) {
        if (frame < lowest || frame > bounds->stack_end - 8 || frame % 4 != 0) {
            break;
        }
        frames[depth++] = *word_at(frame);
        lowest = frame + 8;
        frame = *word_at(frame + 4);
    }
    return depth;
}
