/* How far a number may be from its baseline. */
#ifndef TOOLS_TEST_TOLERANCE_H
#define TOOLS_TEST_TOLERANCE_H

#include <jansson.h>
#include <stdbool.h>

/* {0} is exact. */
struct tolerance {
    long double amount;
    bool is_percentage; /* of the baseline */
    bool is_one_sided;  /* any lower number is allowed */
};

/* From a number, or a string such as "2.5%", "+1%" or "+100". False if it is neither. */
bool tolerance_parse(const json_t *json, struct tolerance *tolerance);

bool tolerance_allows(struct tolerance tolerance, long double expected, long double found);

/* Whether two lines are the same, but for decimal numbers that are within the tolerance. */
bool tolerance_allows_line(struct tolerance tolerance, const char *expected, const char *found);

#endif
