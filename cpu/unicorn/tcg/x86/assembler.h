/* As much of an x86-64 assembler as host.c needs. */
#ifndef CPU_UNICORN_TCG_X86_ASSEMBLER_H
#define CPU_UNICORN_TCG_X86_ASSEMBLER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum host_register {
    HOST_RAX,
    HOST_RCX,
    HOST_RDX,
    HOST_RBP = 5,
    HOST_RSI,
    HOST_RDI,
    HOST_NONE = 16
};

/* An opcode is its last byte, its map, its prefix as VEX numbers them, and the bits W and L. */
enum {
    OP_MAP_SHIFT = 8,
    OP_0F = 1 << OP_MAP_SHIFT,
    OP_0F3A = 3 << OP_MAP_SHIFT,
    OP_PREFIX_SHIFT = 10,
    OP_66 = 1 << OP_PREFIX_SHIFT,
    OP_F2 = 3 << OP_PREFIX_SHIFT,
    OP_W = 1 << 12,
    OP_L = 1 << 13,
};

/* What ModRM's r/m field names: a register, or memory at base + index + displacement. */
struct rm {
    bool is_memory;
    uint32_t base;
    uint32_t index;
    int32_t displacement;
};

static inline struct rm in_register(uint32_t number)
{
    return (struct rm){false, number, HOST_NONE, 0};
}

static inline struct rm in_memory(uint32_t base, intptr_t displacement)
{
    return (struct rm){true, base, HOST_NONE, (int32_t)displacement};
}

static inline void put(uint8_t **code, uint64_t value, size_t size)
{
    memcpy(*code, &value, size);
    *code += size;
}

static inline void put_modrm(uint8_t **code, uint32_t reg, struct rm rm)
{
    enum { WITH_SIB = 4, NEEDS_DISPLACEMENT = 5 };
    bool has_sib = rm.is_memory && (rm.index != HOST_NONE || rm.base % 8 == WITH_SIB);
    uint32_t mod = !rm.is_memory                                               ? 3
                   : rm.displacement == 0 && rm.base % 8 != NEEDS_DISPLACEMENT ? 0
                   : rm.displacement == (int8_t)rm.displacement                ? 1
                                                                               : 2;
    put(code, mod << 6 | reg % 8 << 3 | (has_sib ? WITH_SIB : rm.base % 8), 1);
    put(code, (rm.index != HOST_NONE ? rm.index % 8 : WITH_SIB) << 3 | rm.base % 8, has_sib);
    put(code, (uint32_t)rm.displacement, mod == 2 ? 4 : mod == 1);
}

/* The bits R, X and B. */
static inline uint32_t extensions(uint32_t reg, struct rm rm)
{
    return (reg & 8) >> 1 | (rm.index & 8) >> 2 | (rm.base & 8) >> 3;
}

/* For an instruction with no prefix but REX. */
static inline void put_legacy(uint8_t **code, uint32_t opcode, uint32_t reg, struct rm rm)
{
    uint32_t rex = ((opcode & OP_W) ? 8 : 0) | extensions(reg, rm);
    uint32_t map = opcode >> OP_MAP_SHIFT & 3;
    put(code, 0x40 | rex, rex != 0);
    put(code, map == 3 ? 0x3a0f : 0x380f, map < 2 ? map : 2);
    put(code, opcode, 1);
    put_modrm(code, reg, rm);
}

static inline void put_vex(uint8_t **code, uint32_t opcode, uint32_t reg, uint32_t vvvv,
                           struct rm rm)
{
    uint32_t first = (extensions(reg, rm) ^ 7) << 5 | (opcode >> OP_MAP_SHIFT & 3);
    uint32_t second = ((opcode & OP_W) ? 0x80 : 0) | (vvvv ^ 15) << 3 | ((opcode & OP_L) ? 4 : 0) |
                      (opcode >> OP_PREFIX_SHIFT & 3);
    if ((first & 0x7f) == 0x61 && second < 0x80) {
        put(code, 0xc5 | ((first & 0x80) | second) << 8, 2);
    } else {
        put(code, 0xc4 | first << 8 | second << 16, 3);
    }
    put(code, opcode, 1);
    put_modrm(code, reg, rm);
}

/* With a constant of 32 bits. */
static inline void put_and(uint8_t **code, uint32_t width, uint32_t reg, int32_t mask)
{
    put_legacy(code, 0x81 | width, 4, in_register(reg));
    put(code, (uint32_t)mask, 4);
}

static inline void put_constant(uint8_t **code, enum host_register reg, uintptr_t value)
{
    put(code, 0xb848 + (reg << 8), 2);
    put(code, value, 8);
}

enum jump {
    JUMP_CALL = 0xe8,
    JUMP_ALWAYS = 0xe9,
    JUMP_IF_EQUAL = 0x840f,
    JUMP_UNLESS_EQUAL = 0x850f
};

static inline void put_jump(uint8_t **code, enum jump kind, const uint8_t *target)
{
    put(code, kind, kind > UINT8_MAX ? 2 : 1);
    put(code, (uint64_t)(target - (*code + 4)), 4);
}

#endif
