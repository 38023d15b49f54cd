#include "common/number.h"

#include <inttypes.h>
#include <stdio.h>

struct grouped_number grouped(uint64_t number)
{
    char digits[sizeof "18446744073709551615"];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    struct grouped_number result = {""};
    char *next = result.text;
    for (int i = 0; i < count; i++) {
        if (i != 0 && (count - i) % 3 == 0) {
            *next++ = ',';
        }
        *next++ = digits[i];
    }
    return result;
}
