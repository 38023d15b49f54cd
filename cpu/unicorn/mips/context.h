/* The parts of Unicorn's private MIPS state that the core uses in place. */
#ifndef CPU_UNICORN_MIPS_CONTEXT_H
#define CPU_UNICORN_MIPS_CONTEXT_H

#include "cpu/unicorn/risc/risc.h"

struct mips_thread {
    uint32_t general[32];
    uint32_t pc;
    uint32_t high[4];
    uint32_t low[4];
    uint32_t extension[4];
    uint32_t dsp_control;
};

struct mips_fpu {
    struct {
        uint32_t word;
        uint32_t rest[3];
    } registers[32];
    uint8_t rounding[8];
    uint32_t implementation;
    uint32_t writable_status;
    uint32_t status;
};

/* Unicorn keys its translations by these. */
enum {
    MODE_SUPERVISOR = 1,
    MODE_USER = 2,
    MODE_FPU = 0x20,
    MODE_WIDE_FPU = 0x40,
    MODE_COP1X = 0x80,
    MODE_STEPPING = 0x100, /* this one and the next mean nothing to it on a 34K */
    MODE_EXCEPTION_LEVEL = 0x200,
    MODE_DSP = 0x80000,
    MODE_IN_SLOT = 0x87f800,
    MODE_ERROR_LEVEL = 0x10000000,
};

/* Unicorn's own numbers for exceptions. */
enum {
    UNICORN_ADDRESS_LOAD = 12,
    UNICORN_ADDRESS_STORE = 13,
    UNICORN_COPROCESSOR = 19,
    UNICORN_OVERFLOW = 21,
    UNICORN_TRAP = 22,
    UNICORN_FLOAT = 23,
    UNICORN_DSP_DISABLED = 33,
};

struct mips_context {
    struct mips_thread *thread;
    struct mips_fpu *fpu;
    uint32_t *mode;
};

bool mips_context_open(struct mips_context *context, struct risc *risc, struct pmusim_error *error);

/* After STOP_EXCEPTION. */
uint32_t mips_context_exception(const struct risc *risc);

#endif
