/* One instruction through Capstone. */
#ifndef CPU_ISA_RISC_CAPSTONE_H
#define CPU_ISA_RISC_CAPSTONE_H

#include <capstone/capstone.h>

/* Opened on first use, since most runs never disassemble. */
struct capstone {
    cs_arch arch;
    cs_mode mode;
    csh handle;
    cs_insn *last;
};

/* NULL if it is no instruction. The result lasts until the next call. */
const cs_insn *capstone_read(struct capstone *capstone, const uint8_t *bytes, size_t size,
                             uint64_t pc);

/* Returns the instruction's size. */
uint32_t capstone_print(const cs_insn *instruction, char *text, size_t size);

void capstone_close(struct capstone *capstone);

#endif
