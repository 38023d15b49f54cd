/* One execution of a vector instruction in C, which defines what each of them does on every host.
 * execute.c fetches the sources and writes the result, and a file for each family computes it. */
#ifndef CPU_ISA_X86_VECTOR_WORK_H
#define CPU_ISA_X86_VECTOR_WORK_H

#include "cpu/isa/x86/cpu.h"
#include "cpu/isa/x86/vector/vector.h"

#include <string.h>

struct work {
    struct x86_cpu *cpu;
    const struct vector_instruction *instruction;
    uint64_t input; /* the address of its operand in memory, or the one in a general register */
    uintptr_t host_pc;

    /* A source that the instruction lacks is zero. The result starts as a copy of `a`, so an
     * operation on part of a register keeps the rest. */
    union vector a, b, c, result;
};

static inline uint32_t element_size(const struct work *work)
{
    return work->instruction->type & TYPE_SIZE;
}

/* Most operations work on each half of a YMM register by itself. */
static inline uint32_t lane_size(const struct work *work)
{
    return work->instruction->width < XMM_BYTES ? work->instruction->width : XMM_BYTES;
}

static inline uint64_t element(const union vector *vector, uint32_t index, uint32_t size)
{
    return size == 1   ? vector->u8[index]
           : size == 2 ? vector->u16[index]
           : size == 4 ? vector->u32[index]
                       : vector->u64[index];
}

static inline int64_t signed_element(const union vector *vector, uint32_t index, uint32_t size)
{
    return (int64_t)(element(vector, index, size) << (64 - 8 * size)) >> (64 - 8 * size);
}

static inline bool has_sign(const union vector *vector, uint32_t index, uint32_t size)
{
    return vector->i8[(index + 1) * size - 1] < 0;
}

static inline void set_element(union vector *vector, uint32_t index, uint32_t size, uint64_t value)
{
    if (size == 1) {
        vector->u8[index] = (uint8_t)value;
    } else if (size == 2) {
        vector->u16[index] = (uint16_t)value;
    } else if (size == 4) {
        vector->u32[index] = (uint32_t)value;
    } else {
        vector->u64[index] = value;
    }
}

/* These give the instruction up if it faults. A probe is the check for a store, without it. */
_Noreturn void work_fault(const struct work *work, enum x86_vector vector);
void work_load(const struct work *work, uint64_t address, void *bytes, uint32_t size);
void work_store(const struct work *work, uint64_t address, const void *bytes, uint32_t size);
void work_probe(const struct work *work, uint64_t address, uint32_t size);

void vector_integer(struct work *work);
void vector_move(struct work *work);
void vector_floating(struct work *work);
void vector_text(struct work *work);
void vector_crypto(struct work *work);
void vector_masked(struct work *work);
void vector_state(struct work *work);

#endif
