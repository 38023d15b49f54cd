/* The parts of Unicorn's MIPS state that the core uses in place. tcg/mips.h checks the layout when
 * it is compiled. */
#ifndef CPU_UNICORN_REGISTERS_MIPS_H
#define CPU_UNICORN_REGISTERS_MIPS_H

#include <stdint.h>
#include <unicorn/mips.h> /* the numbers of its models and registers */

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

/* The bits of `mode`, which is part of the key of a translation. */
enum {
    MODE_SUPERVISOR = 1,
    MODE_USER = 2,
    MODE_FPU = 0x20,
    MODE_WIDE_FPU = 0x40,
    MODE_COP1X = 0x80,
    MODE_DSP = 0x80000,
};

/* Unicorn's own numbers for exceptions. */
enum {
    UNICORN_COPROCESSOR = 19,
    UNICORN_OVERFLOW = 21,
    UNICORN_TRAP = 22,
    UNICORN_FLOAT = 23,
    UNICORN_DSP_DISABLED = 33,
};

struct mips_view {
    struct mips_thread *thread;
    struct mips_fpu *fpu;
    uint32_t *mode;

    /* As ctc1 does, but with no exception. Rounding and flushing follow the new value. */
    void (*write_fcsr)(struct mips_fpu *fpu, uint32_t value);
};

#endif
