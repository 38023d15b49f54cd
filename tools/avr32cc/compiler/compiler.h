/* The back end: from the LLVM IR of one C file to AVR32 assembly. */
#ifndef AVR32CC_COMPILER_COMPILER_H
#define AVR32CC_COMPILER_COMPILER_H

#include "tools/avr32cc/support/support.h"

struct text compile(const char *name, struct text ir);

#endif
