/* The x86 instructions that Unicorn does not translate: MMX, SSE, AVX, the saving of their state,
 * and the integer instructions that share their opcode maps. The core describes each of them from
 * its table, and can execute it. tcg/x86/ turns the description into code. */
#ifndef CPU_UNICORN_REGISTERS_X86_VECTOR_H
#define CPU_UNICORN_REGISTERS_X86_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The `operation` that such an instruction has in its struct instruction. */
enum { X86_VECTOR_OPERATION = 1 };

enum { VECTOR_REGISTERS = 16, MMX_BYTES = 8, XMM_BYTES = 16, YMM_BYTES = 32 };

union vector {
    uint64_t u64[4];
    uint32_t u32[8];
    uint16_t u16[16];
    uint8_t u8[32];
    int16_t i16[16];
    int8_t i8[32];
};

enum vector_place {
    PLACE_NOWHERE,
    PLACE_XMM, /* or YMM */
    PLACE_MMX,
    PLACE_GENERAL,
    PLACE_MEMORY,
    PLACE_FLAGS,
};

/* The part of an instruction's VEX encoding that names an operand. */
enum vector_field { FIELD_REG, FIELD_VVVV, FIELD_RM, FIELD_IMMEDIATE, VECTOR_FIELDS };

struct vector_operand {
    uint8_t place;
    uint8_t field;
    uint8_t number; /* of the register */
    uint8_t size;   /* in bytes */
};

enum { VECTOR_NO_REGISTER = 16, VECTOR_HIGH_BYTE = 32 /* added to RAX, it is AH */ };

struct vector_address {
    int64_t displacement; /* includes the instruction pointer, if it is relative to that */
    uint8_t base;
    uint8_t index; /* for a gather, a vector register */
    uint8_t scale;
    uint8_t segment;
    uint8_t size;
};

/* The operations on general registers, which become TCG's own ops. The core numbers the rest. */
enum vector_bit_operation {
    BITS_AND_NOT,
    BITS_EXTRACT,
    BITS_ZERO_HIGH,
    BITS_RESET_LOWEST,
    BITS_MASK_TO_LOWEST,
    BITS_ISOLATE_LOWEST,
    BITS_DEPOSIT,
    BITS_GATHER,
    BITS_MULTIPLY,
    BITS_ROTATE,
    BITS_SHIFT_LEFT,
    BITS_SHIFT_RIGHT,
    BITS_SHIFT_SIGNED,
    BITS_ADD_WITH_CARRY,
    BITS_ADD_WITH_OVERFLOW,
    BITS_SWAP,
    BITS_CRC,
    BITS_END,
};

enum vector_trait {
    /* Only the core may execute it: chips differ in its result, it is rare, or it is going to
       fault. */
    VECTOR_BY_CORE = 1 << 0,
    VECTOR_USES_MXCSR = 1 << 1,
    VECTOR_SCATTERED = 1 << 2,  /* it accesses parts of its operand, or several places */
    VECTOR_ENDS_BLOCK = 1 << 3, /* it may unmask an exception */
    VECTOR_SETS_RCX = 1 << 4,   /* to the upper half of its result, whose lower half is the flags */
    VECTOR_NEEDS_AES = 1 << 5,  /* of a host, beyond x86-64-v3; with PCLMUL */
    VECTOR_NEEDS_SHA = 1 << 6,  /* the same; these have no VEX encoding */
    VECTOR_ZEROES_UPPER = 1 << 7,
    VECTOR_IS_DOT_PRODUCT = 1 << 8,
    VECTOR_FIRST_CORE_TRAIT = 1 << 9,
};

/* result = operation(a, b, c). An operation with one source has it in `b`. */
struct vector_instruction {
    struct vector_operand result, a, b, c;
    struct vector_address address;
    uint32_t traits;
    uint8_t operation;
    uint8_t type;        /* of the elements, in the core's terms */
    uint8_t width;       /* of its vectors, in bytes */
    uint8_t registers;   /* 8 or 16, as the mode has it */
    uint8_t memory_size; /* of its operand in memory, or 0 */
    uint8_t alignment;   /* that such an operand must have */
    bool loads;
    bool stores;
    bool is_vex; /* so it clears the rest of a YMM register */

    /* Its VEX encoding, which the host can run with other operands. */
    uint16_t opcode; /* the map, and the byte */
    uint8_t prefix;  /* 0 to 3 for none, 66, F3 and F2 */
    uint8_t group;   /* the reg field, unless that names an operand */
    bool is_wide;    /* W */
    bool has_immediate;
    uint8_t immediate;
};

/* What the core gives the translator. `context` is that of the target's client. */
struct vector_unit {
    /* Describes the instruction as it would run in the current mode. */
    void (*describe)(void *context, const uint8_t *bytes, size_t size, uint64_t pc,
                     struct vector_instruction *instruction);

    /* `input` is the linear address of its operand in memory, or the value of the one in a general
     * register. Returns a result that is for a general register or the flags. `host_pc` is in the
     * instruction's generated code. If it faults, it changes nothing and does not return. */
    uint64_t (*execute)(void *context, const struct vector_instruction *instruction, uint64_t input,
                        uintptr_t host_pc);
};

#endif
