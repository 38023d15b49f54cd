/* Ordinary C for the profiler to look at. */
#ifndef PROFILERS_TESTS_COMPILED_H
#define PROFILERS_TESTS_COMPILED_H

#include <stdint.h>

uintptr_t compiled_code(uintptr_t seed);

#endif
