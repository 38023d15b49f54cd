/* The part of Arm's semihosting that touches no file: the console, the command line and exit. */
#ifndef CPU_ISA_RISC_SEMIHOSTING_H
#define CPU_ISA_RISC_SEMIHOSTING_H

#include "cpu/isa/risc/risc.h"

/* Takes the guest's first two argument registers, and returns the new value of the first. */
uint64_t semihosting_call(struct risc *risc, const char *command_line, uint32_t operation,
                          uint64_t argument);

#endif
