#ifndef TOOLS_EXEC_TESTS_PROFILED_LIBRARY_H
#define TOOLS_EXEC_TESTS_PROFILED_LIBRARY_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

uint32_t checksum(const volatile uint32_t *words, uint32_t count);

#ifdef __cplusplus
}
#endif

#endif
