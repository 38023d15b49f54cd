/* Thumb instructions as their ARM equivalents. */
#include "cpu/isa/arm/arm.h"
#include "cpu/isa/arm/decode.h"

#define ALWAYS 0xe0000000U

/* ARM instructions, with zeros in their fields. */
#define ORDINARY (ALWAYS | 0x01a00000)
#define UNDEFINED (ALWAYS | 0x01600070) /* one that the core raises the exception for */
#define STORE (ALWAYS | 0x05800000)
#define STORE_EXCLUSIVE (ALWAYS | 0x01800f90)
#define STORE_MULTIPLE (ALWAYS | 0x08800000)
#define MOVE_TO_PC (ALWAYS | 0x01a0f000)
#define BX (ALWAYS | 0x012fff10)
#define BLX (ALWAYS | 0x012fff30)
#define HINT (ALWAYS | 0x0320f000)
#define CPS 0xf1000000U

enum { LOAD_BIT = 1 << 20, PC_IN_LIST = 1 << ARM_PC };

static uint32_t transfer(bool is_load)
{
    return STORE | (is_load ? LOAD_BIT : 0);
}

/* It keeps only the direction, and whether the target is the next instruction. */
static uint32_t branch(uint32_t condition, bool is_backward, bool targets_next)
{
    return condition << 28 | 0x0a000000 | (targets_next ? 0xffffff : is_backward ? 0xfffffe : 0);
}

static uint32_t narrow_miscellaneous(uint32_t half)
{
    if ((half & 0x0500) == 0x0100) { /* cbz and cbnz */
        return branch(0, false, false);
    }
    if ((half & 0x0600) == 0x0400) { /* push and pop */
        return STORE_MULTIPLE | (bit(half, 11) ? LOAD_BIT | (half & 0x100) << 7 : 0);
    }
    if ((half & 0x0fe0) == 0x0660) {
        return CPS | (2U | bit(half, 4)) << 18 | (half & 7) << 6;
    }
    if ((half & 0x0fe0) == 0x0640) { /* setend */
        return CPS | 1 << 16 | (half & 8) << 6;
    }
    if ((half & 0x0f00) == 0x0e00) { /* bkpt */
        return ALWAYS | 0x01200070;
    }
    return (half & 0x0f0f) == 0x0f00 ? HINT | bits(half, 7, 4) : ORDINARY;
}

static uint32_t narrow_high_registers(uint32_t half)
{
    enum { ADD, COMPARE, MOVE, EXCHANGE };
    uint32_t source = bits(half, 6, 3);
    uint32_t operation = bits(half, 9, 8);
    if (operation == EXCHANGE) {
        return (bit(half, 7) ? BLX : BX) | source;
    }
    bool writes_pc = (half & 0x87) == 0x87 && operation != COMPARE;
    return writes_pc ? MOVE_TO_PC | (operation == ADD ? 0 : source) : ORDINARY;
}

static uint32_t narrow(uint32_t half)
{
    uint32_t low = half & 0xff;
    switch (half >> 12) {
    case 0x4:
        return bit(half, 11)   ? transfer(true)
               : bit(half, 10) ? narrow_high_registers(half)
                               : ORDINARY;
    case 0x5:
        return transfer(bits(half, 11, 9) >= 3);
    case 0x6:
    case 0x7:
    case 0x8:
    case 0x9:
    case 0xc:
        return transfer(bit(half, 11));
    case 0xb:
        return narrow_miscellaneous(half);
    case 0xd:
        if (bits(half, 11, 8) < CONDITION_ALWAYS) {
            return branch(bits(half, 11, 8), bit(half, 7), low == 0xff);
        }
        return bit(half, 8)
                   ? ALWAYS | 0x0f000000 | (low == THUMB_SEMIHOSTING_CALL ? SEMIHOSTING_CALL : low)
                   : UNDEFINED;
    case 0xe:
        return branch(CONDITION_ALWAYS, bit(half, 10), bits(half, 10, 0) == 0x7ff);
    default:
        return ORDINARY;
    }
}

