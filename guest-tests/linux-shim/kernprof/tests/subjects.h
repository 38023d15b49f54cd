/* Code for Kernprof to sample, from subjects.S. */
#ifndef LINUX_SHIM_KERNPROF_TESTS_SUBJECTS_H
#define LINUX_SHIM_KERNPROF_TESTS_SUBJECTS_H

#include "runtime/machine.h"

/* Turns of dec and jnz. With its mov and its ret, it takes 2 instructions more. */
guest_function countdown;

/* The same, in a frame that names itself as its caller's. */
guest_function countdown_in_looped_frame;

/* Calls middle, which calls inner. Each has a frame. */
void outer(void);
extern const char outer_return[], middle_return[];
extern const char inner_push[], inner_mov[], inner_body[], inner_pop[], inner_ret[];

#endif
