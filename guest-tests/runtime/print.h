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

/* These know %c, %s, %d, %i, %u, %x, %X, %p and %%; the flags - and 0; a width and a precision,
 * either of which may be *; and the sizes l, ll and z. They return the length of the whole text. */
PRINTF_LIKE(1, 2) int printf(const char *format, ...);
PRINTF_LIKE(1, 0) int vprintf(const char *format, va_list arguments);
PRINTF_LIKE(3, 4) int snprintf(char *text, size_t size, const char *format, ...);

/* Where text goes. Make it the first member of what `put` needs. */
struct writer {
    void (*put)(struct writer *writer, char character);
};

PRINTF_LIKE(2, 3) int writer_printf(struct writer *writer, const char *format, ...);
PRINTF_LIKE(2, 0) int writer_vprintf(struct writer *writer, const char *format, va_list list);

extern struct writer console_writer;

/* Keeps as much as fits in `text`, terminated. `length` counts the rest too. */
struct text_writer {
    struct writer writer;
    char *text;
    size_t size;
    size_t length;
};

struct text_writer text_writer(char *text, size_t size);

enum { PANIC_STATUS = 2 };

/* Prints the reason as TAP's "Bail out!", and exits. */
PRINTF_LIKE(1, 2) _Noreturn void panic(const char *format, ...);

#endif
