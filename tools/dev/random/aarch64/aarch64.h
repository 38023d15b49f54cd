/* Random AArch64 guests. x0 to x15 hold data, x16 is a pointer and x17 a scratch register. The
 * loops count in x19 to x21, and the handlers have x24 to x28 to themselves. */
#ifndef TOOLS_DEV_RANDOM_AARCH64_AARCH64_H
#define TOOLS_DEV_RANDOM_AARCH64_AARCH64_H

#include "tools/dev/random/backends.h"

enum {
    PAGE = 0x1000,
    BASE = 0x40020000, /* also VBAR */
    START = BASE + 0x800,
    FUNCTIONS = BASE + 0xe00, /* so that the program runs over the end of a page */
    CODE_LIMIT = BASE + 0x2800,
    DATA = BASE + 0x3000, /* two pages, and pointers aim at where they meet */
    STACK = DATA + 0x600,
    USER_STACK = DATA + 0x400,
    TABLES = BASE + 0x5000, /* three levels for each of two address spaces */
    CODE_COPY = TABLES + 6 * PAGE,
    END = CODE_COPY + 3 * PAGE,
    WINDOW = END, /* the abort handler maps it to the second page of DATA */
};
enum { POINTER = 16, SCRATCH = 17, FIRST_COUNTER = 19, LR = 30, SP = 31, LEAVE = 0x5c };

struct aarch64_generator {
    uint32_t jump_to_program;
};

static inline void a64(struct generator *generator, uint32_t word)
{
    emit(generator, 4, word);
}

void a64_load(struct generator *generator, uint32_t reg, uint64_t value);

/* Emits a branch with its offset from bit 5 up. The second makes it lead to `here`. */
uint32_t a64_begin_skip(struct generator *generator, uint32_t word);
void a64_end_skip(struct generator *generator, uint32_t mark);

/* system.c */
void a64_set_up(struct generator *generator);
void a64_use_system(struct generator *generator);
void a64_use_counters(struct generator *generator);
void a64_rewrite_code(struct generator *generator);
void a64_print_result(struct generator *generator);
void a64_chain_to_next(struct generator *generator);

#endif
