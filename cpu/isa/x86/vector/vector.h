/* What the rest of the x86 core uses of the vector unit. */
#ifndef CPU_ISA_X86_VECTOR_VECTOR_H
#define CPU_ISA_X86_VECTOR_VECTOR_H

#include "cpu/isa/x86/decode.h"
#include "cpu/isa/x86/vector/table.h"
#include "cpu/unicorn/instruction.h"

enum { MXCSR_RESET = 0x1f80 };

extern const struct vector_unit x86_vector_unit;

/* Whether no instruction outside the table has this opcode. */
bool vector_owns_opcode(const struct x86_decoded *decoded);

/* Returns the instruction's row; or NULL if the table has none that the chip has and that allows
 * this encoding. A relative address is left without the instruction pointer. */
const struct vector_row *vector_decode(const struct x86_chip *chip,
                                       const struct x86_decoded *decoded, bool is_64_bit,
                                       struct vector_instruction *instruction);

/* Sets what the instruction counts as. */
void vector_summarize(const struct vector_instruction *vector, struct instruction *instruction);

struct x86_cpu;

/* The components that are not in their initial state. */
uint32_t vector_components_in_use(struct x86_cpu *cpu);

/* The bits of MXCSR that the chip has. */
uint32_t vector_mxcsr_mask(const struct x86_chip *chip);

#endif
