/* Strings and lists of them, on the heap. Running out of memory ends the process with a message. */
#ifndef TOOLS_SUPPORT_TEXT_H
#define TOOLS_SUPPORT_TEXT_H

#include "pmusim/error.h"

#include <stddef.h>
#include <stdio.h>

/* Returns the result of an allocation, or ends the process if that is NULL. */
void *must(void *allocation) __attribute__((returns_nonnull));

/* Returns `array`, which holds `count` items, with room for one more. Its capacity follows from
 * `count`, so nothing else may allocate it. */
void *grown(void *array, size_t count, size_t item_size);

char *text_format(const char *format, ...) PMUSIM_PRINTF(1);
bool text_ends_with(const char *text, const char *suffix);

/* Makes any bytes fit for a terminal, JSON and XML: CRLF becomes LF, and each byte of a control
 * character or of invalid UTF-8 becomes \xNN. Doing it twice changes nothing more. */
char *text_printable(const char *bytes, size_t size);

/* The same, with a blank for each tab and line end. */
char *text_printable_line(const char *bytes, size_t size);

/* As text_printable, but where the bytes themselves spell \xNN the backslash becomes \x5c, so that
 * two outputs give one text only if they differ in nothing but line ends. */
char *text_of_output(const char *bytes, size_t size);

/* Quoted, if a shell would not take it as it is. */
char *text_as_shell_word(const char *text);

/* It starts as {0}, and owns its items. */
struct strings {
    char **items;
    size_t count;
};

void strings_add(struct strings *strings, char *item);
void strings_add_copy(struct strings *strings, const char *item);
bool strings_contain(const struct strings *strings, const char *item);
char *strings_join(const struct strings *strings, const char *separator);

/* Adds each line, without its newline. Returns false if the last one had none. */
bool strings_add_lines(struct strings *strings, const char *text);

void strings_free(struct strings *strings);

#endif
