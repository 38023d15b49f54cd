/* Invites recursion, early exits, jump tables, tail calls and realigned stacks from the compiler.
 */
#include "profilers/tests/compiled.h"

#include "runtime/print.h"

#define SEPARATE static __attribute__((noinline))

static volatile uint32_t sink;

SEPARATE uint32_t leaf(uint32_t value)
{
    sink = value;
    return value * 3;
}

SEPARATE uint32_t recursive(uint32_t depth) /* NOLINT(misc-no-recursion): frames to unwind */
{
    if (depth < 2) {
        return depth;
    }
    return leaf(recursive(depth - 1)) ^ recursive(depth - 2);
}

SEPARATE uint32_t aligned(uint32_t value)
{
    _Alignas(64) volatile uint32_t words[16] = {value};
    return leaf(words[0]) + words[1];
}

static uint32_t (*volatile table[])(uint32_t) = {leaf, recursive, aligned};

SEPARATE uint32_t dispatch(uint32_t value)
{
    switch (value) {
    case 0:
        return leaf(7);
    case 1:
        return aligned(value) + 1;
    case 2:
    case 3:
    case 4:
        return table[value - 2](value);
    case 5:
        return recursive(value);
    case 6:
        return sink;
    default:
        return value;
    }
}

uintptr_t compiled_code(uintptr_t seed)
{
    char text[32];
    uint32_t sum = (uint32_t)seed;
    for (uint32_t i = 0; i < 8; i++) {
        sum = sum * 1000 + dispatch((i + sink) % 8) + dispatch(i);
    }
    return (uintptr_t)snprintf(text, sizeof text, "%-4s%u", "sum", sum % 1000);
}
