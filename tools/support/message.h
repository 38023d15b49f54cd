/* pmusim's own messages, which go to stderr. */
#ifndef TOOLS_SUPPORT_MESSAGE_H
#define TOOLS_SUPPORT_MESSAGE_H

#include "pmusim/error.h"

#include <stddef.h>

/* Prints one line, whatever characters the paths and names in it hold. */
void say(const char *format, ...) PMUSIM_PRINTF(1);

/* Prints a text of one or more lines. */
void say_report(const char *report);

/* Prints the error, and returns STATUS_BAD_INPUT. */
int refuse(const struct pmusim_error *error);

/* Valid values for a message, such as "fast, step". It starts as {0}. */
struct word_list {
    char text[512];
};

void word_list_add(struct word_list *list, const char *prefix, const char *word);

#endif
