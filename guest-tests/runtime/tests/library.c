/* The portable part of the runtime. */
#include "runtime/arguments.h"
#include "runtime/machine.h"
#include "runtime/string.h"
#include "runtime/tap.h"

static char text[80];

#define CHECK_FORMAT(expected, ...)                                               \
    tap_check(snprintf(text, sizeof text, __VA_ARGS__) == sizeof(expected) - 1 && \
                  strcmp(text, expected) == 0,                                    \
              "snprintf gives \"%s\"", expected)

static void test_formats(void)
{
    CHECK_FORMAT("a b 100%", "%c %s %d%%", 'a', "b", 100);
    CHECK_FORMAT("[  -12] [-12  ] [-0012]", "[%5d] [%-5d] [%05d]", -12, -12, -12);
    CHECK_FORMAT("[  ab] [ab  ] [abc]", "[%*s] [%*s] [%2s]", 4, "ab", -4, "ab", "abc");
    CHECK_FORMAT("[ -007] [00ab] [12]", "[%5.3i] [%.4x] [%.1u]", -7, 0xabU, 12U);
    CHECK_FORMAT("4294967295 0000beef 7", "%u %08x %zu", ~0U, 0xBEEF, (size_t)7);
    CHECK_FORMAT("18446744073709551615", "%" PRIu64, UINT64_MAX);
    CHECK_FORMAT("-9223372036854775808 0x0", "%" PRId64 " %p", INT64_MIN, NULL);
    snprintf(text, sizeof text, "%.2s|%.*s|%X", "abc", 5, "de", 0xabcU);
    tap_check(strcmp(text, "ab|de|ABC") == 0, "a precision cuts a string, and X is in capitals");
    tap_check(snprintf(text, 4, "%d", 123456) == 6 && strcmp(text, "123") == 0,
              "snprintf cuts the text short, and returns its whole length");
}

static void test_strings(void)
{
    memcpy(text, "abcdef", 7);
    memmove(text + 1, text, 4);
    tap_check(memcmp(text, "aabcdf", 7) == 0, "memmove copies upward over itself");
    memmove(text, text + 2, 4);
    tap_check(memcmp(text, "bcdfdf", 7) == 0, "memmove copies downward over itself");
    memset(text + 1, 'x', 2);
    tap_check(memcmp(text, "bxxfdf", 7) == 0, "memset fills just its range");
    tap_check(strcmp("ab", "abc") < 0 && strcmp("\xE9", "z") > 0 && memcmp("\xE9", "z", 1) > 0,
              "comparisons are of unsigned bytes");
    tap_check(strncmp("abc", "abd", 2) == 0, "strncmp stops at its size");
}

static void test_division(void)
{
    static const volatile struct {
        int64_t dividend, divisor, quotient, remainder;
    } rows[] = {
        {7, 2, 3, 1},
        {-7, 2, -3, -1},
        {7, -2, -3, 1},
        {5, 1LL << 40, 0, 5},
        {1000000000007, 1000, 1000000000, 7},
        {INT64_MIN, 1LL << 32, -(1LL << 31), 0},
        {INT64_MAX, INT64_MAX - 1, 1, 1},
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        tap_check(rows[i].dividend / rows[i].divisor == rows[i].quotient &&
                      rows[i].dividend % rows[i].divisor == rows[i].remainder,
                  "%" PRId64 " divided by %" PRId64, rows[i].dividend, rows[i].divisor);
    }
    volatile uint64_t largest = UINT64_MAX;
    tap_check(largest / (largest >> 32) == (1ULL << 32) + 1, "(2^64 - 1) / (2^32 - 1) is 2^32 + 1");
}

static void test_arguments(void)
{
    tap_equal(argument_number("count", 0), 12, "the later of two arguments holds");
    tap_equal(argument_number("mask", 0), 0xFFFFFFFF, "a number may be hexadecimal");
    tap_equal(argument_number("ount", 5), 5, "the end of a name is not that name");
    tap_equal(argument_number("coun", 5), 5, "nor is its beginning");
    tap_equal(argument_scaled("scale", 1000), 2125, "a scale may have a fraction");
    tap_equal(argument_scaled("absent", 1000), 1000, "a missing scale is 1");
}

int main(void)
{
    test_formats();
    test_strings();
    test_division();
    test_arguments();
    return tap_finish();
}