static uint32_t wide_multiple(uint32_t word)
{
    uint32_t direction = bits(word, 24, 23);
    if ((word & 0xff700000) == 0xe8400000) {
        return STORE_EXCLUSIVE;
    }
    if (bit(word, 22)) { /* doublewords, exclusive loads and table branches */
        return transfer(bit(word, 20)) | ((word & 0xfff000e0) == 0xe8d00000 ? ARM_PC << 12 : 0);
    }
    if (direction == 1 || direction == 2) {
        return STORE_MULTIPLE | (word & (LOAD_BIT | PC_IN_LIST));
    }
    /* rfe and srs */
    uint32_t common = 0xf8000000 | (direction == 0 ? 1 << 24 : 1 << 23) | (word & 0x003f0000);
    return bit(word, 20) ? common | 0x0a00 : common | 0x00400500 | bits(word, 4, 0);
}

static uint32_t wide_control(uint32_t word)
{
    uint32_t saved = bit(word, 20) ? 1 << 22 : 0;
    uint32_t banked = bit(word, 5) ? 1 << 9 : 0;
    switch (bits(word, 26, 20)) {
    case 0x38: /* msr */
    case 0x39:
        return ALWAYS | 0x0120f000 | saved | banked | bits(word, 11, 8) << 16 | bits(word, 19, 16);
    case 0x3a:
        return bits(word, 10, 8) == 0
                   ? HINT | bits(word, 7, 0)
                   : CPS | bits(word, 10, 8) << 17 | bits(word, 7, 5) << 6 | bits(word, 4, 0);
    case 0x3b: /* barriers */
        return ORDINARY;
    case 0x3c: /* bxj */
        return BX;
    case 0x3d: /* subs pc, lr */
        return ALWAYS | 0x025ef000 | bits(word, 7, 0);
    case 0x3e: /* mrs */
    case 0x3f:
        return ALWAYS | 0x010f0000 | saved | banked | bits(word, 11, 8) << 12;
    default:
        return UNDEFINED;
    }
}

static uint32_t wide_branch(uint32_t word)
{
    if (bit(word, 14)) { /* bl and blx */
        return branch(CONDITION_ALWAYS, bit(word, 26), false) | 1 << 24;
    }
    if (bit(word, 12)) {
        return branch(CONDITION_ALWAYS, bit(word, 26), (word & 0x07ff2fff) == 0x2800);
    }
    return bits(word, 25, 22) < CONDITION_ALWAYS
               ? branch(bits(word, 25, 22), bit(word, 26), (word & 0x043f2fff) == 0)
               : wide_control(word);
}

static uint32_t wide_single(uint32_t word)
{
    enum { WORD_SIZE = 2 };
    bool is_load = bit(word, 20);
    if (bit(word, 24) && !is_load) { /* NEON's structures */
        return transfer(bit(word, 21));
    }
    if (is_load && bits(word, 15, 12) == ARM_PC && bits(word, 22, 21) != WORD_SIZE) { /* a hint */
        return ORDINARY;
    }
    return STORE | (word & 0x001ff000);
}

uint32_t thumb_equivalent(uint32_t encoding)
{
    if (encoding >> 16 == 0) {
        return narrow(encoding);
    }
    if ((encoding & 0xfe000000) == 0xe8000000) {
        return wide_multiple(encoding);
    }
    if ((encoding & 0xfc000000) == 0xec000000 && bits(encoding, 25, 24) != 3) {
        return encoding; /* a coprocessor's */
    }
    if ((encoding & 0xf8008000) == 0xf0008000) {
        return wide_branch(encoding);
    }
    return (encoding & 0xfe000000) == 0xf8000000 ? wide_single(encoding) : ORDINARY;
}
