/* Formatted output on the console. */
#ifndef RUNTIME_PRINT_H
#define RUNTIME_PRINT_H

#include <stdarg.h>
#include <stddef.h>

#if __SIZEOF_LONG__ == 8
#define PRId64 "ld"
#define PRIu64 "lu"
#define PRIx64 "lx"
#else
#define PRId64 "lld"
#define PRIu64 "llu"
#define PRIx64 "llx"
#endif

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* These know %c, %s, %d, %u, %x, %p and %%; the flags - and 0; a width, which may be *; and the
 * sizes l, ll and z. They return the length of the whole text. */
PRINTF_LIKE(1, 2) int printf(const char *format, ...);
PRINTF_LIKE(1, 0) int vprintf(const char *format, va_list arguments);
PRINTF_LIKE(3, 4) int snprintf(char *text, size_t size, const char *format, ...);

enum { PANIC_STATUS = 2 };

/* Prints the reason as TAP's "Bail out!", and exits. */
PRINTF_LIKE(1, 2) _Noreturn void panic(const char *format, ...);

#endif
