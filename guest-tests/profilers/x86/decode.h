/* Decodes 32-bit x86 code as far as an unwinder needs: length, operands and registers written. */
#ifndef PROFILERS_X86_DECODE_H
#define PROFILERS_X86_DECODE_H

#include <stdbool.h>
#include <stdint.h>

enum x86_register { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, NO_REGISTER };

#define REGISTER_BIT(name) (1U << (name))

struct instruction {
    uint32_t length;
    uint32_t opcode; /* 0x0Fxx for the two-byte map */
    bool narrow;     /* 16-bit operands */
    uint32_t immediate;

    /* The ModRM byte's operands: `reg`, and either the register `base` or a place in memory. */
    uint32_t reg;
    bool in_memory;
    uint32_t base, index, scale, displacement;

    /* What it may change, apart from the stack pointer's implicit moves. */
    uint32_t written;
    bool stores;
};

/* Fails if the instruction is unknown, or longer than `size`. */
bool x86_decode(const uint8_t *code, uint32_t size, struct instruction *instruction);

#endif
