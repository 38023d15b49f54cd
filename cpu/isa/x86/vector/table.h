/* The table of vector instructions. The decoder, the counts, the translator and the core all work
 * from its rows. */
#ifndef CPU_ISA_X86_VECTOR_TABLE_H
#define CPU_ISA_X86_VECTOR_TABLE_H

#include "cpu/isa/x86/chips.h"
#include "cpu/unicorn/registers/x86_vector.h"

enum vector_operation {
    /* integer.c */
    ADD = BITS_END,
    SUBTRACT,
    ADD_SATURATED,
    SUBTRACT_SATURATED,
    MINIMUM,
    MAXIMUM,
    EQUAL,
    GREATER,
    AVERAGE,
    ABSOLUTE,
    SIGN,
    MULTIPLY,
    MULTIPLY_HIGH,
    MULTIPLY_ROUNDED,
    MULTIPLY_HALVES,
    MULTIPLY_ADD_WORDS,
    MULTIPLY_ADD_BYTES,
    SUM_DIFFERENCES,
    SLIDE_DIFFERENCES,
    AND,
    AND_NOT,
    OR,
    XOR,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    PACK,
    EXTEND,
    SIGN_MASK,
    TEST,
    FIND_MINIMUM,

    /* moves.c */
    MOVE,
    MOVE_HIGH_TO_LOW,
    MOVE_LOW_TO_HIGH,
    BROADCAST,
    INSERT,
    INSERT_SINGLE,
    EXTRACT,
    ZERO_UPPER,
    ZERO_ALL,
    END_MMX,
    DUPLICATE_EVEN,
    DUPLICATE_ODD,
    UNPACK_LOW,
    UNPACK_HIGH,
    BLEND,
    BLEND_BY_MASK,
    ALIGN,
    BYTES_LEFT,
    BYTES_RIGHT,
    SHUFFLE,
    SHUFFLE_BYTES,
    PERMUTE_LOW,
    PERMUTE_HIGH,
    PERMUTE_PAIRS,
    PERMUTE_BY_INDEX,
    PERMUTE_ACROSS,
    PERMUTE_ACROSS_BY_INDEX,
    PERMUTE_LANES,

    /* floating.c */
    FLOAT_ADD,
    FLOAT_SUBTRACT,
    FLOAT_ADD_SUBTRACT,
    FLOAT_MINIMUM,
    FLOAT_MAXIMUM,
    FLOAT_MULTIPLY,
    FLOAT_DIVIDE,
    SQUARE_ROOT,
    RECIPROCAL,
    RECIPROCAL_ROOT,
    DOT_PRODUCT,
    FUSED_ADD,
    FUSED_SUBTRACT,
    FUSED_NEGATED_ADD,
    FUSED_NEGATED_SUBTRACT,
    FUSED_ADD_SUBTRACT,
    FUSED_SUBTRACT_ADD,
    ROUND,
    COMPARE,
    COMPARE_QUIETLY, /* into the flags */
    COMPARE_ORDERED,
    FROM_INTEGER, /* conversions to the row's type */
    FROM_HALF,
    FROM_SINGLE,
    FROM_DOUBLE,

    /* text.c */
    COMPARE_COUNTED,
    COMPARE_TERMINATED,

    /* crypto.c */
    AES_ENCRYPT,
    AES_ENCRYPT_LAST,
    AES_DECRYPT,
    AES_DECRYPT_LAST,
    AES_INVERT_MIX,
    AES_ASSIST_KEY,
    MULTIPLY_CARRYLESS,
    SHA1_ROUNDS,
    SHA1_NEXT_E,
    SHA1_MESSAGE_1,
    SHA1_MESSAGE_2,
    SHA256_ROUNDS,
    SHA256_MESSAGE_1,
    SHA256_MESSAGE_2,

    /* masked.c */
    MASKED_LOAD,
    MASKED_STORE,
    GATHER_BY_DWORDS,
    GATHER_BY_QWORDS,

    /* state.c */
    LOAD_MXCSR,
    STORE_MXCSR,
    FXSAVE,
    FXRSTOR,
    XSAVE,
    XSAVEOPT,
    XSAVEC,
    XSAVES,
    XRSTOR,
    XRSTORS,
};

/* The low bits of a type are its size. */
enum { TYPE_SIZE = 15, TYPE_SIGNED = 16, TYPE_FLOAT = 32 };
enum vector_type {
    U8 = 1,
    U16 = 2,
    U32 = 4,
    U64 = 8,
    I8 = TYPE_SIGNED | 1,
    I16 = TYPE_SIGNED | 2,
    I32 = TYPE_SIGNED | 4,
    I64 = TYPE_SIGNED | 8,
    F16 = TYPE_FLOAT | 2,
    F32 = TYPE_FLOAT | 4,
    F64 = TYPE_FLOAT | 8,
};

/* The encodings of a row. The MMX form has no prefix, and MMX registers in place of XMM ones. */
enum vector_form { FORM_MMX = 1, FORM_LEGACY = 2, FORM_128 = 4, FORM_256 = 8 };

/* The size of the operand in ModRM's r/m field, where it is not a number of bytes. */
enum vector_size {
    FULL = 64,
    HALF,
    QUARTER,
    EIGHTH,
    LOW_IN_MMX, /* full, but half in the MMX form */
    BY_W,       /* 8 bytes if W is set in 64-bit code, else 4 */
    BY_PREFIX,  /* that of an integer instruction's operands */
};

/* Beside those of enum vector_trait. */
enum {
    SCALAR = VECTOR_FIRST_CORE_TRAIT, /* it ignores VEX.L */
    ALIGNED = SCALAR << 1,            /* in the VEX forms too */
    UNALIGNED = SCALAR << 2,          /* in the legacy form too */
    W0 = SCALAR << 3,                 /* VEX.W must be clear */
    W1 = SCALAR << 4,
    HORIZONTAL = SCALAR << 5, /* it works on neighbouring elements of each source */
    EACH_COUNT = SCALAR << 6, /* a shift with a count for each element */
    TRUNCATES = SCALAR << 7,
    MODIFIES = SCALAR << 8, /* it also reads the memory that it writes */
    IN_GROUP = SCALAR << 9, /* ModRM's reg field must be what GROUP_SHIFT gives */
    GROUP_SHIFT = 24,
};

/* `operands` is the result, '=', the sources, and 'i' if there is an immediate. The letters are
 * those of the manual's opcode maps:
 *
 *              reg field   vvvv   r/m field   r/m, register only
 *   XMM, YMM       V         H        W               U              M is memory only.
 *   MMX            P                  Q               N              F is the flags.
 *   general        G         B        E                              - is nothing.
 *
 * L is the register that the immediate names. In a legacy form, H is the result and L is XMM0. */
struct vector_row {
    const char *name; /* without the v of the VEX forms */
    uint16_t opcode;
    uint8_t prefix;
    uint8_t forms;
    uint16_t feature; /* of its oldest form */
    char operands[8];
    uint8_t size;
    uint8_t operation;
    uint8_t type;
    uint32_t traits;
};

/* In the order of their opcodes. */
extern const struct vector_row vector_rows[];
extern const size_t vector_row_count;

#endif
