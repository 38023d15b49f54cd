/* Commands, as words between blanks. */
#ifndef KERNEL_WORDS_H
#define KERNEL_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct word {
    const char *text;
    size_t length;
};

/* For the format "%.*s". */
#define WORD_ARGUMENTS(word) (int)(word).length, (word).text

/* Takes the next word off the text. It is empty at the end. */
struct word word_next(const char **text);

bool word_is(struct word word, const char *text);

/* Takes `prefix` off the word, if it begins with that. */
bool word_strip(struct word *word, const char *prefix);

/* False unless it is a decimal number that fits. */
bool word_number(struct word word, uint32_t *number);

#endif
