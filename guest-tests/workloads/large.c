/* Much code and no hot spot: a thousand different functions, each called in turn. One general
 * function checks them.
 *
 *   functions=N    uses only the first N */
#include "runtime/arguments.h"
#include "runtime/tap.h"
#include "workloads/workload.h"

enum { FIRST_KEY = 1000, PASSES = 40 };

static uint32_t uses[64];

static inline __attribute__((always_inline)) uint32_t scramble(uint32_t value, uint32_t key)
{
    uint32_t odd = key * 0x9E3779B1U | 1;
    for (uint32_t left = 1 + (value >> 31); left > 0; left--) {
        value = (value ^ value >> (7 + key % 13)) * odd;
    }
    if ((value >> (8 + key % 19) & 7) == 0) {
        uses[key % LENGTH(uses)]++;
        value += odd >> 3;
    }
    if ((value >> (9 + key % 17) & 7) != 0) {
        uses[value % LENGTH(uses)]++;
        value ^= value << (3 + key % 11);
    }
    return value + key;
}

/* clang-format off */
#define TEN(each, key) \
    each(key##0) each(key##1) each(key##2) each(key##3) each(key##4) \
    each(key##5) each(key##6) each(key##7) each(key##8) each(key##9)
#define HUNDRED(each, key) \
    TEN(each, key##0) TEN(each, key##1) TEN(each, key##2) TEN(each, key##3) TEN(each, key##4) \
    TEN(each, key##5) TEN(each, key##6) TEN(each, key##7) TEN(each, key##8) TEN(each, key##9)
#define EVERY_KEY(each) \
    HUNDRED(each, 10) HUNDRED(each, 11) HUNDRED(each, 12) HUNDRED(each, 13) HUNDRED(each, 14) \
    HUNDRED(each, 15) HUNDRED(each, 16) HUNDRED(each, 17) HUNDRED(each, 18) HUNDRED(each, 19)

#define DEFINE(key) static uint32_t scramble_##key(uint32_t value) { return scramble(value, key); }
#define LIST(key) scramble_##key,

EVERY_KEY(DEFINE)

static uint32_t (*const functions[])(uint32_t value) = {EVERY_KEY(LIST)};
/* clang-format on */

static bool run(uint32_t round)
{
    uint32_t count = argument_number("functions", LENGTH(functions));
    if (count > LENGTH(functions)) {
        return false;
    }
    uint32_t value = round;
    uint32_t expected = 0;
    for (uint32_t pass = 0; pass < PASSES; pass++) {
        expected = value;
        for (uint32_t i = 0; i < count; i++) {
            value = functions[i](value);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        expected = scramble(expected, FIRST_KEY + i);
    }
    return value == expected;
}

const struct workload workload = {"large", 150, run};
