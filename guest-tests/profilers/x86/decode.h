/* Decodes x86 code of the guest's own word size as far as an unwinder needs: length, operands and
 * registers written. */
#ifndef PROFILERS_X86_DECODE_H
#define PROFILERS_X86_DECODE_H

#include <stdbool.h>
#include <stdint.h>

enum x86_register { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, NO_REGISTER = 2 * sizeof(uintptr_t) };

#define REGISTER_BIT(name) (1U << (name))

struct instruction {
    uint32_t length;
    uint32_t opcode;          /* 0x0Fxx for the two-byte map */
    uint32_t operand_size;    /* 2, 4 or 8, as the prefixes have it */
    uint32_t opcode_register; /* for opcodes that name one in their low bits */
    uintptr_t immediate;

    /* The ModRM byte's operands: `reg`, and either the register `base` or a place in memory. */
    uint32_t reg;
    bool in_memory;
    uint32_t base, index, scale;
    uintptr_t displacement; /* a place relative to the PC is given as an absolute one */

    /* What it may change, apart from the stack pointer's implicit moves. */
    uint32_t written;
    bool stores;
};

/* Fails if the instruction is unknown, or longer than `size`. */
bool x86_decode(const uint8_t *code, uint32_t size, struct instruction *instruction);

#endif
