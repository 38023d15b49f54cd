#include "tools/support/message.h"

#include "tools/support/progress.h"
#include "tools/support/status.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void say(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *character = line; *character != '\0'; character++) {
        if (iscntrl((unsigned char)*character)) {
            *character = '?';
        }
    }
    say_report(line);
}

void say_report(const char *report)
{
    progress_erase(STDERR_FILENO, false);
    fprintf(stderr, "pmusim: %s\n", report);
}

int refuse(const struct pmusim_error *error)
{
    say("%s", error->message);
    return STATUS_BAD_INPUT;
}

void word_list_add(struct word_list *list, const char *prefix, const char *word)
{
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s%s", used == 0 ? "" : ", ", prefix,
             word);
}
