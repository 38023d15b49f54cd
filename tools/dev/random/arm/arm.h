/* Random ARM and Thumb guests. r0 to r7 hold data, r8 is a pointer and r9 a scratch register, and
 * the handlers, which are ARM code, have r10 and r11 to themselves. The kernel is in System mode.
 */
#ifndef TOOLS_DEV_RANDOM_ARM_ARM_H
#define TOOLS_DEV_RANDOM_ARM_ARM_H

#include "tools/dev/random/backends.h"

enum {
    BASE = 0x60000000, /* also VBAR */
    START = BASE + 0x200,
    FUNCTIONS = BASE + 0xe00, /* so that the program runs over the end of a page */
    CODE_LIMIT = BASE + 0x2800,
    DATA = BASE + 0x3000, /* pointers aim at the middle of its 4 KiB */
    STACK = BASE + 0x3600,
    TABLE = BASE + 0x4000,
    OTHER_TABLE = BASE + 0x8000, /* a second address space, which runs the copy of the code */
    PAGE_TABLE = BASE + 0xc000,  /* for the image, in place of its section */
    OTHER_PAGE_TABLE = PAGE_TABLE + 0x400,
    CODE_COPY = BASE + 0xd000,
    END = BASE + 0x10000,
    WINDOW = 0x40000000, /* the abort handler maps it to BASE */
};

enum { POINTER = 8, SCRATCH = 9, LEAVE = 0x5c };

struct arm_generator {
    uint32_t jump_to_program;
    bool in_thumb;
};

static inline bool in_thumb(const struct generator *generator)
{
    return ((const struct arm_generator *)generator->state)->in_thumb;
}

/* Emits one of the two. A wide Thumb instruction has its first half in the high bits. */
void arm_either(struct generator *generator, uint32_t arm, uint32_t thumb);
void arm_load(struct generator *generator, uint32_t reg, uint32_t value);

/* system.c */
void arm_set_up(struct generator *generator);
void arm_use_system(struct generator *generator);

#endif
