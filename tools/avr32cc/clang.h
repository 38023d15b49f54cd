/* The front end. */
#ifndef AVR32CC_CLANG_H
#define AVR32CC_CLANG_H

#include "tools/avr32cc/support/support.h"

enum clang_task { CLANG_PREPROCESS, CLANG_COMPILE };

/* Returns preprocessed text, or LLVM IR. If clang fails, avr32cc ends after its messages. */
struct text run_clang(enum clang_task task, const struct list *options, const char *path);

#endif
