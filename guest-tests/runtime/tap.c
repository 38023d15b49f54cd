#include "runtime/tap.h"

static uint32_t checks;
static uint32_t failures;

PRINTF_LIKE(2, 0) static bool report(bool passed, const char *name, va_list arguments)
{
    failures += !passed;
    printf("%s %u - ", passed ? "ok" : "not ok", ++checks);
    vprintf(name, arguments);
    printf("\n");
    return passed;
}

bool tap_check(bool passed, const char *name, ...)
{
    va_list arguments;
    va_start(arguments, name);
    report(passed, name, arguments);
    va_end(arguments);
    return passed;
}

bool(tap_equal)(int64_t found, int64_t expected, const char *name, ...)
{
    va_list arguments;
    va_start(arguments, name);
    if (!report(found == expected, name, arguments)) {
        tap_note("expected %" PRId64 " (0x%" PRIx64 "), found %" PRId64 " (0x%" PRIx64 ")",
                 expected, expected, found, found);
    }
    va_end(arguments);
    return found == expected;
}

bool(tap_between)(int64_t found, int64_t least, int64_t most, const char *name, ...)
{
    va_list arguments;
    va_start(arguments, name);
    bool passed = report(least <= found && found <= most, name, arguments);
    if (!passed) {
        tap_note("expected %" PRId64 " to %" PRId64 ", found %" PRId64, least, most, found);
    }
    va_end(arguments);
    return passed;
}

void tap_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("# ");
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
}

int tap_finish(void)
{
    printf("1..%u\n", checks);
    return failures > 0 || checks == 0;
}
