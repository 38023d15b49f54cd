#include "pmusim/error.h"

#include <stdarg.h>
#include <stdio.h>

bool pmusim_fail(struct pmusim_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

void pmusim_warn(const struct pmusim_log *log, enum pmusim_warning kind, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (log->warn != NULL) {
        log->warn(log->context, kind, text);
    }
}
